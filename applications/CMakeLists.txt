find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
# NPP may be installed apart from the toolkit: name its prefix in NPP_ROOT.
find_path(NPP_INCLUDE_DIR nppi.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${NPP_ROOT} ENV NPP_ROOT PATH_SUFFIXES include targets/x86_64-linux/include)
find_library(NPP_STATISTICS nppist HINTS ${CUDAToolkit_LIBRARY_DIR} ${NPP_ROOT} ENV NPP_ROOT PATH_SUFFIXES lib)

add_library(applicationCommon STATIC common/FilePattern.cpp common/OutputFiles.cpp common/Contexts.cpp ../osgCuda/platform/Drafts.cpp)
target_include_directories(applicationCommon PUBLIC common ../osgCuda)
target_link_libraries(applicationCommon PUBLIC osgCuda::osgCuda PRIVATE fmt::fmt)
osgcuda_unite(applicationCommon)
# The programs find the data as they do when they are installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/osgcuda SYMBOLIC)

add_subdirectory(osgcuda)
add_subdirectory(osgcudaradar)
add_subdirectory(osgcudabench)
add_subdirectory(examples)

find_package(CLI11 REQUIRED)
# NPP may be installed apart from the toolkit: name its prefix in NPP_ROOT.
find_path(NPP_INCLUDE_DIR nppi.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${NPP_ROOT} ENV NPP_ROOT PATH_SUFFIXES include targets/x86_64-linux/include)
find_library(NPP_STATISTICS nppist HINTS ${CUDAToolkit_LIBRARY_DIR} ${NPP_ROOT} ENV NPP_ROOT PATH_SUFFIXES lib)

add_executable(osgcudaCommand osgcuda/main.cpp osgcuda/Load.cpp osgcuda/OutputFiles.cpp osgcuda/Render.cpp
    osgcuda/Session.cpp osgcuda/Compare.cpp osgcuda/View.cpp)
add_executable(osgCuda::osgcuda ALIAS osgcudaCommand)
osgcuda_precompile(osgcudaCommand <osgViewer/Viewer> <regex>)
set_target_properties(osgcudaCommand PROPERTIES OUTPUT_NAME osgcuda)
target_compile_definitions(osgcudaCommand PRIVATE OSGCUDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(osgcudaCommand PRIVATE osgCuda::osgCuda osgCuda::GL CLI11::CLI11)
add_dependencies(osgcudaCommand osgdb_osgcuda)

add_subdirectory(osgcudabench)
add_subdirectory(examples)

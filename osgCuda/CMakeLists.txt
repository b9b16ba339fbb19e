# The build's include folder: each public header under OSG's name without an extension, and the device headers.
set(generatedIncludes ${PROJECT_BINARY_DIR}/include)
file(GLOB publicHeaders CONFIGURE_DEPENDS include/osgCuda/*.h)
foreach(header IN LISTS publicHeaders)
    cmake_path(GET header STEM name)
    file(CONFIGURE OUTPUT ${generatedIncludes}/osgCuda/${name} CONTENT "#include <osgCuda/${name}.h>\n")
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kernels ${generatedIncludes}/osgCuda/kernels SYMBOLIC)

file(GLOB_RECURSE deviceFiles CONFIGURE_DEPENDS kernels/* include/osgCuda/*.cuh)
add_custom_command(
    OUTPUT EmbeddedFiles.cpp
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/EmbeddedFiles.cpp
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    DEPENDS ${deviceFiles} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    VERBATIM)

set(sources "")
foreach(folder base platform model program codegen plan files gl backend backend/cpu backend/gl binding runtime scene live offline io)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(APPEND sources ${files})
endforeach()
if(OSGCUDA_HAS_CUDA)
    file(GLOB cudaSources CONFIGURE_DEPENDS backend/cuda/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/NoGpus.cpp$")
    list(APPEND sources ${cudaSources})
    set_source_files_properties(backend/cuda/Nvrtc.cpp PROPERTIES COMPILE_DEFINITIONS
        "OSGCUDA_TOOLKIT_INCLUDES=\"${OSGCUDA_TOOLKIT_INCLUDES}\";OSGCUDA_TOOLKIT_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
endif()

# ThreadSanitizer keeps one stack for each thread, which fibers would corrupt.
set_source_files_properties(backend/cpu/BlockScheduler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
    SKIP_PRECOMPILE_HEADERS ON)

# GLEW must come before the GL headers that OSG includes.
file(GLOB glSources gl/*.cpp)
list(FILTER glSources EXCLUDE REGEX "/HeadlessContext.cpp$")
set_source_files_properties(${glSources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS GLEW_NO_GLU)

# The translator stands apart, since it knows no GL, CUDA or OSG. The benchmark times it alone.
file(GLOB ptxSources CONFIGURE_DEPENDS ptx/*.cpp)
add_library(osgCudaPtx STATIC ${ptxSources})
set_target_properties(osgCudaPtx PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
osgcuda_unite(osgCudaPtx)
target_include_directories(osgCudaPtx PUBLIC . include ${generatedIncludes})
target_link_libraries(osgCudaPtx PUBLIC fmt::fmt PRIVATE Boost::headers)

# The unit tests link these objects, to reach what the library hides.
add_library(osgCudaObjects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/EmbeddedFiles.cpp)
set_target_properties(osgCudaObjects PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
osgcuda_unite(osgCudaObjects)
target_precompile_headers(osgCudaObjects PRIVATE ${OSGCUDA_COMMON_HEADERS} <fmt/format.h>)
target_include_directories(osgCudaObjects PUBLIC . include ${generatedIncludes})
target_link_libraries(osgCudaObjects PUBLIC osgCuda::OpenSceneGraph osgCudaPtx PRIVATE
    ${GLEW_ARCHIVE} OpenGL::OpenGL OpenGL::EGL OpenGL::GLX OpenMP::OpenMP_CXX Threads::Threads Boost::context
    Boost::filesystem tomlplusplus::tomlplusplus ${ELF_LIBRARY} ${DWARF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(osgCudaObjects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${GLEW_INCLUDE_DIR})
if(OSGCUDA_HAS_CUDA)
    target_include_directories(osgCudaObjects SYSTEM PUBLIC ${OSGCUDA_TOOLKIT_INCLUDES})
endif()

add_library(osgCuda SHARED)
add_library(osgCuda::osgCuda ALIAS osgCuda)
# Source keeps compiling in every release; but the public structs may grow in a minor one.
set_target_properties(osgCuda PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(osgCuda PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${generatedIncludes}>)
target_compile_features(osgCuda PUBLIC cxx_std_17)
target_link_libraries(osgCuda PUBLIC osgCuda::OpenSceneGraph PRIVATE osgCudaObjects)
# osgDB unloads plugins at exit, while OSG still holds objects whose code is here.
target_link_options(osgCuda PRIVATE ${OSGCUDA_NO_UNDEFINED} LINKER:-z,nodelete
    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

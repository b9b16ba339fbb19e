find_package(OpenSceneGraph 3.6 REQUIRED COMPONENTS osgDB osgGA osgText osgUtil osgViewer)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_package(tomlplusplus 3.3 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# CMake's module makes no targets.
add_library(osgCuda::OpenSceneGraph INTERFACE IMPORTED)
target_include_directories(osgCuda::OpenSceneGraph INTERFACE ${OPENSCENEGRAPH_INCLUDE_DIRS})
target_link_libraries(osgCuda::OpenSceneGraph INTERFACE ${OPENSCENEGRAPH_LIBRARIES})

# libglvnd exports every GL function and sends it to the current context's driver, so no loader is needed.
add_library(osgCuda::GL INTERFACE IMPORTED)
target_compile_definitions(osgCuda::GL INTERFACE GL_GLEXT_PROTOTYPES)
target_link_libraries(osgCuda::GL INTERFACE OpenGL::OpenGL)

# Only the toolkit's headers are used here: the driver and NVRTC are loaded at run time.
set(OSGCUDA_HAS_CUDA OFF)
if(OSGCUDA_WITH_CUDA)
    find_package(CUDAToolkit 12 QUIET)
    if(CUDAToolkit_FOUND)
        find_path(OSGCUDA_TOOLKIT_INCLUDES nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
    endif()
    if(OSGCUDA_TOOLKIT_INCLUDES)
        set(OSGCUDA_HAS_CUDA ON)
    endif()
endif()
if(OSGCUDA_HAS_CUDA)
    message(STATUS "osgCuda: CUDA Toolkit ${CUDAToolkit_VERSION}; building the cuda, cuda-copy and cpu backends")
else()
    message(STATUS "osgCuda: no CUDA Toolkit 12 or later is in use; building the cpu backend only")
endif()

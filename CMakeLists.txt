cmake_minimum_required(VERSION 3.25)
project(osgCuda VERSION 0.1.0 DESCRIPTION "CUDA kernels on OpenSceneGraph textures" LANGUAGES CXX)

option(OSGCUDA_WITH_CUDA "Build the cuda and cuda-copy backends if the CUDA Toolkit is found" ON)
option(OSGCUDA_BUILD_APPLICATIONS "Build the command, the benchmark and the examples" ${PROJECT_IS_TOP_LEVEL})
option(OSGCUDA_BUILD_TESTS "Build the tests, which need the applications" ${PROJECT_IS_TOP_LEVEL})
option(OSGCUDA_INSTALL "Add the rules that install and package" ${PROJECT_IS_TOP_LEVEL})
option(OSGCUDA_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${OSGCUDA_WERROR}>:-Werror>>")

include(cmake/Dependencies.cmake)
include(cmake/osgCudaTest.cmake)

# Parsing OSG and the standard library would take most of the build. scripts/lint compiles each file without this.
function(osgcuda_precompile target)
    target_precompile_headers(${target} PRIVATE <algorithm> <filesystem> <fstream> <functional> <map> <memory> <mutex>
        <optional> <set> <sstream> ${ARGN})
endfunction()

add_subdirectory(osgCuda)
add_subdirectory(plugins)
if(OSGCUDA_BUILD_APPLICATIONS)
    add_subdirectory(applications)
    if(OSGCUDA_BUILD_TESTS)
        enable_testing()
        add_subdirectory(tests)
    endif()
endif()
if(OSGCUDA_INSTALL)
    include(GNUInstallDirs)
    include(cmake/Install.cmake)
endif()

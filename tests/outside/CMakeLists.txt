# A user's project, which scripts/check-package builds against the package and through FetchContent.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)
enable_testing()

if(OSGCUDA_GIT)
    include(FetchContent)
    FetchContent_Declare(osgCuda GIT_REPOSITORY ${OSGCUDA_GIT} GIT_TAG ${OSGCUDA_COMMIT})
    FetchContent_MakeAvailable(osgCuda)
    get_directory_property(options COMPILE_OPTIONS)
    if(TARGET osgcudaCommand OR TARGET unit_tests OR CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD OR options)
        message(FATAL_ERROR "As a subproject, osgCuda must build its library alone and change no setting")
    endif()
else()
    find_package(osgCuda 0.1 REQUIRED)
    osgcuda_add_test(NAME regression PIPELINE ${osgCuda_DIR}/../../../share/osgcuda/edges.osgcuda
        INPUT scene=../gallery/scene.png EXPECT frame=../gallery/edges.png)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE osgCuda::osgCuda)
add_test(NAME outside COMMAND outside)

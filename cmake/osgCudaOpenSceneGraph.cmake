# After find_package(OpenSceneGraph), whose module makes no targets.
if(NOT TARGET osgCuda::OpenSceneGraph)
    add_library(osgCuda::OpenSceneGraph INTERFACE IMPORTED)
    target_include_directories(osgCuda::OpenSceneGraph INTERFACE ${OPENSCENEGRAPH_INCLUDE_DIRS})
    target_link_libraries(osgCuda::OpenSceneGraph INTERFACE ${OPENSCENEGRAPH_LIBRARIES})
endif()

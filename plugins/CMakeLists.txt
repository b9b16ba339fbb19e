add_library(osgdb_osgcuda MODULE Plugin.cpp)
set_target_properties(osgdb_osgcuda PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/osgPlugins-${OPENSCENEGRAPH_VERSION})
target_link_libraries(osgdb_osgcuda PRIVATE osgCuda::osgCuda)
target_link_options(osgdb_osgcuda PRIVATE LINKER:--no-undefined)

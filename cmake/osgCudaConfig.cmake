# Gives the targets osgCuda::osgCuda and osgCuda::osgcuda, and the function osgcuda_add_test.
include(CMakeFindDependencyMacro)
find_dependency(OpenSceneGraph 3.6 COMPONENTS osgDB osgGA osgText osgUtil osgViewer)
foreach(osgCudaPart OpenSceneGraph Targets Test)
    include(${CMAKE_CURRENT_LIST_DIR}/osgCuda${osgCudaPart}.cmake)
endforeach()
unset(osgCudaPart)

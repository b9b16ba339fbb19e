# The shipped pipelines, through osgcuda_add_test as a user's project would. They replay one saved scene, so that the
# same references hold whichever GL and backend run them.
set(replay SIZE 160x90 INPUT scene=scene.png depth=depth.npy stencil=stencil.npy)
foreach(name bloom fog thermal overdraw panorama edges miniature)
    set(pipeline ${PROJECT_SOURCE_DIR}/data/${name}.osgcuda)
    osgcuda_add_test(NAME cpu.gallery.${name} PIPELINE ${pipeline} EXPECT frame=${name}.png FRAMES 3 BACKEND cpu ${replay})
    set_tests_properties(cpu.gallery.${name} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endforeach()

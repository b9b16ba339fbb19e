add_executable(osgcudaCommand main.cpp Job.cpp Load.cpp Render.cpp Session.cpp Compare.cpp View.cpp LastWords.cpp)
add_executable(osgCuda::osgcuda ALIAS osgcudaCommand)
set_target_properties(osgcudaCommand PROPERTIES OUTPUT_NAME osgcuda EXPORT_NAME osgcuda)
target_compile_definitions(osgcudaCommand PRIVATE OSGCUDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(osgcudaCommand PRIVATE osgCuda::osgCuda osgCuda::GL applicationCommon CLI11::CLI11)
add_dependencies(osgcudaCommand osgdb_osgcuda)
set_source_files_properties(main.cpp Job.cpp Load.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 and <regex> take long to optimize.
osgcuda_unite(osgcudaCommand)

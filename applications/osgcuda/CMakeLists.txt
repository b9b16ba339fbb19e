add_executable(osgcudaCommand main.cpp Job.cpp Load.cpp Render.cpp Session.cpp Compare.cpp View.cpp LastWords.cpp
    CameraFile.cpp Inputs.cpp Saver.cpp ${PROJECT_SOURCE_DIR}/osgCuda/program/Givens.cpp)
add_executable(osgCuda::osgcuda ALIAS osgcudaCommand)
set_target_properties(osgcudaCommand PROPERTIES OUTPUT_NAME osgcuda EXPORT_NAME osgcuda)
target_compile_definitions(osgcudaCommand PRIVATE OSGCUDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(osgcudaCommand PRIVATE osgCuda::osgCuda osgCuda::GL applicationCommon CLI11::CLI11
    nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(osgcudaCommand osgdb_osgcuda)
# CLI11, <regex> and JSON take long to optimize, and only the comparison gains from it.
target_compile_options(osgcudaCommand PRIVATE -O0)
set_source_files_properties(Compare.cpp PROPERTIES COMPILE_OPTIONS -O2)
osgcuda_unite(osgcudaCommand)

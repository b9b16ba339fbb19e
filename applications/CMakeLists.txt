find_package(CLI11 REQUIRED)

add_executable(osgcudaCommand osgcuda/main.cpp osgcuda/Load.cpp osgcuda/OutputFiles.cpp osgcuda/Render.cpp)
set_target_properties(osgcudaCommand PROPERTIES OUTPUT_NAME osgcuda)
target_compile_definitions(osgcudaCommand PRIVATE OSGCUDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(osgcudaCommand PRIVATE osgCuda::osgCuda osgCuda::GL CLI11::CLI11)
add_dependencies(osgcudaCommand osgdb_osgcuda)

add_executable(osgcudabench osgcudabench/main.cpp osgcudabench/Bench.cpp osgcudabench/Cpu.cpp)
target_link_libraries(osgcudabench PRIVATE osgCuda::osgCuda osgCuda::GL CLI11::CLI11 OpenMP::OpenMP_CXX)
# The plain loops get what the cpu backend gives its kernels.
set_source_files_properties(osgcudabench/Cpu.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")
if(OSGCUDA_HAS_CUDA)
    # The hand-written baselines borrow the table of driver functions, so that the program starts without a driver.
    target_sources(osgcudabench PRIVATE osgcudabench/HandWritten.cpp osgcudabench/Interop.cpp osgcudabench/DepthStencil.cpp
        ../osgCuda/compute/cuda/Driver.cpp)
    target_include_directories(osgcudabench PRIVATE ../osgCuda)
    target_compile_definitions(osgcudabench PRIVATE OSGCUDA_HAS_CUDA)
    target_link_libraries(osgcudabench PRIVATE CUDA::nvrtc ${CMAKE_DL_LIBS})
endif()

add_subdirectory(examples)

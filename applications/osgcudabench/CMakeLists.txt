add_executable(osgcudabench main.cpp Bench.cpp Report.cpp Cpu.cpp Saving.cpp)
add_dependencies(osgcudabench osgcudaCommand)
target_link_libraries(osgcudabench PRIVATE osgCuda::osgCuda osgCuda::GL CLI11::CLI11 OpenMP::OpenMP_CXX
    tomlplusplus::tomlplusplus)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
# The plain loops get what the cpu backend gives its kernels.
set_source_files_properties(Cpu.cpp Sweep.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

if(OSGCUDA_HAS_CUDA)
    # The hand-written baselines borrow the table of driver functions, so that the program starts without a driver.
    target_sources(osgcudabench PRIVATE HandWritten.cpp Inverters.cpp Interop.cpp DepthStencil.cpp KernelTimer.cpp
        Lists.cpp Pixel.cpp Repeats.cpp Scaling.cpp Sweep.cpp Translated.cpp Vertices.cpp
        ${PROJECT_SOURCE_DIR}/osgCuda/backend/cuda/Driver.cpp
        ${PROJECT_SOURCE_DIR}/osgCuda/platform/SharedLibrary.cpp)
    target_include_directories(osgcudabench PRIVATE ${PROJECT_SOURCE_DIR}/osgCuda)
    target_compile_definitions(osgcudabench PRIVATE OSGCUDA_HAS_CUDA)
    target_link_libraries(osgcudabench PRIVATE radar osgCudaPtx fmt::fmt Boost::filesystem CUDA::nvrtc ${CMAKE_DL_LIBS})
endif()
if(OSGCUDA_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
    # It takes long to compile, and is of use only beside a GPU.
    add_custom_target(osgcudabenchCub VERBATIM COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=all-major -shared
        -Xcompiler -fPIC ${CMAKE_CURRENT_SOURCE_DIR}/Cub.cu -o ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libosgcudabench_cub.so)
endif()
if(OSGCUDA_HAS_CUDA AND NPP_INCLUDE_DIR AND NPP_STATISTICS)
    cmake_path(GET NPP_STATISTICS PARENT_PATH nppLibraries)
    target_sources(osgcudabench PRIVATE Filters.cpp NppRoutes.cpp)
    target_include_directories(osgcudabench SYSTEM PRIVATE ${NPP_INCLUDE_DIR})
    target_compile_definitions(osgcudabench PRIVATE NPP_LIBRARIES="${nppLibraries}")
    target_link_libraries(osgcudabench PRIVATE CUDA::cudart)
endif()
osgcuda_unite(osgcudabench)

find_package(Catch2 REQUIRED)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O0>") # Catch's macros take long to optimize.
cmake_path(RELATIVE_PATH PROJECT_SOURCE_DIR BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} OUTPUT_VARIABLE sourceFromBin)

add_library(testSupport OBJECT support/main.cpp support/Host.cpp)
target_include_directories(testSupport PUBLIC . PRIVATE ../osgCuda/include ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(testSupport PRIVATE SOURCE_FROM_PROGRAM="${sourceFromBin}")
target_link_libraries(testSupport PUBLIC Catch2::Catch2 osgCuda::OpenSceneGraph osgCuda::GL)

# Each ctest test runs the cases of one file. Tags choose among them: [cuda] needs CUDA and a GPU, [cpu] is about that
# backend, [callback] is not for gl, and [software] must stay off a GPU.
function(add_cases name program file backend)
    cmake_path(GET file STEM stem)
    set(onCuda OFF)
    if(backend MATCHES "^cuda")
        set(onCuda ON)
    endif()
    set(skipped "")
    if(program STREQUAL behaviour_tests)
        set(skipped "~[cpu]~[npp]~[software]")
        if(backend STREQUAL cpu)
            set(skipped "~[cuda]")
        elseif(backend STREQUAL gl)
            set(skipped "~[cuda]~[cpu]~[callback]~[software]")
        endif()
    endif()
    # A kernel first runs on a GPU with the wait that catches a fault, and only if it passes, without, as users run it.
    set(tests ${name}.${stem})
    if(program STREQUAL behaviour_tests AND onCuda)
        list(APPEND tests ${name}.${stem}.no-wait)
    endif()
    foreach(test IN LISTS tests)
        add_test(NAME ${test} COMMAND ${program} --filenames-as-tags "[#${stem}]${skipped}")
        set(wait 0)
        if(test MATCHES no-wait)
            set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED ${name}.${stem})
        elseif(onCuda)
            set_tests_properties(${test} PROPERTIES FIXTURES_SETUP ${test})
            set(wait 1)
        endif()
        set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 FAIL_REGULAR_EXPRESSION "No tests ran"
            ENVIRONMENT "OSGCUDA_BACKEND=${backend};OSGCUDA_WAIT=${wait}")
    endforeach()
    if(onCuda)
        set_property(TEST ${tests} APPEND PROPERTY LABELS gpu)
    endif()
    if(file MATCHES "^lifecycle/")
        set_property(TEST ${tests} APPEND PROPERTY LABELS lifecycle)
    endif()
    if(stem MATCHES "^(Format|Filter|Leak|Saving|StandIn|Radar|Shell|Regression)Tests") # The longest start first.
        set_tests_properties(${tests} PROPERTIES COST 100)
    endif()
    # One fills the device, and one compares times.
    if(stem STREQUAL MemoryTests OR (stem STREQUAL ReloadTests AND onCuda))
        set_tests_properties(${tests} PROPERTIES RUN_SERIAL ON)
    endif()
endfunction()

# The library's insides.
set(units model/TexelTests.cpp plan/PlanTests.cpp files/ReaderTests.cpp files/DataFileTests.cpp
    files/WriterTests.cpp plan/PlannerPropertyTests.cpp
    backend/CacheTests.cpp backend/BackendChoiceTests.cpp ptx/TranslatorTests.cpp live/ProbeTests.cpp)
if(OSGCUDA_HAS_CUDA)
    list(APPEND units backend/NvrtcTests.cpp)
    set(gpuUnits backend/CudaDeviceTests.cpp)
endif()
if(OSGCUDA_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
    list(APPEND units ptx/ChecksTests.cpp)
endif()
add_executable(unit_tests ${units} ${gpuUnits})
get_filename_component(toolkitPrograms "${CUDAToolkit_NVCC_EXECUTABLE}" DIRECTORY)
target_compile_definitions(unit_tests PRIVATE PTXAS="${toolkitPrograms}/ptxas")
target_link_libraries(unit_tests PRIVATE testSupport osgCudaObjects)
osgcuda_unite(unit_tests)
add_dependencies(unit_tests osgcudaCommand)
foreach(file IN LISTS units)
    add_cases(unit unit_tests ${file} cpu)
endforeach()
foreach(file IN LISTS gpuUnits)
    add_cases(unit unit_tests ${file} cuda)
endforeach()

# One suite through the public API, for every backend.
set(behaviours kernels/PassTests.cpp kernels/LanguageTests.cpp gl/FormatTests.cpp binding/TextureTests.cpp
    gl/DepthStencilTests.cpp runtime/CallbackTests.cpp scene/KernelNodeTests.cpp scene/PostProcessNodeTests.cpp
    scene/ChangeTests.cpp applications/CommandTests.cpp applications/ViewerTests.cpp applications/ExampleTests.cpp
    codegen/FusionTests.cpp codegen/FilterTests.cpp runtime/HandoverTests.cpp lifecycle/ThreadingTests.cpp
    lifecycle/ResizeTests.cpp lifecycle/MemoryTests.cpp lifecycle/TeardownTests.cpp lifecycle/LeakTests.cpp
    lifecycle/ViewTests.cpp lifecycle/GraphTests.cpp lifecycle/RandomTests.cpp
    live/ReloadTests.cpp scene/StandInTests.cpp io/SavingTests.cpp applications/ViewCommandTests.cpp applications/GalleryTests.cpp
    applications/RadarTests.cpp binding/SharingTests.cpp runtime/ResultTests.cpp plan/LaunchTests.cpp gl/LoaderTests.cpp
    scene/WholeViewTests.cpp gl/StateTests.cpp kernels/CheckTests.cpp runtime/ControlTests.cpp runtime/FeedTests.cpp
    program/NestingTests.cpp codegen/FftTests.cpp kernels/RandomNumberTests.cpp scene/CameraTests.cpp
    scene/CameraModelTests.cpp kernels/VolumeTests.cpp codegen/ListTests.cpp scene/DrawTests.cpp
    binding/GeometryTests.cpp)
set(cpuBehaviours kernels/CpuStopTests.cpp files/InputTests.cpp applications/RegressionTests.cpp
    applications/ManualTests.cpp scene/MistakeTests.cpp backend/CompilerTests.cpp
    applications/ShellTests.cpp files/PictureTests.cpp applications/SequenceTests.cpp)
include(Samples.cmake)
if(OSGCUDA_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
    list(APPEND behaviours kernels/ForeignTests.cpp kernels/CheckedCallTests.cpp ptx/InstructionTests.cpp)
    set(gpuBehaviours runtime/CudaTests.cpp)
    set(glBehaviours backend/GlTests.cpp ptx/RandomKernelTests.cpp)
endif()
add_executable(behaviour_tests support/Rig.cpp support/Probe.cpp support/Window.cpp codegen/FilterReference.cpp
    support/Framebuffer.cpp scene/Sceneries.cpp ptx/RandomKernel.cpp lifecycle/FaultTests.cpp ${behaviours} ${cpuBehaviours}
    ${gpuBehaviours} ${glBehaviours})
find_package(osgShadow REQUIRED)
target_link_libraries(behaviour_tests PRIVATE testSupport osgCuda::osgCuda radar OpenGL::EGL ${OSGSHADOW_LIBRARIES})
target_include_directories(behaviour_tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}) # For the samples.
osgcuda_unite(behaviour_tests)
# Catch's macros take long to instrument, and it is the library that these two watch.
target_compile_options(behaviour_tests PRIVATE -fno-sanitize=address,undefined)
set_source_files_properties(codegen/FilterReference.cpp gl/FormatTests.cpp PROPERTIES COMPILE_OPTIONS -O1
    SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(behaviour_tests PRIVATE ${OSGCUDA_COMMON_HEADERS} support/Catch.h)
add_executable(exits lifecycle/exits.cpp)
target_link_libraries(exits PRIVATE osgCuda::osgCuda)
find_package(GLEW REQUIRED)
add_executable(glew gl/glew.cpp)
target_compile_definitions(glew PRIVATE GLEW_NO_GLU)
target_link_libraries(glew PRIVATE osgCuda::osgCuda GLEW::GLEW OpenGL::OpenGL)
add_dependencies(behaviour_tests osgcudaCommand osgcudaradar exits glew)

foreach(file IN LISTS behaviours cpuBehaviours)
    add_cases(cpu behaviour_tests ${file} cpu)
endforeach()
# Its suppression in lsan.supp names a frame that the fast unwinder does not reach.
set_property(TEST cpu.PictureTests APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=fast_unwind_on_malloc=0)
foreach(file IN LISTS behaviours gpuBehaviours)
    add_cases(cuda behaviour_tests ${file} cuda)
    add_cases(cuda-copy behaviour_tests ${file} cuda-copy)
endforeach()

# gl runs wherever GL does: on Mesa in CI, which hands its shaders to a second judge.
if(glBehaviours)
    set(captures ${CMAKE_CURRENT_BINARY_DIR}/shaders)
    file(MAKE_DIRECTORY ${captures})
    list(REMOVE_ITEM behaviours runtime/CallbackTests.cpp)
    foreach(file IN LISTS behaviours glBehaviours)
        add_cases(gl behaviour_tests ${file} gl)
        cmake_path(GET file STEM stem)
        set_property(TEST gl.${stem} APPEND PROPERTY ENVIRONMENT MESA_SHADER_CAPTURE_PATH=${captures})
        if(stem MATCHES "^(Filter|Fusion|RandomKernel)Tests") # There, llvmpipe would spend most of its time optimizing.
            set_property(TEST gl.${stem} APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt)
        endif()
        list(APPEND capturing gl.${stem})
    endforeach()
    add_test(NAME gl.glslang COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ptx/check-shaders ${captures})
    add_test(NAME gl.software COMMAND behaviour_tests "[software]")
    set_tests_properties(gl.glslang gl.software PROPERTIES SKIP_RETURN_CODE 77 LABELS mesa
        ENVIRONMENT "OSGCUDA_BACKEND=gl;__EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json")
    set_tests_properties(gl.glslang PROPERTIES DEPENDS "${capturing}")
    foreach(seed RANGE 0 1875 125)
        add_test(NAME cuda.RandomKernelTests.${seed} COMMAND behaviour_tests --filenames-as-tags "[#RandomKernelTests][cuda]")
        set_tests_properties(cuda.RandomKernelTests.${seed} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu COST 200
            ENVIRONMENT "OSGCUDA_BACKEND=cuda;OSGCUDA_SEED=${seed};OMP_NUM_THREADS=1")
    endforeach()
endif()

# Scripts build these in their own ways; here they are kept compiling, and made known to the linter.
add_library(builtElsewhere OBJECT fuzz/readers.cpp fuzz/ptx.cpp outside/main.cpp)
target_link_libraries(builtElsewhere PRIVATE osgCudaObjects)

if(OSGCUDA_BUILD_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    foreach(test cpu.renderer cpu.tensors cpu.cluster cpu.manual cpu.schema gl.renderer cuda.renderer cuda.tensors)
        string(REPLACE . ";" parts ${test})
        list(POP_FRONT parts backend file)
        if(backend STREQUAL cpu OR OSGCUDA_HAS_CUDA)
            add_test(NAME ${backend}.python.${file} COMMAND Python::Interpreter -B -m pytest -p no:cacheprovider -rs
                ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${file}.py)
            set_tests_properties(${backend}.python.${file} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
                "OSGCUDA_BACKEND=${backend};PYTHONPATH=${PROJECT_BINARY_DIR}/python;OSGCUDA_COMMAND=$<TARGET_FILE:osgcudaCommand>;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
        endif()
    endforeach()
    if(OSGCUDA_HAS_CUDA)
        set_tests_properties(cuda.python.renderer cuda.python.tensors PROPERTIES LABELS gpu)
    endif()
endif()

add_subdirectory(gallery)
add_subdirectory(released)

# These run only with `ctest -C fault` or `-C soak`, and alone.
add_test(NAME fault CONFIGURATIONS fault COMMAND behaviour_tests "[fault]")
add_test(NAME soak CONFIGURATIONS soak COMMAND behaviour_tests --filenames-as-tags "[#LeakTests],[#RandomTests]")
add_test(NAME soak.gl CONFIGURATIONS soak COMMAND behaviour_tests --filenames-as-tags "[#LeakTests],[#RandomTests]")
set_tests_properties(fault soak soak.gl PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON LABELS "gpu;lifecycle"
    ENVIRONMENT "OSGCUDA_BACKEND=cuda;OSGCUDA_SOAK=1;OSGCUDA_STEPS=30000")
# malloc_trim() leaves the free end of each thread's arena, which glibc lets grow unless its threshold is fixed.
set_property(TEST soak APPEND PROPERTY ENVIRONMENT MALLOC_TRIM_THRESHOLD_=131072)
set_property(TEST soak.gl APPEND PROPERTY ENVIRONMENT OSGCUDA_BACKEND=gl)
if(glBehaviours)
    add_library(counted_new MODULE lifecycle/counted_new.cpp)
    set_property(TEST gl.LeakTests soak.gl APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:counted_new>)
endif()

if(TARGET example_npp)
    add_test(NAME cuda.Npp COMMAND behaviour_tests "[npp]")
else()
    add_test(NAME cuda.Npp COMMAND sh -c "echo 'Skipped: this build has no NPP.'; [ \"$OSGCUDA_REQUIRE_GPU\" = 1 ] && exit 1; exit 77")
endif()
set_tests_properties(cuda.Npp PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu ENVIRONMENT OSGCUDA_BACKEND=cuda)

if(gpuBehaviours)
    target_link_libraries(behaviour_tests PRIVATE CUDA::cudart)
    target_compile_definitions(behaviour_tests PRIVATE HAS_CUDART)
    set(precompiled ${CMAKE_CURRENT_SOURCE_DIR}/runtime/precompiled.cu)
    foreach(kind ptx fatbin)
        set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/precompiled.${kind})
        add_custom_command(OUTPUT ${output} DEPENDS ${precompiled} VERBATIM
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -${kind} -arch=compute_75 -I${PROJECT_SOURCE_DIR}/osgCuda/include
                    -I${PROJECT_BINARY_DIR}/include ${precompiled} -o ${output})
        target_sources(behaviour_tests PRIVATE ${output})
    endforeach()
endif()

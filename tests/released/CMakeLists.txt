# What was written against a release must keep working in every later one. So never edit a release's folder: when one
# of these tests fails, mend the library.
set(release ${CMAKE_CURRENT_SOURCE_DIR}/5d7fed8)

add_executable(released_5d7fed8 5d7fed8/program.cpp 5d7fed8/data.cpp 5d7fed8/passes.cpp 5d7fed8/nodes.cpp)
target_link_libraries(released_5d7fed8 PRIVATE osgCuda::osgCuda)
add_dependencies(released_5d7fed8 osgcudaCommand osgcudaradar osgcudabench)

set(features "")
if(OSGCUDA_HAS_CUDA)
    list(APPEND features cuda)
endif()
if(TARGET example_npp)
    list(APPEND features npp)
    add_library(released_5d7fed8_npp OBJECT 5d7fed8/npp.cpp)
    target_include_directories(released_5d7fed8_npp SYSTEM PRIVATE ${NPP_INCLUDE_DIR})
    target_link_libraries(released_5d7fed8_npp PRIVATE osgCuda::osgCuda CUDA::cudart)
endif()

foreach(backend cpu cuda cuda-copy)
    add_test(NAME ${backend}.released.program COMMAND released_5d7fed8 ${release})
    add_test(NAME ${backend}.released.commands
        COMMAND bash ${release}/commands.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${features})
    set(tests ${backend}.released.program ${backend}.released.commands)
    set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
        ENVIRONMENT "OSGCUDA_BACKEND=${backend};OSGCUDA_WAIT=1;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
    if(NOT backend STREQUAL cpu)
        set_tests_properties(${tests} PROPERTIES LABELS gpu)
    endif()
endforeach()

add_test(NAME released.unedited WORKING_DIRECTORY ${release} COMMAND sha256sum --check --strict --quiet SHA256SUMS)

# Writes OUTPUT, the definition of embeddedFiles(), from the device headers under SOURCE.
set(entries "")

function(embed name file)
    file(READ "${SOURCE}/${file}" content)
    set(entries "${entries}{\"${name}\", R\"embedded(${content})embedded\"},\n" PARENT_SCOPE)
endfunction()

embed(osgCuda/Kernel.cuh include/osgCuda/Kernel.cuh)
embed(osgCuda/Random.cuh include/osgCuda/Random.cuh)
file(GLOB files RELATIVE "${SOURCE}" "${SOURCE}/kernels/*.*" "${SOURCE}/kernels/cpu/*.h"
    "${SOURCE}/kernels/filters/*" "${SOURCE}/kernels/std/*")
foreach(file IN LISTS files)
    embed("osgCuda/${file}" "${file}")
endforeach()

# Each C header that kernels include by habit, in both spellings, leads to its stand-in.
foreach(header math stdint float limits assert stddef stdio stdlib string)
    set(standIn "osgCuda/kernels/std/c${header}")
    if(NOT EXISTS "${SOURCE}/kernels/std/c${header}")
        set(standIn osgCuda/kernels/std/builtin)
    endif()
    string(APPEND entries "{\"c${header}\", \"#include <${standIn}>\\n\"},\n{\"${header}.h\", \"#include <${standIn}>\\n\"},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"backend/EmbeddedFiles.h\"
const std::map<std::string, const char*>& osgCuda::detail::embeddedFiles()
{
static const std::map<std::string, const char*> files{
${entries}};
return files;
}
")

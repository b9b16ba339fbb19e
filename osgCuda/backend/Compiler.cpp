#include "backend/Compiler.h"

#include <fmt/format.h>

namespace osgCuda::detail {

std::string translationUnit(const KernelSource& source)
{
    std::string unit = source.checked ? "#define OSGCUDA_CPU_CHECKS\n" : "";
    unit += source.thorough ? "#define OSGCUDA_CPU_THOROUGH\n" : "";
    unit += "#include <osgCuda/kernels/Prelude.cuh>\n";
    for (const auto& [macro, value] : source.defines)
        unit += fmt::format("#define {} {}\n\n", macro, value);
    unit += lineDirective(source.origin) + source.code + "\n";
    for (std::size_t i = 0; i < source.kernels.size(); ++i)
        unit += fmt::format("{}using osgcuda_codes_{} = decltype(osgCuda::detail::signatureOf({}));",
                            lineDirective(source.kernels[i].origin), i, source.kernels[i].name);
    for (std::size_t i = 0; i < source.constants.size(); ++i)
        unit += fmt::format("{}using osgcuda_constant_{} = decltype({});", lineDirective(source.constants[i].origin), i,
                            source.constants[i].name);
    return unit + "\n";
}

} // namespace osgCuda::detail

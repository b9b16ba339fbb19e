#include "backend/Compiler.h"

#include "base/Errors.h"

#include <boost/algorithm/string/replace.hpp>

namespace osgCuda::detail {
namespace {

/// osgcuda_memberN<I, T> is the type of member I of a struct with N.
std::string memberTemplate(std::size_t count)
{
    std::vector<std::string> names;
    std::vector<std::string> types;
    types.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
        types.push_back(fmt::format("decltype({})", names.emplace_back(fmt::format("osgcuda_{}", i))));
    return fmt::format("template <class T> __device__ auto osgcuda_members{0}(T* whole) {{ auto& [{1}] = *whole; "
                       "return osgCuda::detail::Types<{2}>{{}}; }} template <int I, class T> using osgcuda_member{0} = "
                       "osgCuda::detail::Nth<I, decltype(osgcuda_members{0}(static_cast<T*>(nullptr)))>;",
                       count, listed(names), listed(types));
}

} // namespace

std::string translationUnit(const KernelSource& source, const char* header)
{
    std::string unit = source.checked ? "#define OSGCUDA_CPU_CHECKS\n" : "";
    unit += source.thorough ? "#define OSGCUDA_CPU_THOROUGH\n" : "";
    unit += fmt::format("#include <osgCuda/kernels/{}>\n", header);
    for (const auto& [macro, value] : source.defines)
        unit += fmt::format("#define {} {}\n\n", macro, value);
    unit += lineDirective(source.origin) + source.code + "\n";
    for (std::size_t i = 0; i < source.constants.size(); ++i)
        unit += fmt::format("{}using osgcuda_constant_{} = decltype({});", lineDirective(source.constants[i].origin), i,
                            source.constants[i].name);
    std::set<std::size_t> sizes;
    for (std::size_t i = 0; i < source.kernels.size(); ++i) {
        const KernelSource::Symbol& kernel = source.kernels[i];
        const std::string parameters = fmt::format("osgcuda_parameters_{}", i);
        unit += fmt::format("{}using {} = decltype(osgCuda::detail::parametersOf({}));", lineDirective(kernel.origin),
                            parameters, expressionOf(kernel.name));
        for (const std::size_t size : kernel.structSizes)
            unit += sizes.insert(size).second ? lineDirective(kernel.origin) + memberTemplate(size) : "";
        unit += fmt::format("{}using osgcuda_codes_{} = decltype(osgCuda::detail::signatureOf({}{{}}, "
                            "osgCuda::detail::Types<{}>{{}}));",
                            lineDirective(kernel.origin), i, parameters,
                            boost::replace_all_copy(listed(kernel.moreTypes), "@", parameters));
    }
    return unit + "\n";
}

} // namespace osgCuda::detail

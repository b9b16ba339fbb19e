#include "backend/cuda/Overloads.h"

#include "base/Errors.h"
#include "ptx/Parser.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// Of "k(float const*, Pair<int, 2>)".
std::vector<std::string> parametersIn(const std::string& declaration)
{
    std::vector<std::string> types;
    int depth = 0;
    for (const char c : declaration.substr(declaration.find('('))) {
        depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
        if (depth == 1 && (c == '(' || c == ','))
            types.emplace_back();
        else if (depth > 0 && c != ' ')
            types.back() += c;
    }
    return types == std::vector<std::string>{""} ? std::vector<std::string>{} : types;
}

/// 0 if the entries do not fit. It is higher for each buffer of just the type that is declared.
int fitOf(const std::vector<std::string>& types, const std::vector<std::string>& hints)
{
    int fit = types.size() == hints.size() ? 1 : 0;
    for (std::size_t i = 0; i < types.size() && fit > 0; ++i) {
        const std::string type = boost::erase_all_copy(types[i], "const");
        const std::string hint = boost::erase_all_copy(hints[i], " ");
        const bool takesResource = type.back() == '*' || (type.rfind("osgCuda::", 0) == 0 && type != "osgCuda::Matrix");
        if (takesResource == hint.empty() && type != "unsignedlonglong")
            return 0;
        fit += type == hint + "*" || type == hint + "int*" ? 1 : 0;
    }
    return fit;
}

} // namespace

bool chooseOverloads(KernelSource& source, const std::string& ptx)
{
    const ptx::Module module = ptx::parse(ptx, source.origin.file);
    bool found = false;
    for (KernelSource::Symbol& kernel : source.kernels) {
        std::multimap<int, std::string, std::greater<>> candidates;
        std::vector<std::string> names;
        for (const auto& [symbol, function] : module.functions)
            if (const std::string name = boost::core::demangle(symbol.c_str());
                function.isKernel && name.rfind(kernel.name + "(", 0) == 0)
                candidates.emplace(fitOf(parametersIn(name), kernel.hints), names.emplace_back(name));
        if (candidates.empty()) // With one, the others are host functions.
            continue;
        const auto& [fit, best] = *candidates.begin();
        if (candidates.size() > 1 && (fit == 0 || candidates.count(fit) > 1))
            refuse(kernel.origin, "'{}' is overloaded, and its args fit {}; as kernel, name one of \"{}\"", kernel.name,
                   fit == 0 ? "none" : "several", fmt::join(names, "\", \""));
        kernel.name = best;
        found = true;
    }
    return found;
}

} // namespace osgCuda::detail

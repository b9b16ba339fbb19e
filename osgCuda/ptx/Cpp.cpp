// A module's declarations in C++.
#include "ptx/Cpp.h"

#include "ptx/CppWriter.h"

#include <osgCuda/kernels/Texel.h>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

std::string storageOf(const Variable& variable, std::size_t alignment)
{
    return fmt::format("Bytes<{}, {}>", std::max<std::size_t>(variable.bytes, 1), alignment);
}

/// PTX may add an offset to an aligned address with `or`. With 16 at least, any access that starts inside a variable
/// ends in its padding at most.
std::size_t alignmentOf(const Variable& variable)
{
    return std::clamp<std::size_t>(variable.alignment, 16, 4096);
}

/// Its results and parameters lie in its caller's frame.
std::string headOf(const Function& function, const std::string& name)
{
    std::string head = fmt::format("bool {}(const Local* locals", name);
    for (std::size_t i = 0; i < function.results.size() + function.parameters.size(); ++i)
        head += fmt::format(", uchar* f{}", i);
    return head + ")";
}

std::string definitionOf(const Module& module, const std::string& symbol, CppSymbols& symbols, bool checked)
{
    const Function& function = module.functions.at(symbol);
    std::string code = headOf(function, symbols.nameOf(symbol)) + " {\n";
    for (std::size_t i = function.results.size() + function.parameters.size(); i < function.frame.size(); ++i)
        code += fmt::format("{0} frame{1}; uchar* const f{1} = frame{1}.bytes;\n",
                            storageOf(function.frame[i], alignmentOf(function.frame[i])), i);
    return code + writeCppBody(module, function, symbols, checked) + "return false; }\n";
}

/// What the look-alike launches.
std::string entryOf(const Function& kernel, const std::string& name, std::size_t index)
{
    std::vector<std::string> parameters;
    std::string arguments;
    for (const std::size_t i : kernel.parameters) {
        parameters.push_back(
            fmt::format("{} p{}", storageOf(kernel.frame[i], std::min<std::size_t>(kernel.frame[i].alignment, 16)), i));
        arguments += fmt::format(", p{}.bytes", i);
    }
    return fmt::format("__global__ void kernel{}({}) {{ Thread thread{{stackPointer()}}; const Local none{{nullptr, "
                       "&thread}}; {}(&none{}); }}\n",
                       index, listed(parameters), name, arguments);
}

/// The statements that give a variable its first content.
std::string initializerOf(const Module& module, const std::string& symbol, CppSymbols& symbols)
{
    const Variable& variable = module.variables.at(symbol);
    const auto initial = module.initialValues.find(variable.offset);
    if (initial == module.initialValues.end())
        return "";
    const std::string name = symbols.nameOf(symbol);
    std::string code = fmt::format("memcpy({}, {}, {});\n", name, literalOf(initial->second), initial->second.size());
    for (auto it = module.addresses.lower_bound(variable.offset);
         it != module.addresses.lower_bound(variable.offset + variable.bytes); ++it)
        if (const auto target = module.variables.find(it->second); target != module.variables.end())
            code += fmt::format("store({0} + {1}, load<uint64_t>({0} + {1}) - {2}ul + uint64_t({3}));\n", name,
                                it->first - variable.offset, baseOf(VariableRegion) + target->second.offset,
                                symbols.nameOf(it->second));
        else if (module.functions.count(it->second) > 0)
            code += fmt::format("store({} + {}, uint64_t({}));\n", name, it->first - variable.offset,
                                symbols.nameOf(it->second));
    return code;
}

} // namespace

std::string literalOf(std::string_view bytes)
{
    std::string text = "\"";
    for (const char byte : bytes)
        text += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    return text + "\"";
}

std::vector<std::size_t> sharedOffsets(const Module& module)
{
    std::vector<std::size_t> offsets;
    std::size_t end = 0;
    for (const Variable& variable : module.shared)
        end = offsets.emplace_back(alignUp(end, variable.alignment)) + variable.bytes;
    offsets.push_back(alignUp(end, 16));
    return offsets;
}

CppSymbols::CppSymbols(const Module& module) : _module(module), _shared(sharedOffsets(module)) {}

std::string CppSymbols::nameOf(const std::string& symbol)
{
    const auto [found, added] = _numbers.try_emplace(symbol, mentioned.size());
    if (added)
        mentioned.push_back(symbol);
    return _module.functions.count(symbol) > 0 ? fmt::format("function{}", found->second)
                                               : fmt::format("variable{}.bytes", found->second);
}

std::size_t CppSymbols::offsetOfShared(std::size_t index) const
{
    return _module.shared[index].bytes > 0 ? _shared[index] : _shared.back();
}

CppUnit writeCpp(const Module& module, const std::vector<std::string>& kernels,
                 const std::vector<std::string>& variables, bool checked)
{
    CppUnit unit;
    CppSymbols symbols(module);
    std::string definitions;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        definitions += entryOf(module.functions.at(kernels[i]), symbols.nameOf(kernels[i]), i);
        unit.kernels.push_back(fmt::format("ptx::kernel{}", i));
    }
    for (const std::string& variable : variables)
        unit.variables.push_back("ptx::" + symbols.nameOf(variable));

    std::string declarations;
    std::string initializers;
    std::string isFunction = "static bool isFunction(uint64_t address) { return false";
    for (std::size_t i = 0; i < symbols.mentioned.size(); ++i) {
        const std::string symbol = symbols.mentioned[i];
        if (const auto function = module.functions.find(symbol); function != module.functions.end()) {
            declarations += fmt::format("static {};\n", headOf(function->second, symbols.nameOf(symbol)));
            definitions += definitionOf(module, symbol, symbols, checked);
            if (!function->second.isKernel)
                isFunction += fmt::format(" || address == uint64_t({})", symbols.nameOf(symbol));
        } else {
            // Constants must keep their exact size.
            declarations += fmt::format("static struct {{ alignas({}) uchar bytes[{}]; }} variable{};\n",
                                        alignmentOf(module.variables.at(symbol)),
                                        std::max<std::size_t>(module.variables.at(symbol).bytes, 1), i);
            initializers += initializerOf(module, symbol, symbols);
        }
    }
    definitions += isFunction + "; }\n";
    unit.code = fmt::format(
        "#define STATIC_SHARED_BYTES {}\n#include <osgCuda/kernels/cpu/Ptx.h>\nnamespace ptx {{\n{}\n{}{}"
        "__attribute__((constructor)) static void initialize() {{\n{}}}\n}}\n",
        sharedOffsets(module).back(), libraryFor(definitions, false), declarations, definitions, initializers);
    boost::replace_all(unit.code, ".0lf", ".0");
    return unit;
}

} // namespace osgCuda::detail::ptx

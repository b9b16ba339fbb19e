#include "backend/Precompiled.h"

#include "base/Errors.h"
#include "platform/Elf.h"
#include "ptx/Parser.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

namespace osgCuda::detail {
namespace {

bool isWhole(const std::string& code)
{
    struct Fatbin
    {
        std::uint32_t magic;
        std::uint16_t version;
        std::uint16_t headerBytes;
        std::uint64_t bytes;
    } fatbin{};
    std::memcpy(&fatbin, code.data(), std::min(code.size(), sizeof fatbin));
    constexpr std::uint32_t fatbinMagic = 0xBA55ED50;

    if (fatbin.magic == fatbinMagic)
        return code.size() >= sizeof fatbin && fatbin.bytes <= code.size() &&
               fatbin.headerBytes + fatbin.bytes <= code.size();
    return code.rfind("\177ELF", 0) == 0 ? isWholeElf(code) : code.find(".version") != std::string::npos;
}

std::string withoutSpaces(std::string name)
{
    name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
    return name;
}

/// The mangled symbol in the code that stands for `name`, or else the name itself.
std::string symbolFor(const KernelSource& source, const KernelSource::Symbol& wanted)
{
    static const char* const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const std::string& code = source.code;
    std::string found;
    for (std::size_t at = code.find("_Z"); at != std::string::npos; at = code.find("_Z", at + 2)) {
        const std::string symbol = code.substr(at, code.find_first_not_of(letters, at) - at);
        const std::unique_ptr<char, decltype(&std::free)> readable(
            abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
        std::string name = readable ? readable.get() : "";
        if (name.find(")::") != std::string::npos) // A function's own __shared__ variable.
            continue;
        name = name.substr(0, name.find('(')).substr(name.rfind("void ", 0) == 0 ? 5 : 0);
        if (symbol == found || withoutSpaces(name) != withoutSpaces(wanted.name))
            continue;
        if (!found.empty())
            refuse(wanted.origin, "'{}' is overloaded in {}; name {} or {}", wanted.name, source.origin.file, found,
                   symbol);
        found = symbol;
    }
    return found.empty() ? wanted.name : found;
}

} // namespace

bool isPtx(const std::string& code)
{
    return code.find('\0') >= code.find_last_not_of('\0');
}

std::string nameOfPtx(const KernelSource& source)
{
    return source.precompiled ? source.origin.file : source.origin.file + " as PTX";
}

bool importsEffects(const std::string& code)
{
    return code.find("vprintf") != std::string::npos || code.find("__assertfail") != std::string::npos;
}

Binary adoptPrecompiled(const KernelSource& source)
{
    if (!isWhole(source.code))
        refuse({source.origin.file, 0}, "this is not a whole PTX, cubin or fatbin file");
    Binary binary{source.code, {}, {}, {}, importsEffects(source.code)};
    for (const KernelSource::Symbol& kernel : source.kernels)
        binary.kernels.push_back(symbolFor(source, kernel));
    for (const KernelSource::Symbol& constant : source.constants)
        binary.constants.push_back(symbolFor(source, constant));
    return binary;
}

ptx::Module readPtx(const Binary& binary, const KernelSource& source, const char* backend)
{
    if (!isPtx(binary.code))
        refuse({source.origin.file, 0},
               "the {} backend cannot run a cubin or fatbin; name its .cu or .ptx, or use the cuda backend", backend);
    ptx::Module module = ptx::parse(binary.code, nameOfPtx(source));
    for (std::size_t i = 0; i < binary.kernels.size(); ++i)
        if (module.functions.count(binary.kernels[i]) == 0 || !module.functions.at(binary.kernels[i]).isKernel)
            refuseSymbol(source, source.kernels[i]);
    for (std::size_t i = 0; i < binary.constants.size(); ++i)
        if (module.variables.count(binary.constants[i]) == 0)
            refuseSymbol(source, source.constants[i]);
    if (!module.usesVariables && binary.constants.empty()) {
        module.variableBytes = 0;
        module.initialValues.clear();
    }
    return module;
}

void refuseSymbol(const KernelSource& source, const KernelSource::Symbol& symbol)
{
    refuse(symbol.origin, "{} has no '{}'; in a compressed fatbin, use the mangled name or declare it extern \"C\"",
           source.origin.file, symbol.name);
}

} // namespace osgCuda::detail

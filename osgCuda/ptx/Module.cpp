#include "ptx/Module.h"

#include "base/Errors.h"

#include <osgCuda/kernels/Texel.h>

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <set>

namespace osgCuda::detail::ptx {

Bits Type::extend(Bits value) const
{
    value &= mask();
    return kind == Signed && (value >> (bits - 1)) != 0 ? value | ~mask() : value;
}

std::string Type::name() const
{
    return kind == Predicate ? "pred" : kind == HalfPair ? "f16x2" : "busf"[kind] + std::to_string(bits);
}

std::optional<Type> parseType(std::string_view name)
{
    static const auto types = [] {
        std::map<std::string, Type, std::less<>> all{{"pred", {Type::Predicate, 1}}, {"f16x2", {Type::HalfPair, 32}}};
        for (const Type::Kind kind : {Type::Raw, Type::Unsigned, Type::Signed, Type::Float})
            for (unsigned bits = kind == Type::Float ? 16 : 8; bits <= 64; bits *= 2)
                all.emplace(Type{kind, bits}.name(), Type{kind, bits});
        return all;
    }();
    const auto found = types.find(name);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

Bits Operand::as(unsigned width) const
{
    if (floatBits == 64 && width == 32)
        return bitCast<std::uint32_t>(static_cast<float>(bitCast<double>(bits)));
    if (floatBits == 32 && width == 64)
        return bitCast<Bits>(static_cast<double>(bitCast<float>(static_cast<std::uint32_t>(bits))));
    return width == 1 ? static_cast<Bits>((bits != 0) != negated) : bits & Type{Type::Raw, width}.mask();
}

bool Instruction::has(std::string_view modifier) const
{
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

bool Instruction::hasResult() const
{
    if (opcode == "bar" || opcode == "barrier")
        return has("red") && !operands.empty();
    return !operands.empty() && operands[0].kind != Operand::Address && opcode != "printf" && opcode != "assert" &&
           opcode != "nanosleep";
}

const Operand* Instruction::address() const
{
    const auto found = std::find_if(operands.begin(), operands.end(),
                                    [](const Operand& each) { return each.kind == Operand::Address; });
    return found != operands.end() ? &*found : nullptr;
}

std::size_t Instruction::bytesMoved() const
{
    return operands.size() < 2 ? 0 : operands[hasResult() ? 0 : 1].elements().size() * type().bits / 8;
}

std::string Instruction::name() const
{
    std::string text = opcode;
    for (const std::string& modifier : modifiers)
        text += "." + modifier;
    for (const Type& each : types)
        text += "." + each.name();
    return text;
}

void Module::requireDefinition(const std::string& callee, std::size_t location) const
{
    if (callee.rfind("_Z", 0) == 0 && functions.count(callee) == 0)
        refuse(originOf(location), "the kernel uses '{}', which is declared but not defined",
               boost::core::demangle(callee.c_str()));
}

bool Module::leadsTo(const std::string& callee, const Function& function) const
{
    std::set<std::string> seen{callee};
    for (std::vector<std::string> work{callee}; !work.empty();) {
        const auto found = functions.find(work.back());
        work.pop_back();
        if (found == functions.end())
            continue;
        if (&found->second == &function)
            return true;
        for (const Instruction& instruction : found->second.code)
            for (const Operand& operand : instruction.operands)
                if (instruction.opcode == "call" && operand.kind == Operand::Name && seen.insert(operand.name).second)
                    work.push_back(operand.name);
    }
    return false;
}

Origin Module::originOf(std::size_t location) const
{
    const auto fileOf = [&](const Location& at) {
        return at.file && files.count(*at.file) > 0 ? files.at(*at.file) : name;
    };
    const auto isLibrary = [](const std::string& file) {
        const auto marks = {"osgCuda/kernels/", "osgCuda/Kernel.cuh", "__nv_", "include/cuda", "include/sm_",
                            "include/cccl/",    "cooperative_groups"};
        return std::any_of(marks.begin(), marks.end(),
                           [&](const char* mark) { return file.find(mark) != std::string::npos; });
    };
    const Location* at = &locations.at(location);
    while (at->caller && isLibrary(fileOf(*at)))
        at = &locations[*at->caller];
    return {fileOf(*at), at->line};
}

} // namespace osgCuda::detail::ptx

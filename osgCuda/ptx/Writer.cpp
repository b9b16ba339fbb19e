#include "ptx/Writer.h"

#include <algorithm>

namespace osgCuda::detail::ptx {

const char* glslType(Type type)
{
    if (type.kind == Type::Predicate)
        return "bool";
    if (type.isFloating())
        return type.bits == 64 ? "double" : "float";
    if (type.kind == Type::Signed)
        return type.bits == 64 ? "int64_t" : "int";
    return type.bits == 64 ? "uint64_t" : "uint";
}

Writer::Writer(const Module& ptx, const Graph& kernel, const Specialization& fixed, const Target& gl)
    : module(ptx), graph(kernel), specialization(fixed), target(gl), origins(kernel), ranges(kernel, fixed),
      comparesIntegers(kernel.registers.size(), true), _read(kernel.registers.size()), _used(kernel.registers.size()),
      _rounded(kernel.registers.size())
{
    const auto mark = [&](const Operand& leaf) {
        if (leaf.kind == Operand::Register)
            _read[leaf.index] = true;
        negates = negates || leaf.negated;
    };
    for (const Block& block : graph.blocks) {
        mark(block.condition);
        for (const Instruction& instruction : block.code) {
            negates = negates ||
                      (instruction.type().kind == Type::Predicate &&
                       (instruction.opcode == "not" || instruction.opcode == "xor")) ||
                      (instruction.opcode == "setp" && instruction.hasResult() &&
                       instruction.operands[0].kind == Operand::List);
            for (std::size_t i = instruction.hasResult() ? 1 : 0; i < instruction.operands.size(); ++i)
                forEachLeaf(instruction.operands[i], mark);
            if (instruction.hasResult())
                forEachLeaf(instruction.operands[0], [&](const Operand& leaf) {
                    if (leaf.kind == Operand::Register &&
                        (instruction.opcode != "setp" || !instruction.type().isInteger() ||
                         instruction.operands.size() > 3))
                        comparesIntegers[leaf.index] = false;
                });
        }
    }
}

const Operand& Writer::operand(std::size_t index) const
{
    if (index >= at->operands.size())
        decline();
    return at->operands[index];
}

void Writer::allow(std::initializer_list<std::string_view> modifiers) const
{
    for (const std::string& modifier : at->modifiers)
        if (std::find(modifiers.begin(), modifiers.end(), modifier) == modifiers.end())
            decline();
}

void Writer::decline() const
{
    decline(fmt::format("the instruction '{:.80}'", at->name()));
}

void Writer::decline(const std::string& what) const
{
    refuse(module.originOf(at->location), "the {} backend cannot run {}", target.isCpu ? "cpu" : "gl", what);
}

std::size_t Writer::number(Site site)
{
    site.location = at->location;
    const auto [found, added] = _sites.try_emplace(site, shader.sites.size() + 1);
    if (added)
        shader.sites.push_back(std::move(site));
    return found->second;
}

const Resource* Writer::resourceOf(unsigned region) const
{
    const std::vector<Resource>& all = specialization.resources;
    return region >= FirstResource && region - FirstResource < all.size() ? &all[region - FirstResource] : nullptr;
}

std::size_t Writer::threads() const
{
    return std::size_t{specialization.block[0]} * specialization.block[1] * specialization.block[2];
}

std::string Writer::nameOf(std::size_t index)
{
    if (graph.registers[index].bits == 0)
        decline();
    _used[index] = true;
    return fmt::format("r{}", index);
}

std::string Writer::declareRegisters() const
{
    // Without `precise`, a driver may reorder float arithmetic, and CUDA's math library depends on each rounding. On
    // integers, it keeps NVIDIA from optimizing.
    std::string code;
    for (std::size_t i = 0; i < _used.size(); ++i)
        if (const unsigned bits = graph.registers[i].bits; _used[i])
            code += fmt::format("{}{} r{} = {};\n", _rounded[i] || !target.isNvidia ? "precise " : "",
                                glslType(bits == 1 ? pred : Type{Type::Raw, bits}), i, bits == 1 ? "false" : "0u");
    for (const std::size_t index : floors)
        code += fmt::format("int i{} = 0;\n", index);
    return code;
}

std::string Writer::specialRegister(const std::string& name) const
{
    static const auto known = [] {
        std::map<std::string, std::string> all{{"%laneid", "LANE"},
                                               {"%warpid", "(THREAD / 32u)"},
                                               {"%lanemask_eq", "(1u << LANE)"},
                                               {"%lanemask_lt", "((1u << LANE) - 1u)"},
                                               {"%lanemask_le", "((2u << LANE) - 1u)"},
                                               {"%lanemask_ge", "(~0u << LANE)"},
                                               {"%lanemask_gt", "(~1u << LANE)"}};
        for (const std::string axis : {".x", ".y", ".z"})
            all.insert({{"%tid" + axis, "gl_LocalInvocationID" + axis},
                        {"%ctaid" + axis, "BLOCK" + axis},
                        {"%nctaid" + axis, fmt::format("U[{}]{}", unsigned{GridRow}, axis)}});
        return all;
    }();
    if (known.count(name) == 0)
        decline(fmt::format("a use of '{:.80}'", name));
    return known.at(name);
}

std::string Writer::read(const Operand& source, Type type, int lane)
{
    std::string bits;
    unsigned width = type.bits;
    if (source.kind == Operand::Number) {
        const Bits value = source.as(width);
        bits = width == 1 ? (value != 0 ? "true" : "false") : fmt::format("{:#x}u{}", value, width == 64 ? "l" : "");
        // In spite of `precise`, drivers fold x * 0, and Mesa 0 - x too.
        if (type.kind == Type::Float && value == 0 && !target.isCpu &&
            (!target.isNvidia || at->opcode == "mul" || at->opcode == "fma"))
            bits = fmt::format("{}(U[{}].w)", glslType({Type::Raw, width}), unsigned{FirstBlockRow});
    } else if (source.kind == Operand::Register) {
        bits = (source.negated ? "!" : "") + nameOf(source.index);
        width = graph.registers[source.index].bits;
    } else if (source.kind == Operand::Name) {
        bits = specialRegister(source.name);
        width = 32;
    }
    if (bits.empty() || type.bits == 0 || (width == 1) != (type.bits == 1) || (source.negated && width != 1))
        decline();
    if ((width == 64) != (type.bits == 64))
        bits = fmt::format("{}({})", glslType({Type::Raw, type.bits}), bits);

    if (type.kind == Type::HalfPair || (type.kind == Type::Float && type.bits == 16))
        return fmt::format("floatOfHalf({} >> {})", bits, 16 * lane);
    if (type.kind == Type::Float)
        return fmt::format("{}({})", type.bits == 64 ? "uint64BitsToDouble" : "uintBitsToFloat", bits);
    if (type.kind == Type::Signed)
        return type.bits < 32 ? fmt::format("bitfieldExtract(int({}), 0, {})", bits, type.bits)
                              : fmt::format("{}({})", glslType(type), bits);
    return type.bits < std::min(width, 32U) ? fmt::format("({} & {:#x}u)", bits, type.mask()) : bits;
}

void Writer::write(const Operand& result, Type type, const std::string& value)
{
    if (result.kind == Operand::Name && result.name == "_")
        return;
    if (result.kind != Operand::Register || type.bits == 0 || type.kind == Type::HalfPair)
        decline();
    const unsigned width = graph.registers[result.index].bits;
    if ((width == 1) != (type.bits == 1))
        decline();
    std::string bits = fmt::format("{}({})", glslType(type), value);
    if (type.kind == Type::Float)
        bits = fmt::format("{}({})",
                           type.bits == 64   ? "doubleBitsToUint64"
                           : type.bits == 32 ? "floatBitsToUint"
                                             : "halfBits",
                           bits);
    else if (type.kind == Type::Signed && type.bits < std::min(width, 32U))
        bits = fmt::format("bitfieldExtract({}, 0, {})", bits, type.bits);

    if (type.kind == Type::Signed && width == 64)
        bits = fmt::format("int64_t({})", bits);
    if (type.kind == Type::Signed || (width == 64) != (type.bits == 64))
        bits = fmt::format("{}({})", glslType({Type::Raw, width}), bits);
    if (const unsigned kept = type.kind == Type::Signed ? width : std::min(width, type.bits); kept > 1 && kept < 32)
        bits += fmt::format(" & {:#x}u", Type{Type::Raw, kept}.mask());
    _rounded[result.index] =
        _rounded[result.index] ||
        (width > 1 && std::any_of(at->types.begin(), at->types.end(), [](Type each) { return each.isFloating(); }) &&
         at->opcode != "mov" && at->opcode != "ld");
    line("{} = {};", nameOf(result.index), bits);
}

std::string Writer::pack(const Operand& source, unsigned bits)
{
    const std::vector<Operand> elements = source.elements();
    if (bits < 8 || elements.size() * bits > 128)
        decline();
    std::array<std::string, 4> words{"0u", "0u", "0u", "0u"};
    for (std::size_t i = 0; i < elements.size(); ++i) {
        const std::string value = read(elements[i], {Type::Raw, bits});
        std::string& word = words.at(i * bits / 32);
        if (bits == 64)
            words.at(2 * i + 1) = fmt::format("uint({} >> 32)", value);
        word = bits == 64           ? fmt::format("uint({})", value)
               : i * bits % 32 == 0 ? value
                                    : fmt::format("{} | {} << {}", word, value, i * bits % 32);
    }
    return fmt::format("uvec4({})", fmt::join(words, ", "));
}

void Writer::unpack(const Operand& result, Type type, const std::string& words)
{
    const std::vector<Operand> elements = result.elements();
    if (type.bits < 8 || elements.size() * type.bits > 128)
        decline();
    type.kind = type.kind == Type::Signed ? Type::Signed : Type::Raw;
    for (std::size_t i = 0; i < elements.size(); ++i)
        write(elements[i], type,
              type.bits == 64   ? fmt::format("packUint2x32(uvec2({0}[{1}], {0}[{2}]))", words, 2 * i, 2 * i + 1)
              : type.bits == 32 ? fmt::format("{}[{}]", words, i)
                                : fmt::format("{}[{}] >> {}", words, i * type.bits / 32, i * type.bits % 32));
}

} // namespace osgCuda::detail::ptx

#include "ptx/Origins.h"

#include <numeric>

namespace osgCuda::detail::ptx {
namespace {

constexpr Bits outOfMemory = Bits{1} << RegionLimit;

/// The first source that can pass a pointer on to the result; none if that is past the last.
std::size_t firstCarrier(const Instruction& instruction)
{
    static const std::set<std::string> carriers{"mov", "add", "sub", "and", "or", "xor", "selp", "min", "max", "shfl"};
    if (instruction.opcode == "mad")
        return 3;
    return carriers.count(instruction.opcode) > 0 && !instruction.type().isFloating() ? 1 : instruction.operands.size();
}

std::vector<unsigned> regionsIn(Bits set)
{
    std::vector<unsigned> regions;
    for (unsigned region = 0; region < RegionLimit; ++region)
        if ((set >> region & 1U) != 0)
            regions.push_back(region);
    return regions;
}

} // namespace

Origins::Origins(const Graph& graph) : _sets(graph.registers.size() + 1)
{
    const std::size_t memory = graph.registers.size();
    std::vector<std::vector<std::size_t>> flowsTo(_sets.size());
    const auto connect = [&](const Operand& source, std::size_t to) {
        forEachLeaf(source, [&](const Operand& leaf) {
            if (leaf.kind == Operand::Register)
                flowsTo[leaf.index].push_back(to);
            else
                _sets[to] |= setOf(leaf);
        });
    };
    const auto follow = [&](const Instruction& instruction, std::size_t result) {
        const bool loads = instruction.opcode == "ld" || instruction.opcode == "ldu" || instruction.opcode == "atom";
        if (loads && instruction.type().bits == 64) {
            if (!instruction.has("global") && !instruction.has("const") && !instruction.has("param"))
                flowsTo[memory].push_back(result);
            _sets[result] |= outOfMemory;
        }
        if (instruction.opcode == "mov" && instruction.type().bits == 64 &&
            instruction.operands.back().kind == Operand::List)
            _sets[result] |= outOfMemory; // Its words may have been loaded one by one.
        for (std::size_t i = firstCarrier(instruction); i < instruction.operands.size(); ++i)
            connect(instruction.operands[i], result);
    };
    for (const Block& block : graph.blocks)
        for (const Instruction& instruction : block.code) {
            if (instruction.opcode == "st" && instruction.operands.size() == 2 && !instruction.has("global"))
                connect(instruction.operands[1], memory);
            if (instruction.hasResult())
                forEachLeaf(instruction.operands[0], [&](const Operand& leaf) {
                    if (leaf.kind == Operand::Register)
                        follow(instruction, leaf.index);
                });
        }

    std::vector<std::size_t> work(_sets.size());
    std::iota(work.begin(), work.end(), 0);
    while (!work.empty()) {
        const std::size_t from = work.back();
        work.pop_back();
        for (const std::size_t to : flowsTo[from])
            if ((_sets[from] & ~_sets[to]) != 0) {
                _sets[to] |= _sets[from];
                work.push_back(to);
            }
    }
}

Origins::Set Origins::setOf(const Operand& leaf) const
{
    if (leaf.kind == Operand::Register)
        return _sets[leaf.index];
    return leaf.kind == Operand::Number ? (Set{1} << regionOf(leaf.bits)) & ~outOfMemory : 0;
}

std::optional<std::vector<unsigned>> Origins::regionsOf(const Instruction& instruction, const Operand& address) const
{
    if (const std::optional<unsigned> window = windowOf(instruction))
        return std::vector{*window};
    Set set = instruction.has("const") ? Set{1} << VariableRegion : setOf(address.items[0]);
    if (instruction.has("global"))
        set &= ~Set{0} << VariableRegion;
    return set == outOfMemory ? std::nullopt : std::optional(regionsIn(set));
}

std::optional<std::vector<unsigned>> Origins::allRegionsOf(const Operand& leaf) const
{
    return (setOf(leaf) & outOfMemory) != 0 ? std::nullopt : std::optional(regionsIn(setOf(leaf)));
}

} // namespace osgCuda::detail::ptx

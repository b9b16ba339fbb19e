#include "ptx/Roots.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

/// It stands for all the roots that have no number of their own.
constexpr unsigned lastRegion = RegionLimit - 1;

std::optional<Root> variableOf(const Module& module, const Function& function, const Operand& leaf)
{
    if (leaf.kind == Operand::Shared)
        return Root{Root::Shared, leaf.name, module.shared[leaf.index].bytes, module.shared[leaf.index].alignment};
    if (leaf.kind == Operand::Frame) {
        const Variable& variable = function.frame[leaf.index];
        return Root{variable.isParameter ? Root::Parameter : Root::Local, leaf.name, variable.bytes,
                    variable.alignment};
    }
    if (leaf.kind != Operand::Number || leaf.name.empty())
        return std::nullopt;
    const Variable& variable = module.variables.at(leaf.name);
    return Root{variable.isConstant ? Root::Constant : Root::Global, leaf.name, variable.bytes, variable.alignment};
}

bool loadsArgumentWords(const Function& function, const Instruction& instruction)
{
    const Operand* address = instruction.address();
    return function.isKernel && instruction.opcode == "ld" && instruction.hasResult() && address != nullptr &&
           address->items[0].kind == Operand::Frame && address->items[0].index < function.parameters.size() &&
           instruction.type().bits == 64 && instruction.type().isInteger();
}

/// What a variable's operand holds with no offset.
Bits startOf(const Module& module, const Operand& leaf)
{
    return leaf.kind == Operand::Number ? baseOf(VariableRegion) + module.variables.at(leaf.name).offset : 0;
}

/// An argument that is converted to a global address is a pointer, and so starts a buffer.
void asMove(Instruction& instruction, const std::set<std::size_t>& arguments)
{
    const bool startsBuffer = instruction.opcode == "cvta" && instruction.operands.size() == 2 &&
                              instruction.operands[1].kind == Operand::Register &&
                              arguments.count(instruction.operands[1].index) > 0;
    instruction.opcode = startsBuffer ? "and" : "mov";
    instruction.modifiers.clear();
    if (startsBuffer)
        instruction.operands.push_back(Operand::number(~Bits{15}));
}

} // namespace

Roots::Roots(const Module& module, const Function& function, std::vector<Root>& all)
    : _first(all.size()), _graph(withRootsAsRegions(module, function, all))
{
}

Graph Roots::withRootsAsRegions(const Module& module, const Function& function, std::vector<Root>& all)
{
    const auto numberOf = [&](const std::string& name, const Root& root) {
        const auto [found, added] = _regions.try_emplace(name, std::min<std::size_t>(_regions.size() + 1, lastRegion));
        if (added)
            all.push_back(root);
        return Operand::number(baseOf(found->second) | root.alignment);
    };
    Graph graph{function.registers, {{}}};
    std::vector<Instruction>& code = graph.blocks[0].code;
    std::set<std::size_t> arguments; // Registers.
    for (Instruction instruction : function.code) {
        if (loadsArgumentWords(function, instruction)) {
            ArgumentWord word{instruction.address()->items[0].index, instruction.address()->bits};
            for (const Operand& result : instruction.operands[0].elements()) {
                const auto row =
                    static_cast<std::size_t>(std::find(_words.begin(), _words.end(), word) - _words.begin());
                if (row == _words.size())
                    _words.push_back(word);
                code.push_back({"mov",
                                {},
                                instruction.types,
                                {result, numberOf(std::to_string(row),
                                                  {Root::Argument, instruction.address()->items[0].name, 0, 1, row})}});
                arguments.insert(result.index);
                word.offset += 8;
            }
            continue;
        }
        if (instruction.opcode == "cvta" || (instruction.opcode == "cvt" && instruction.types.size() == 2 &&
                                             instruction.type().isInteger() && instruction.types.at(0).isInteger()))
            asMove(instruction, arguments);
        // What a call is passed goes through no memory that this function reads.
        if (instruction.opcode == "call" || (instruction.opcode == "st" && instruction.has("param")))
            continue;
        for (Operand& operand : instruction.operands)
            forEachLeaf(operand, [&](Operand& leaf) {
                const std::optional<Root> root = variableOf(module, function, leaf);
                if (root && (root->kind != Root::Parameter || operand.kind != Operand::Address))
                    leaf =
                        Operand::number(numberOf(root->name, *root).bits | (leaf.bits - startOf(module, leaf)) % 256);
            });
        code.push_back(std::move(instruction));
    }
    return graph;
}

std::vector<unsigned> Roots::of(const Operand& leaf) const
{
    std::vector<unsigned> roots;
    if (leaf.kind == Operand::Register)
        roots = _origins.allRegionsOf(leaf).value_or(roots);
    else if (const auto named = _regions.find(leaf.name); named != _regions.end())
        roots = {named->second};
    if (!roots.empty() && (roots.back() == lastRegion || roots.back() > _regions.size()))
        return {};
    for (unsigned& root : roots)
        root += static_cast<unsigned>(_first) - 1;
    return roots;
}

} // namespace osgCuda::detail::ptx

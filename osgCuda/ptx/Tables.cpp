#include "ptx/Tables.h"

#include "base/Errors.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

bool readsTable(const Instruction& instruction)
{
    return instruction.opcode == "tex" && instruction.has("1d") && instruction.address() != nullptr;
}

} // namespace

TableUses tableUsesOf(const Module& module, const Function& kernel)
{
    TableUses uses;
    for (const auto& [name, function] : module.functions)
        uses.samples =
            uses.samples || std::any_of(function.code.begin(), function.code.end(), [](const Instruction& each) {
                return readsTable(each) && each.type().isFloating();
            });

    std::map<std::size_t, TableUses::Place> loaded; // By the register.
    std::set<TableUses::Place> sampled;
    for (const Instruction& instruction : kernel.code) {
        const Operand* address = instruction.address();
        if (instruction.opcode == "ld" && address != nullptr && instruction.hasResult()) {
            const Operand& base = address->items[0];
            std::size_t offset = address->bits;
            for (const Operand& result : instruction.operands[0].elements())
                loaded[result.index] = base.kind == Operand::Frame
                                           ? TableUses::Place{base.index, std::exchange(offset, offset + 8), ""}
                                           : TableUses::Place{0, 0, base.name};
        }
        const auto handle =
            address != nullptr && readsTable(instruction) ? loaded.find(address->items[0].index) : loaded.end();
        if (handle == loaded.end())
            continue;
        (instruction.type().isFloating() ? sampled : uses.fetched).insert(handle->second);
        if (sampled.count(handle->second) > 0 && uses.fetched.count(handle->second) > 0)
            refuse(module.originOf(instruction.location),
                   "on CUDA, one texture cannot serve both tex1D and tex1Dfetch; pass its buffer twice");
    }
    return uses;
}

} // namespace osgCuda::detail::ptx

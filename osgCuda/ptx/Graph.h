// A kernel as a graph of basic blocks, and the passes over it.
#pragma once

#include "base/Errors.h"
#include "ptx/Translate.h"

namespace osgCuda::detail::ptx {

struct Block
{
    std::vector<Instruction> code; ///< With no guards, branches or calls.
    /// With two, the first is taken if `condition` holds. Only the exit and unreachable blocks have none.
    std::vector<std::size_t> targets;
    Operand condition;
};

/// The threads that must come to an instruction together. One that needs any has a block to itself.
enum class Meeting { None, Warp, Block };
Meeting meetingOf(const Instruction& instruction);
/// Whether it is an access of volatile shared memory, with which older kernels count on a warp to run as one.
bool needsLockstep(const Instruction& instruction);

struct Graph
{
    static constexpr std::size_t entry = 0;
    static constexpr std::size_t exit = 1;

    std::vector<Type> registers;
    std::vector<Block> blocks;
    std::size_t sharedBytes = 0;
    std::size_t localBytes = 0;
};

/// Inlines every call, and gives each variable its address. Throws Error.
Graph flatten(const Module& module, const Function& kernel, const Specialization& specialization);

/// Puts in the integers that follow from the known arguments, and empties the blocks that they leave unreachable.
void propagateConstants(Graph& graph, const Specialization& specialization);

template <class... Values>
[[noreturn]] void decline(const Module& module, std::size_t location, fmt::format_string<Values...> what,
                          Values&&... values)
{
    refuse(module.originOf(location), "the gl backend cannot run {}",
           fmt::format(what, std::forward<Values>(values)...));
}

} // namespace osgCuda::detail::ptx

#include "ptx/Graph.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

// Inlining can grow a kernel exponentially.
constexpr std::size_t mostInstructions = 500000;
constexpr std::size_t deepestCall = 64;

class Inliner
{
public:
    Inliner(const Module& module, const Specialization& specialization)
        : _module(module), _specialization(specialization)
    {
        _graph.blocks.resize(2);
    }

    Graph run(const Function& kernel)
    {
        expand(kernel, {}, 0, Graph::exit);
        placeSharedVariables();
        return std::move(_graph);
    }

private:
    /// One inlined copy of a function.
    struct Activation
    {
        const Function& function;
        std::size_t firstRegister;
        std::size_t frameEnd;
        std::vector<Bits> addresses = {}; ///< Of the frame's variables.
    };

    std::size_t addBlock()
    {
        _graph.blocks.emplace_back();
        return _graph.blocks.size() - 1;
    }

    /// Ends the block at hand, and goes on in `then`.
    void jump(std::size_t target, std::size_t then)
    {
        _graph.blocks[_current].targets = {target};
        _current = then;
    }

    void fallInto(std::size_t block) { jump(block, block); }
    void append(Instruction instruction) { _graph.blocks[_current].code.push_back(std::move(instruction)); }

    void appendAlone(Instruction instruction)
    {
        fallInto(addBlock());
        append(std::move(instruction));
        fallInto(addBlock());
    }

    /// `arguments` are the addresses of the results and then of the parameters, in the caller's frame.
    void expand(const Function& function, const std::vector<Bits>& arguments, std::size_t stack, std::size_t after)
    {
        _callers.push_back(&function);
        std::size_t alignment = 16;
        for (const Variable& variable : function.frame)
            alignment = std::max(alignment, variable.isParameter ? 1 : variable.alignment);
        stack = alignUp(stack, alignment);
        // A kernel's parameters take no room in local memory.
        const std::size_t count = function.parameters.size();
        const std::size_t skipped = _callers.size() > 1 ? 0
                                    : count < function.frame.size()
                                        ? function.frame[count].offset / alignment * alignment
                                        : function.frameBytes;
        Activation activation{function, _graph.registers.size(), stack + function.frameBytes - skipped};
        _graph.registers.insert(_graph.registers.end(), function.registers.begin(), function.registers.end());
        _graph.localBytes = std::max(_graph.localBytes, activation.frameEnd);
        for (const Variable& variable : function.frame)
            activation.addresses.push_back(stack + variable.offset -
                                           (activation.addresses.size() < count ? 0 : skipped));
        std::copy(arguments.begin(), arguments.end(), activation.addresses.begin());

        std::map<std::size_t, std::size_t> labels;
        for (const Instruction& instruction : function.code)
            if (instruction.opcode == "bra") {
                if (instruction.operands.size() != 1 || instruction.operands[0].kind != Operand::Label)
                    decline(_module, instruction.location, "a branch to no label");
                if (labels.count(instruction.operands[0].index) == 0)
                    labels[instruction.operands[0].index] = addBlock();
            }
        for (std::size_t i = 0; i <= function.code.size(); ++i) {
            if (const auto label = labels.find(i); label != labels.end())
                fallInto(label->second);
            if (i == function.code.size())
                break;
            const Instruction& instruction = function.code[i];
            if (instruction.opcode == "bra" && instruction.operands[0].index <= i && _specialization.timeLimit > 0)
                leaveIfOverdue(instruction.location);
            add(rebased(instruction, activation), activation, labels, after);
        }
        fallInto(after);
        _callers.pop_back();
    }

    void leaveIfOverdue(std::size_t location)
    {
        const Operand overdue = Operand::reg(_graph.registers.size());
        _graph.registers.push_back({Type::Predicate, 1});
        append({"overdue", {}, {}, {overdue}, location});
        const std::size_t rest = addBlock();
        _graph.blocks[_current].targets = {Graph::exit, rest};
        _graph.blocks[_current].condition = overdue;
        _current = rest;
    }

    void add(Instruction instruction, const Activation& activation, const std::map<std::size_t, std::size_t>& labels,
             std::size_t after)
    {
        if (++_instructions > mostInstructions)
            decline(_module, instruction.location, "a kernel of more than {} instructions", mostInstructions);
        const std::string opcode = instruction.opcode;
        const bool leaves = opcode == "trap" || opcode == "exit";
        const bool alone = meetingOf(instruction) != Meeting::None;
        std::optional<std::size_t> rest;
        if (instruction.guard) {
            const std::size_t taken = opcode == "bra" ? labels.at(instruction.operands[0].index) : addBlock();
            rest = addBlock();
            _graph.blocks[_current].targets = {taken, *rest};
            _graph.blocks[_current].condition = *std::exchange(instruction.guard, std::nullopt);
            _current = opcode == "bra" ? *rest : taken;
            if (opcode == "bra")
                return;
        }

        if (opcode == "bra" || opcode == "ret") {
            jump(opcode == "ret" ? after : labels.at(instruction.operands[0].index), addBlock());
        } else if (opcode == "call") {
            call(instruction, activation);
        } else if (opcode != "exit") {
            // Around such a store, the warp's loads before it are done, and those after it have not begun.
            const Instruction converge{"converge", {}, {}, {}, instruction.location};
            const bool inLockstep = opcode == "st" && needsLockstep(instruction);
            if (inLockstep)
                appendAlone(converge);
            alone ? appendAlone(std::move(instruction)) : append(std::move(instruction));
            if (inLockstep)
                appendAlone(converge);
        }
        if (leaves)
            jump(Graph::exit, addBlock());
        if (rest)
            fallInto(*rest);
    }

    Instruction rebased(Instruction instruction, const Activation& activation) const
    {
        const Function& function = activation.function;
        // What one function passes to another lies in local memory.
        bool local = &function != _callers.front();
        const auto rebase = [&](Operand& leaf) {
            if (leaf.kind == Operand::Register) {
                leaf.index += activation.firstRegister;
            } else if (leaf.kind == Operand::Frame) {
                local = local || leaf.index >= function.parameters.size();
                leaf = Operand::number(activation.addresses[leaf.index] + leaf.bits);
            } else if (const std::optional<Bits> number =
                           leaf.kind == Operand::Name ? known(leaf.name) : std::nullopt) {
                leaf = Operand::number(*number);
            }
        };
        for (Operand& operand : instruction.operands)
            forEachLeaf(operand, rebase);
        if (instruction.guard)
            rebase(*instruction.guard);
        for (std::string& modifier : instruction.modifiers)
            if (modifier.rfind("param", 0) == 0)
                modifier = local ? "local" : "param";
        if (instruction.opcode == "cvta")
            convertAddress(instruction);
        return instruction;
    }

    std::optional<Bits> known(const std::string& name) const
    {
        for (std::size_t i = 0; i < 3; ++i) {
            const unsigned threads = _specialization.block.at(i);
            if (name == std::string("%ntid.") + "xyz"[i])
                return threads;
            if (name == std::string("%tid.") + "xyz"[i] && threads == 1)
                return 0;
        }
        return name == "WARP_SZ" ? std::optional<Bits>(32) : std::nullopt;
    }

    static void convertAddress(Instruction& instruction)
    {
        const std::optional<unsigned> window = windowOf(instruction);
        const Bits base = window ? baseOf(*window) : 0;
        instruction.operands.push_back(Operand::number(instruction.has("to") ? 0 - base : base));
        instruction.opcode = "add";
        instruction.modifiers.clear();
    }

    void call(const Instruction& instruction, const Activation& caller)
    {
        std::string name;
        std::vector<Bits> arguments;
        for (const Operand& operand : instruction.operands)
            forEachLeaf(operand, [&](const Operand& leaf) {
                if (leaf.kind == Operand::Number)
                    arguments.push_back(leaf.bits);
                else if (leaf.kind == Operand::Name && name.empty())
                    name = leaf.name;
                else
                    decline(_module, instruction.location, "a virtual call, or one through a pointer");
            });
        if ((name == "vprintf" && arguments.size() == 3) || (name == "__assertfail" && arguments.size() == 5))
            return callRuntime(name == "vprintf", arguments, instruction.location);

        _module.requireDefinition(name, instruction.location);
        const auto found = _module.functions.find(name);
        if (found == _module.functions.end() ||
            found->second.results.size() + found->second.parameters.size() != arguments.size())
            decline(_module, instruction.location, "a call of '{}'", name);
        if (std::count(_callers.begin(), _callers.end(), &found->second) > 0 || _callers.size() > deepestCall)
            decline(_module, instruction.location, "a function that calls itself, or calls more than {} deep",
                    deepestCall);
        expand(found->second, arguments, caller.frameEnd, addBlock());
    }

    /// These become instructions of our own.
    void callRuntime(bool prints, const std::vector<Bits>& arguments, std::size_t location)
    {
        const auto at = [&](std::size_t i) { return Operand::address(Operand::number(arguments[i])); };
        const auto load = [&](std::size_t i) {
            Operand pointer = Operand::reg(_graph.registers.size());
            _graph.registers.push_back({Type::Raw, 64});
            append({"ld", {"local"}, {{Type::Raw, 64}}, {pointer, at(i)}, location});
            return pointer;
        };
        if (prints) {
            append({"printf", {}, {}, {load(1), load(2)}, location});
            append({"st", {"local"}, {{Type::Raw, 32}}, {at(0), Operand::number(0)}, location});
        } else {
            append({"assert", {}, {}, {load(0)}, location});
            jump(Graph::exit, addBlock());
        }
    }

    template <class Visit> void forEachShared(Visit visit)
    {
        for (Block& block : _graph.blocks)
            for (Instruction& instruction : block.code)
                for (Operand& operand : instruction.operands)
                    forEachLeaf(operand, [&](Operand& leaf) {
                        if (leaf.kind == Operand::Shared)
                            visit(leaf, _module.shared[leaf.index]);
                    });
    }

    /// Only those that this kernel uses take room, and dynamic memory comes last.
    void placeSharedVariables()
    {
        std::map<std::size_t, std::size_t> offsets;
        std::size_t end = 0;
        forEachShared([&](const Operand& leaf, const Variable& variable) {
            if (variable.bytes > 0 && offsets.try_emplace(leaf.index, alignUp(end, variable.alignment)).second)
                end = offsets[leaf.index] + variable.bytes;
        });
        end = _specialization.dynamicSharedBytes > 0 ? alignUp(end, 16) : end;
        forEachShared([&](Operand& leaf, const Variable& variable) {
            leaf = Operand::number((variable.bytes > 0 ? offsets[leaf.index] : end) + leaf.bits);
        });
        _graph.sharedBytes = end + _specialization.dynamicSharedBytes;
    }

    const Module& _module;
    const Specialization& _specialization;
    Graph _graph;
    std::size_t _current = Graph::entry;
    std::size_t _instructions = 0;
    std::vector<const Function*> _callers;
};

} // namespace

Meeting meetingOf(const Instruction& instruction)
{
    const std::string& opcode = instruction.opcode;
    if (opcode == "bar" || opcode == "barrier")
        return instruction.has("warp") ? Meeting::Warp : Meeting::Block;
    return opcode == "shfl" || opcode == "vote" || opcode == "match" || opcode == "redux" || opcode == "activemask" ||
                   opcode == "converge"
               ? Meeting::Warp
               : Meeting::None;
}

bool needsLockstep(const Instruction& instruction)
{
    return instruction.has("volatile") && !instruction.has("global") && !instruction.has("local");
}

Graph flatten(const Module& module, const Function& kernel, const Specialization& specialization)
{
    return Inliner(module, specialization).run(kernel);
}

} // namespace osgCuda::detail::ptx

// The checks of calls: assertions, what printf reads, and what has no check.
#include "ptx/CheckWriter.h"
#include "ptx/Printf.h"

#include <osgCuda/kernels/PrintField.h>

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

bool storesArgument(const Instruction& instruction, const Operand& parameter)
{
    return instruction.opcode == "st" && instruction.operands.size() == 2 && instruction.address() != nullptr &&
           instruction.address()->items[0].name == parameter.name;
}

/// Where a format looks in the buffer of its values. Each lies at a multiple of its size.
struct PrintedLayout
{
    explicit PrintedLayout(const std::string& format)
    {
        bool isKnown = true;
        bool isBeyondCuda = false;
        for (std::size_t at = 0; at < format.size();) {
            const PrintField field(&format[at]);
            at += field.length;
            misleadsCuda = misleadsCuda || (isBeyondCuda && field.kind == PrintField::String);
            isBeyondCuda = isBeyondCuda || field.isBeyondCuda;
            isKnown = isKnown && field.kind != PrintField::Count && field.kind != PrintField::Unknown;
            if (field.kind == PrintField::Text || !isKnown)
                continue;
            const std::size_t size = field.kind == PrintField::Int ? 4 : 8;
            bytes = alignUp(bytes + std::size_t{4} * field.stars, size) + size;
            if (field.surelyReads())
                strings.push_back(bytes - size);
        }
    }

    std::size_t bytes = 0;
    std::vector<std::size_t> strings;
    bool misleadsCuda = false; ///< It may take another value for a string.
};

} // namespace

void CheckWriter::writeCall()
{
    const std::vector<Operand>& operands = _at->operands;
    const auto callee =
        std::find_if(operands.begin(), operands.end(), [](const Operand& each) { return each.kind != Operand::List; });
    const bool isOwn = callee != operands.end() && _checked.module.functions.count(callee->name) > 0;
    if (callee == operands.end() || callee->kind != Operand::Name) {
        _checked.recurses = true;
        if (!_checked.isForCpu)
            noteGap("a call through a pointer");
    } else if (!_checked.isForCpu && _checked.module.leadsTo(callee->name, _function)) {
        _checked.recurses = true;
        noteGap("the stack of a recursion");
    } else if (!isOwn && (callee->name == "malloc" || callee->name == "free")) {
        _checked.allocates = true;
        noteGap("memory from malloc or new");
    } else if (callee->name == "vprintf" && _at != _checkedPrint) {
        noteGap("a printf with no literal format");
    }
    if (callee != operands.end() && _checked.module.externals.count(callee->name) == 0)
        return writeCallWithLinks(*callee);
    if (callee == operands.end() || callee->name != "__assertfail" || operands.back().items.empty())
        return line("{}", statement());

    std::vector<unsigned> texts;
    for (auto before = _function.code.rend() - (_at - _function.code.data());
         before != _function.code.rend() && texts.empty() && before->opcode != "call"; ++before)
        if (storesArgument(*before, operands.back().items[0]))
            texts = _roots.of(before->operands[1]);
    const auto& variables = _checked.module.variables;
    const auto text = texts.size() == 1 ? variables.find(_checked.roots[texts[0]].name) : variables.end();
    if (text != variables.end())
        line("mov.b32 %osg_faultAt, {};", text->second.offset);
    stop(number(text != variables.end() ? Site{Site::Assertion} : Site{Site::Said, "an assertion failed"}));
}

/// It goes before the stores of the two arguments, since PTX allows no branch between them and their call.
void CheckWriter::checkPrintFrom(std::size_t position)
{
    const std::vector<Instruction>& code = _function.code;
    if (position + 2 >= code.size())
        return;
    const Instruction& call = code[position + 2];
    if (call.opcode != "call" || call.guard || call.operands.size() != 3 || call.operands[1].name != "vprintf" ||
        call.operands[2].items.size() != 2)
        return;
    const std::size_t swapped = storesArgument(code[position], call.operands[2].items[1]) ? 1 : 0;
    const Instruction& format = code[position + swapped];
    const Instruction& values = code[position + 1 - swapped];
    if (!storesArgument(format, call.operands[2].items[0]) || !storesArgument(values, call.operands[2].items[1]))
        return;

    const std::vector<unsigned> literals = _roots.of(format.operands[1]);
    const auto isLiteral = [&](unsigned root) {
        return _checked.roots[root].kind == Root::Global && _checked.roots[root].name.find("$str") != std::string::npos;
    };
    if (format.operands[1].kind != Operand::Register || literals.empty() ||
        !std::all_of(literals.begin(), literals.end(), isLiteral))
        return;
    _checkedPrint = &call;
    for (const unsigned root : literals)
        checkPrint(_checked.roots[root].name, format.operands[1], values.operands[1]);
}

/// For when `format` is the start of that literal.
void CheckWriter::checkPrint(const std::string& literal, const Operand& format, const Operand& values)
{
    const PrintedLayout layout(literalAt(_checked.module, _checked.module.variables.at(literal).offset));
    if (layout.misleadsCuda && !_checked.isForCpu)
        noteGap("a %s after a field that CUDA's printf lacks, such as %zu or %.*f");
    const bool mayBeNull = _roots.of(values).empty(); // A call without values passes null, not its local memory.
    if (mayBeNull ? layout.bytes == 0 : layout.strings.empty())
        return;
    const std::string unfit = newLabel();
    const std::string done = newLabel();
    line("mov.u64 %osg_t64, {}; cvta.global.u64 %osg_t64, %osg_t64; setp.ne.u64 %osg_p, %osg_t64, {}; @%osg_p bra {};",
         literal, format.name, done);
    if (values.kind == Operand::Register) {
        line("setp.eq.u64 %osg_p, {}, 0; @%osg_p bra {};", values.name, unfit);
        for (const std::size_t offset : layout.strings) {
            line("ld.u64 %osg_a64, [{}+{}];", values.name, offset);
            search(1, Table::Row::Buffer);
            line("setp.eq.or.u64 %osg_ok, %osg_a64, 0, %osg_ok; @!%osg_ok bra {};", unfit);
        }
        line("bra {};", done);
    }
    line("{}:", unfit);
    stop(number({Site::Said, unfitPrintCause}));
    line("{}:", done);
}

} // namespace osgCuda::detail::ptx

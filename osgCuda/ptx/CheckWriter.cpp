// The flow of a checked function: spans, the time limit, and the ways out.
#include "ptx/CheckWriter.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::string_view checkedPrologue = R"(
.reg .pred %osg_ok, %osg_p, %osg_q;
.reg .b32 %osg_a32, %osg_o32, %osg_t32, %osg_u32, %osg_row, %osg_turns;
.reg .b32 %osg_fault, %osg_faultAt, %osg_stray, %osg_strayAt, %osg_written, %osg_writtenAt;
.reg .b64 %osg_a64, %osg_o64, %osg_t64, %osg_u64, %osg_found, %osg_started, %osg_links;
mov.b32 %osg_fault, 0; mov.b32 %osg_stray, 0; mov.b32 %osg_written, 0; mov.b64 %osg_started, 0;
)";

bool changesFlow(const Instruction& instruction)
{
    static const std::set<std::string> opcodes{"bra", "call", "ret", "exit", "trap"};
    return opcodes.count(instruction.opcode) > 0 || meetingOf(instruction) != Meeting::None;
}

/// The one mention of a function's local memory, if no address of that leaves the function or its state space.
const Operand* privateDepotOf(const Function& function)
{
    const Operand* depot = nullptr;
    bool escapes = !function.isKernel;
    for (const Instruction& instruction : function.code) {
        escapes = escapes || instruction.opcode == "call" || (instruction.opcode == "cvta" && instruction.has("local"));
        for (const Operand& operand : instruction.operands)
            forEachLeaf(operand, [&](const Operand& leaf) {
                if (leaf.kind != Operand::Frame || function.frame[leaf.index].isParameter)
                    return;
                escapes =
                    escapes || depot != nullptr || instruction.opcode != "mov" || instruction.guard || leaf.bits != 0;
                depot = &leaf;
            });
    }
    return escapes ? nullptr : depot;
}

} // namespace

CheckWriter::CheckWriter(CheckedPtx& checked, std::string_view text, const Function& function)
    : _checked(checked), _text(text), _function(function), _roots(checked.module, function, checked.roots),
      _depot(privateDepotOf(function))
{
}

std::size_t CheckWriter::number(Site site)
{
    site.location = _at->location;
    _checked.sites.push_back(std::move(site));
    return _checked.sites.size();
}

std::string_view CheckWriter::statement() const
{
    const std::string_view whole = _text.substr(_at->begin, _at->end - _at->begin);
    return _at->guard ? whole.substr(whole.find(_at->guard->name) + _at->guard->name.size()) : whole;
}

void CheckWriter::stop(std::size_t site)
{
    line("mov.b32 %osg_fault, {};", site);
    writeReport(0);
    line("exit;");
}

std::string CheckWriter::write()
{
    line("{}mov.b32 %osg_turns, {};", checkedPrologue, turnsPerTick);
    startLinks();
    const std::vector<Instruction>& code = _function.code;
    std::size_t copied = _function.begin;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (code[i].begin < copied) // A table of branches is one statement.
            continue;
        _out += withLinkParameters(_checked.module, _text, copied, code[i].begin);
        i = writeSpan(i);
        copied = code[i].end;
    }
    _out += withLinkParameters(_checked.module, _text, copied, _function.end);
    writeLeaving("ret");
    return std::move(_out);
}

/// Returns its last position.
std::size_t CheckWriter::writeSpan(std::size_t first)
{
    const std::vector<Instruction>& code = _function.code;
    const auto regionOf = [&](const Instruction& instruction, const Operand& address, std::size_t) {
        const std::vector<unsigned> roots = rootsOf(instruction, address);
        const bool plain =
            instruction.opcode == "ld" && !instruction.guard && roots.size() == 1 && !isInDepot(instruction);
        return plain ? std::optional(roots[0]) : std::nullopt;
    };
    std::size_t end = first;
    while (code[first].opcode == "ld" && end < std::min(first + longestSpan, code.size()) &&
           code[end].run == code[first].run && !changesFlow(code[end]))
        ++end;
    std::set<std::size_t> grouped;
    const std::string slow = newLabel();
    for (const Neighbours& group : neighboursFrom(code, first, end, regionOf)) {
        const Instruction& leader = code[group.positions[0]];
        loadAddress(leader, static_cast<Bits>(group.low));
        line("mov.pred %osg_ok, 0;");
        checkRoot(leader, _checked.roots[rootsOf(leader, *leader.address())[0]], group.extent(), group.bytes);
        checkAlignment(leader, group.bytes);
        line("@!%osg_ok bra {};", slow);
        grouped.insert(group.positions.begin(), group.positions.end());
    }
    if (grouped.empty()) {
        writeInstruction(first);
        return first;
    }
    const std::size_t last = *grouped.rbegin();
    const std::string done = newLabel();
    for (const bool fast : {true, false}) {
        for (std::size_t i = first; i <= last; ++i) {
            if (fast && i > first) // A later .loc may refer to one of these.
                _out += _text.substr(code[i - 1].end, code[i].begin - code[i - 1].end);
            if (fast && grouped.count(i) > 0)
                line("{}", _text.substr(code[i].begin, code[i].end - code[i].begin));
            else
                writeInstruction(i);
        }
        _out += fast ? fmt::format("bra {};\n{}:\n", done, slow) : done + ":\n";
    }
    return last;
}

void CheckWriter::writeInstruction(std::size_t position)
{
    const std::vector<Instruction>& code = _function.code;
    _at = &code[position];
    bool loops = false;
    for (std::size_t i = position; i < code.size() && code[i].begin == _at->begin; ++i)
        loops = loops || (code[i].opcode == "bra" && !code[i].operands.empty() && code[i].operands[0].index <= i);
    if (loops)
        writeTick();
    checkPrintFrom(position);
    fillLinks();

    const std::size_t target = _at->opcode == "bra" && !_at->operands.empty() ? _at->operands[0].index : position;
    const bool returns = target < code.size() && code[target].opcode == "ret" && !code[target].guard &&
                         (position + 1 == code.size() || code[position + 1].begin != _at->begin);
    const std::string opcode = returns ? "ret" : _at->opcode;
    const bool leaves = opcode == "ret" || opcode == "exit" || opcode == "trap";
    const bool accesses = _at->address() != nullptr &&
                          (windowOf(*_at) != ParameterRegion || _at->address()->items[0].kind == Operand::Register) &&
                          opcode != "prefetch";
    if (!_at->operands.empty() && _depot == &_at->operands.back()) {
        line("mov.u{} {}, 0;", _at->type().bits, _at->operands[0].name);
    } else if (!leaves && !accesses && opcode != "call") {
        line("{}", _text.substr(_at->begin, _at->end - _at->begin));
    } else {
        const std::string skip = newLabel();
        if (_at->guard)
            line("@{}{} bra {};", _at->guard->negated ? "" : "!", _at->guard->name, skip);
        if (opcode == "trap")
            stop(number(Site::trap(_at->isAssembly)));
        else if (leaves)
            writeLeaving(opcode);
        else if (opcode == "call")
            writeCall();
        else if (opcode == "tex" || opcode == "tld4" || opcode == "suld" || opcode == "sust")
            writeImageAccess();
        else
            writeAccess();
        if (_at->guard)
            line("{}:", skip);
    }
}

/// A thread that has run for a thousandth of the limit also stops for another's fault, so that a grid ends soon after.
void CheckWriter::writeTick()
{
    const std::string onwards = newLabel();
    line(R"(sub.u32 %osg_turns, %osg_turns, 1; setp.ne.u32 %osg_p, %osg_turns, 0; @%osg_p bra {0};
mov.b32 %osg_turns, {1}; mov.u64 %osg_t64, %globaltimer;
setp.eq.u64 %osg_p, %osg_started, 0; selp.b64 %osg_started, %osg_t64, %osg_started, %osg_p;
sub.u64 %osg_t64, %osg_t64, %osg_started; ld.const.u64 %osg_u64, [{2}+{3}]; setp.gt.u64 %osg_q, %osg_t64, %osg_u64;
shr.u64 %osg_u64, %osg_u64, 10; setp.le.u64 %osg_p, %osg_t64, %osg_u64; @%osg_p bra {0};
ld.const.u64 %osg_u64, [{2}]; atom.global.or.b32 %osg_t32, [%osg_u64], 0; setp.ne.or.u32 %osg_q, %osg_t32, 0, %osg_q;
@!%osg_q bra {0};)",
         onwards, turnsPerTick, Table::name, offsetof(Table::Header, nanoseconds));
    stop(number({Site::TimeLimit}));
    line("{}:", onwards);
}

/// The report is in the host's memory, where an atomic is slow: so only a thread that finds it free tries one.
void CheckWriter::writeReport(std::size_t event)
{
    const std::size_t offset = event * sizeof(Report::Event);
    const std::string done = newLabel();
    line(R"(setp.eq.u32 %osg_p, %osg_{0}, 0; @%osg_p bra {1};
ld.const.u64 %osg_t64, [{2}]; ld.global.u32 %osg_t32, [%osg_t64+{3}]; setp.ne.u32 %osg_p, %osg_t32, 0; @%osg_p bra {1};
atom.global.cas.b32 %osg_t32, [%osg_t64+{3}], 0, %osg_{0}; setp.ne.u32 %osg_p, %osg_t32, 0; @%osg_p bra {1};
st.global.u32 [%osg_t64+{4}], %osg_{0}At;)",
         std::array{"fault", "stray", "written"}.at(event), done, Table::name, offset,
         offset + offsetof(Report::Event, detail));
    for (std::size_t axis = 0; axis < 3; ++axis)
        line("mov.u32 %osg_t32, %ctaid.{0}; mov.u32 %osg_u32, %ntid.{0}; mov.u32 %osg_o32, %tid.{0};\n"
             "mad.lo.u32 %osg_t32, %osg_t32, %osg_u32, %osg_o32; st.global.u32 [%osg_t64+{1}], %osg_t32;",
             "xyz"[axis], offset + offsetof(Report::Event, thread) + 4 * axis);
    line("{}:", done);
}

/// Each way out has its own copy. At a common one, threads that return early would wait for those of their warp that
/// wait for them at a barrier.
void CheckWriter::writeLeaving(const std::string& opcode)
{
    line("or.b32 %osg_t32, %osg_fault, %osg_stray; or.b32 %osg_t32, %osg_t32, %osg_written; setp.eq.u32 %osg_p, "
         "%osg_t32, 0; @%osg_p {};",
         opcode);
    for (std::size_t event = 0; event < 3; ++event)
        writeReport(event);
    line("{};", opcode);
}

} // namespace osgCuda::detail::ptx

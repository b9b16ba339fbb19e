// Keeps the list of Links, whose head is in %osg_links.
#include "ptx/CheckWriter.h"
#include "ptx/Lexer.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

/// `rest` follows a function's name. It gets `item` at the start of its list, or in a new one after `separator`.
std::string withFirstItem(std::string_view rest, std::string_view separator, std::string_view item)
{
    Lexer in(rest, "");
    if ((!separator.empty() && !in.accept(separator)) || !in.accept("("))
        return fmt::format("{}({}){}", separator, item, rest);
    return fmt::format("{}{}{}{}", rest.substr(0, in.takenEnd()), item, in.peek() == ")" ? "" : ", ",
                       rest.substr(in.takenEnd()));
}

} // namespace

std::string withLinkParameters(const Module& module, std::string_view text, std::size_t begin, std::size_t end)
{
    const auto upToNext = [&](std::size_t from) {
        const auto next = module.signatures.upper_bound(from);
        return text.substr(from, std::min(next == module.signatures.end() ? end : *next, end) - from);
    };
    std::string copy(upToNext(begin));
    for (auto each = module.signatures.upper_bound(begin); each != module.signatures.end() && *each < end; ++each)
        copy += withFirstItem(upToNext(*each), "", ".param .b64 osg_callers");
    return copy;
}

/// The state space of a variable of the frame to which that operand may give a generic address, or null. A function's
/// parameter is then copied to the stack; a kernel's needs __grid_constant__.
const char* CheckWriter::spaceExposedBy(const Operand& operand) const
{
    if (operand.kind != Operand::Frame || &operand == _depot)
        return nullptr;
    if (!_function.isKernel || !_function.frame[operand.index].isParameter)
        return "local";
    const auto converts = [](const Instruction& each) { return each.opcode == "cvta" && each.has("param"); };
    return std::any_of(_function.code.begin(), _function.code.end(), converts) ? "param" : nullptr;
}

/// Each is empty until its variable, which is declared further down, is mentioned.
void CheckWriter::startLinks()
{
    line("{}", _function.isKernel ? "mov.b64 %osg_links, 0;" : "ld.param.b64 %osg_links, [osg_callers];");
    std::map<std::size_t, int> sizes;
    for (const Instruction& instruction : _function.code) {
        for (const Operand& operand : instruction.operands)
            if (spaceExposedBy(operand) != nullptr)
                sizes[operand.index] = 0;
        if (instruction.opcode == "alloca") { // Its link takes in all memory.
            sizes[_function.frame.size()] = -1;
            _checked.noteGap("memory from alloca", instruction);
        }
    }
    for (const auto& [index, bytes] : sizes)
        line(".local .align 8 .b8 osg_link{0}[{1}]; st.local.u64 [osg_link{0}], 0; st.local.u64 [osg_link{0}+{2}], "
             "{3};\n"
             "st.local.u64 [osg_link{0}+{4}], %osg_links; mov.u64 %osg_t64, osg_link{0}; "
             "cvta.local.u64 %osg_links, %osg_t64;",
             index, sizeof(Link), offsetof(Link, bytes), bytes, offsetof(Link, next));
}

void CheckWriter::fillLinks()
{
    for (const Operand& operand : _at->operands)
        if (const char* space = spaceExposedBy(operand))
            line("mov.u64 %osg_t64, {1}; cvta.{4}.u64 %osg_t64, %osg_t64; st.local.u64 [osg_link{0}], %osg_t64; "
                 "st.local.u64 [osg_link{0}+{2}], {3};",
                 operand.index, operand.name, offsetof(Link, bytes), _function.frame[operand.index].bytes, space);
}

void CheckWriter::writeCallWithLinks(const Operand& callee)
{
    const std::string_view call = statement();
    Lexer in(call, "");
    in.skipPast(callee.name);
    line("{{ .param .b64 osg_list; st.param.b64 [osg_list], %osg_links;\n{}{} }}", call.substr(0, in.takenEnd()),
         withFirstItem(call.substr(in.takenEnd()), ",", "osg_list"));
}

} // namespace osgCuda::detail::ptx

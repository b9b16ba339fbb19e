// Keeps the list of Links, whose head is in %osg_links.
#include "ptx/CheckWriter.h"
#include "ptx/Lexer.h"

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
    const auto last = module.signatures.lower_bound(end);
    auto each = module.signatures.lower_bound(begin);
    const auto upToNext = [&](std::size_t from) {
        return text.substr(from, (each == last ? end : each->first) - from);
    };
    std::string copy(upToNext(begin));
    while (each != last) {
        const auto& [position, name] = *each++;
        if (name.empty() || module.functions.count(name) > 0)
            copy += withFirstItem(upToNext(position), "", name.empty() ? ".param .b64 _" : ".param .b64 osg_callers");
        else
            copy += upToNext(position);
    }
    return copy;
}

/// Whether an instruction with that operand takes the address of a variable on the stack.
bool CheckWriter::exposes(const Operand& operand) const
{
    return operand.kind == Operand::Frame && &operand != _depot &&
           !(_function.isKernel && _function.frame[operand.index].isParameter);
}

/// Each is empty until its variable, which is declared further down, is mentioned.
void CheckWriter::startLinks()
{
    line("{}", _function.isKernel ? "mov.b64 %osg_links, 0;" : "ld.param.b64 %osg_links, [osg_callers];");
    std::map<std::size_t, int> sizes;
    for (const Instruction& instruction : _function.code) {
        for (const Operand& operand : instruction.operands)
            if (exposes(operand))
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
        if (exposes(operand))
            line("mov.u64 %osg_t64, {1}; cvta.local.u64 %osg_t64, %osg_t64; st.local.u64 [osg_link{0}], %osg_t64; "
                 "st.local.u64 [osg_link{0}+{2}], {3};",
                 operand.index, operand.name, offsetof(Link, bytes), _function.frame[operand.index].bytes);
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

#include "ptx/Checks.h"

#include "ptx/CheckWriter.h"
#include "ptx/Parser.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::string_view findHead = ".func (.param .b32 osg_row) osgcuda_find(.param .b64 osg_list, .param .b64 "
                                      "osg_address, .param .b32 osg_bytes, .param .b32 osg_kind)";

/// Gives the offset in the table of the row that holds an access or is that handle; 1 for other memory that the kernel
/// may reach; else 0. It comes last in the module, where all variables are known.
std::string findFunction(const Module& module, std::size_t firstRow)
{
    using Row = Table::Row;
    std::string others;
    for (const auto& [name, variable] : module.variables)
        others += fmt::format(
            "mov.u64 %t, {}; cvta.{}.u64 %t, %t; sub.u64 %o, %a, %t; add.u64 %t, %o, %n; max.u64 %t, %t, %o; "
            "setp.le.or.u64 %p, %t, {}, %p;\n",
            name, variable.isConstant ? "const" : "global", variable.bytes);
    std::string code =
        fmt::format(R"(
.reg .pred %p, %q; .reg .b32 %r, %k, %w; .reg .b64 %a, %n, %o, %t, %e;
ld.param.b64 %a, [osg_address]; ld.param.b32 %r, [osg_bytes]; cvt.u64.u32 %n, %r; ld.param.b32 %w, [osg_kind];
setp.gt.u32 %p, %w, {buffer}; @%p bra $osg_rows; ld.param.b64 %e, [osg_list]; mov.b32 %r, 1;
$osg_link: setp.eq.u64 %p, %e, 0; @%p bra $osg_rows; ld.u64 %t, [%e]; sub.u64 %o, %a, %t; add.u64 %t, %o, %n; max.u64 %o, %t, %o;
ld.u64 %t, [%e+{linkBytes}]; setp.le.u64 %p, %o, %t; @%p bra $osg_found; ld.u64 %e, [%e+{next}]; bra $osg_link;
$osg_rows: mov.b32 %r, {first}; mov.u64 %e, {table}; add.u64 %e, %e, {first};
$osg_next: ld.const.u32 %k, [%e+{kinds}]; setp.eq.u32 %p, %k, 0; @%p bra $osg_others;
and.b32 %k, %k, %w; setp.ne.u32 %p, %k, 0; ld.const.u64 %t, [%e]; sub.u64 %o, %a, %t; add.u64 %t, %o, %n; max.u64 %o, %t, %o;
ld.const.u64 %t, [%e+{bytes}]; setp.le.and.u64 %p, %o, %t, %p; @%p bra $osg_found;
add.u32 %r, %r, {stride}; add.u64 %e, %e, {stride}; bra $osg_next;
$osg_others: mov.b32 %r, 0; setp.ne.u32 %p, %w, {buffer}; @%p bra $osg_found;
isspacep.shared %q, %a; cvta.to.shared.u64 %o, %a; ld.const.u64 %t, [{table}+{shared}];
setp.lt.and.u64 %p, %o, %t, %q;
{others}selp.b32 %r, 1, 0, %p;
$osg_found: st.param.b32 [osg_row], %r; ret;
)",
                    fmt::arg("first", offsetOfRow(firstRow)), fmt::arg("table", Table::name),
                    fmt::arg("kinds", offsetof(Row, kinds)), fmt::arg("bytes", offsetof(Row, bytes)),
                    fmt::arg("stride", sizeof(Row)), fmt::arg("buffer", unsigned{Row::Buffer}),
                    fmt::arg("shared", offsetof(Table::Header, sharedEnd)), fmt::arg("others", others),
                    fmt::arg("linkBytes", offsetof(Link, bytes)), fmt::arg("next", offsetof(Link, next)));
    return fmt::format("\n{}\n{{{}}}\n", findHead, code);
}

} // namespace

void CheckedPtx::noteGap(const std::string& what, const Instruction& where)
{
    const Origin origin = module.originOf(where.location);
    if (gap.empty())
        gap = fmt::format("{}, at {}:{}", what, origin.file, origin.line);
}

CheckedPtx addChecks(std::string_view text, const std::string& name, bool forCpu)
{
    text = text.substr(0, text.find('\0'));
    CheckedPtx checked;
    checked.isForCpu = forCpu;
    checked.module = parse(text, name);
    std::map<std::size_t, const std::pair<const std::string, Function>*> inOrder;
    for (const auto& entry : checked.module.functions)
        inOrder[entry.second.begin] = &entry;

    std::string body;
    std::size_t copied = checked.module.headerEnd;
    std::size_t rows = 0;
    bool searches = false;
    for (const auto& [begin, entry] : inOrder) {
        if (begin < copied)
            refuse({name, 0}, "this PTX is not understood: a function comes before its header");
        CheckWriter writer(checked, text, entry->second);
        body += withLinkParameters(checked.module, text, copied, begin) + writer.write();
        copied = entry->second.end;
        checked.words[entry->first] = writer.words();
        rows = std::max(rows, writer.words().size());
        searches = searches || writer.searches();
    }
    body += withLinkParameters(checked.module, text, copied, text.size());
    if (searches) {
        checked.firstResourceRow = rows;
        body = fmt::format("{};{}{}", findHead, body, findFunction(checked.module, rows));
        rows += Table::mostResources + 1;
    }
    checked.text = fmt::format("{}\n.visible .const .align 8 .b8 {}[{}];\n{}", text.substr(0, checked.module.headerEnd),
                               Table::name, offsetOfRow(rows), body);
    checked.module.functions.clear();
    return checked;
}

} // namespace osgCuda::detail::ptx

// The checks of loads, stores, atomics, textures and surfaces. An address goes to %osg_a32 or %osg_a64, its offset from
// a root to %osg_o32 or %osg_o64, and the verdict to %osg_ok.
#include "ptx/CheckWriter.h"
#include "ptx/ImageKinds.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

using Row = Table::Row;

/// Nothing for a generic address.
std::optional<Root::Kind> spaceOf(const Instruction& instruction)
{
    if (const std::optional<unsigned> window = windowOf(instruction))
        return *window == SharedRegion ? Root::Shared : *window == LocalRegion ? Root::Local : Root::Parameter;
    if (instruction.has("const"))
        return Root::Constant;
    return instruction.has("global") ? std::optional(Root::Global) : std::nullopt;
}

/// Leaves the address of a variable, as that instruction means it, in %osg_t32 or %osg_t64.
std::string addressOfVariable(const Instruction& instruction, const Root& root, unsigned bits)
{
    constexpr std::array spaces{"", "shared", "local", "global", "const", "param"};
    std::string code = fmt::format("mov.u64 %osg_t64, {};", root.name);
    if (!spaceOf(instruction))
        code += fmt::format(" cvta.{}.u64 %osg_t64, %osg_t64;", spaces.at(root.kind));
    return code + (bits == 32 ? " cvt.u32.u64 %osg_t32, %osg_t64;" : "");
}

std::string fieldOfRow(std::size_t row, std::size_t field)
{
    return fmt::format("[{}+{}]", Table::name, offsetOfRow(row) + field);
}

std::string textOf(const Operand& leaf)
{
    return leaf.name.empty() ? std::to_string(static_cast<std::int64_t>(leaf.bits)) : leaf.name;
}

} // namespace

/// As many as its access uses.
unsigned CheckWriter::addressBits(const Instruction& instruction) const
{
    return spaceOf(instruction) == Root::Shared || isInDepot(instruction) ? 32 : 64;
}

/// Those that lie in the instruction's state space.
std::vector<unsigned> CheckWriter::rootsOf(const Instruction& instruction, const Operand& address) const
{
    constexpr std::size_t mostInLine = 4;
    const std::optional<Root::Kind> space = spaceOf(instruction);
    std::vector<unsigned> roots;
    for (const unsigned index : _roots.of(address.items[0])) {
        const Root::Kind kind = _checked.roots[index].kind;
        if (kind == Root::Parameter && space != kind) // Its copy for a generic address lies elsewhere.
            return {};
        if (!space || *space == (kind == Root::Argument ? Root::Global : kind))
            roots.push_back(index);
    }
    return roots.size() <= mostInLine ? roots : std::vector<unsigned>{};
}

void CheckWriter::loadAddress(const Instruction& instruction, Bits offset)
{
    const unsigned bits = addressBits(instruction);
    const Operand& base = instruction.address()->items[0];
    const std::vector<unsigned> roots = _roots.of(base);
    if (base.kind == Operand::Register) {
        line("cvt.u{0}.u{1} %osg_t{0}, {2};", bits, _function.registers[base.index].bits, base.name);
    } else if (roots.empty()) {
        line("mov.u{0} %osg_t{0}, {1};", bits, textOf(base));
    } else {
        line("{}", addressOfVariable(instruction, _checked.roots[roots[0]], bits));
    }
    if (base.kind == Operand::Number && !base.name.empty())
        offset += base.bits - baseOf(VariableRegion) - _checked.module.variables.at(base.name).offset;
    line("add.s{0} %osg_a{0}, %osg_t{0}, {1};", bits, static_cast<std::int64_t>(offset));
}

/// Sets %osg_q, and adds it to the verdict. `extent` bytes are to be inside, in pieces of `bytes`.
void CheckWriter::checkRoot(const Instruction& instruction, const Root& root, std::size_t extent, std::size_t bytes)
{
    const unsigned bits = addressBits(instruction);
    if (root.kind == Root::Argument)
        line("ld.const.u64 %osg_t64, {};", fieldOfRow(root.row, offsetof(Row, start)));
    else if (isInDepot(instruction))
        line("mov.b32 %osg_t32, 0;");
    else
        line("{}", addressOfVariable(instruction, root, bits));
    line("sub.u{0} %osg_o{0}, %osg_a{0}, %osg_t{0};", bits);

    if (root.kind != Root::Argument && (root.kind != Root::Shared || root.bytes > 0)) {
        line("setp.lt.u{0} %osg_q, %osg_o{0}, {1};", bits, root.bytes + 1 - std::min(extent, root.bytes + 1));
    } else {
        // These start at a multiple of any access.
        line("ld.const.u{0} %osg_t{0}, {1}; and.b{0} %osg_t{0}, %osg_t{0}, -{2};", bits,
             root.kind == Root::Argument
                 ? fieldOfRow(root.row, offsetof(Row, bytes))
                 : fmt::format("[{}+{}]", Table::name, offsetof(Table::Header, dynamicSharedBytes)),
             bytes);
        if (extent > bytes)
            line("max.u{0} %osg_t{0}, %osg_t{0}, {1}; sub.u{0} %osg_t{0}, %osg_t{0}, {1};", bits, extent - bytes);
        line("setp.lt.u{0} %osg_q, %osg_o{0}, %osg_t{0};", bits);
    }
    line("or.pred %osg_ok, %osg_ok, %osg_q;");
}

void CheckWriter::checkAlignment(const Instruction& instruction, std::size_t bytes)
{
    if (bytes > 1 && !_roots.isAligned(*instruction.address(), bytes))
        line("cvt.u32.u{0} %osg_t32, %osg_a{0}; and.b32 %osg_t32, %osg_t32, {1}; setp.eq.and.u32 %osg_ok, %osg_t32, 0, "
             "%osg_ok;",
             addressBits(instruction), bytes - 1);
}

/// Among the pass's resources of those kinds; with none, in local memory alone. Leaves a row's address in %osg_found.
void CheckWriter::search(std::size_t bytes, unsigned kinds)
{
    _searches = true;
    line(R"({{ .param .b64 osg_list; .param .b64 osg_address; .param .b32 osg_bytes; .param .b32 osg_kind;
.param .b32 osg_row; st.param.b64 [osg_list], %osg_links;
st.param.b64 [osg_address], %osg_a64; st.param.b32 [osg_bytes], {}; st.param.b32 [osg_kind], {};
call (osg_row), osgcuda_find, (osg_list, osg_address, osg_bytes, osg_kind); ld.param.b32 %osg_row, [osg_row]; }}
setp.ne.u32 %osg_ok, %osg_row, 0; and.b32 %osg_row, %osg_row, -2;
mov.u64 %osg_found, {}; cvt.u64.u32 %osg_t64, %osg_row; add.u64 %osg_found, %osg_found, %osg_t64;)",
         bytes, kinds, Table::name);
}

void CheckWriter::writeAccess()
{
    static const std::set<std::string> covered{"ld", "ldu", "st", "atom", "red"};
    const std::size_t bytes = _at->bytesMoved();
    const bool plainSpace = std::none_of(_at->modifiers.begin(), _at->modifiers.end(), [](const std::string& word) {
        return word == "shared::cluster" || word == "async" || word.rfind("param::", 0) == 0;
    });
    if (covered.count(_at->opcode) == 0 || bytes == 0 || (bytes & (bytes - 1)) != 0 || !plainSpace) {
        if (!_at->has("param::entry") && !_at->has("param::func") && _at->opcode != "txq" && _at->opcode != "suq")
            noteGap(fmt::format("the instruction '{:.80}'", _at->name()));
        return line("{}", statement());
    }
    const bool writes = _at->opcode != "ld" && _at->opcode != "ldu";
    const unsigned bits = addressBits(*_at);
    const std::vector<unsigned> roots = rootsOf(*_at, *_at->address());
    const auto reportWrite = [&](const char* predicate, const std::string& kinds, const std::string& resource) {
        line("ld.const.u32 %osg_t32, {}; and.b32 %osg_t32, %osg_t32, {}; setp.ne.and.u32 %osg_p, %osg_t32, 0, {};\n"
             "@%osg_p mov.b32 %osg_written, {}; @%osg_p ld.const.u32 %osg_writtenAt, {};",
             kinds, unsigned{Row::ReportsWrites}, predicate, number({Site::ReportedWrite}), resource);
    };

    loadAddress(*_at, _at->address()->bits);
    line("mov.pred %osg_ok, {0:d}; mov.b{1} %osg_o{1}, %osg_a{1};", roots.empty(), bits);
    for (const unsigned index : roots) {
        const Root& root = _checked.roots[index];
        checkRoot(*_at, root, bytes, bytes);
        if (writes && root.kind == Root::Argument)
            reportWrite("%osg_q", fieldOfRow(root.row, offsetof(Row, kinds)),
                        fieldOfRow(root.row, offsetof(Row, resource)));
    }
    if (roots.empty() && spaceOf(*_at).value_or(Root::Global) == Root::Global) {
        search(bytes, Row::Buffer);
        line("setp.ne.u32 %osg_q, %osg_row, 0;");
        if (writes)
            reportWrite("%osg_q", fmt::format("[%osg_found+{}]", offsetof(Row, kinds)),
                        fmt::format("[%osg_found+{}]", offsetof(Row, resource)));
    } else if (roots.empty() && spaceOf(*_at) == Root::Shared) {
        line("ld.const.u32 %osg_t32, [{}+{}]; setp.lt.u32 %osg_ok, %osg_a32, %osg_t32;", Table::name,
             offsetof(Table::Header, sharedEnd));
    } else if (roots.empty() && isInDepot(*_at)) {
        checkRoot(*_at, {Root::Local, _depot->name, _function.frame[_depot->index].bytes}, bytes, bytes);
        line("mov.pred %osg_ok, %osg_q;");
    } else if (roots.empty() && spaceOf(*_at) == Root::Local) {
        line("cvta.local.u64 %osg_a64, %osg_a64;");
        search(bytes, 0);
    }
    checkAlignment(*_at, bytes);

    const std::string access = accessStatement();
    const char* event = writes ? "fault" : "stray";
    line("@!%osg_ok mov.b32 %osg_{0}, {1}; @!%osg_ok cvt.u32.u{2} %osg_{0}At, %osg_o{2};\n@%osg_ok {3}", event,
         number({writes ? Site::StrayWrite : Site::StrayRead, spaceOf(*_at) == Root::Local ? "local memory" : "", roots,
                 bytes}),
         bits, access);
    if (_at->hasResult())
        zeroResults();
}

std::string CheckWriter::accessStatement()
{
    std::string text(statement());
    if (!isInDepot(*_at))
        return text;
    line("mov.u64 %osg_t64, {}; cvt.u64.u32 %osg_u64, %osg_a32; add.u64 %osg_t64, %osg_t64, %osg_u64;", _depot->name);
    return text.replace(text.find('['), text.find(']') - text.find('['), "[%osg_t64");
}

void CheckWriter::zeroResults()
{
    forEachLeaf(_at->operands[0], [&](const Operand& leaf) {
        const unsigned bits = leaf.kind == Operand::Register ? _function.registers[leaf.index].bits : 0;
        if (bits >= 8)
            line("@!%osg_ok {} {}, 0;", bits == 8 ? "cvt.u8.u32" : fmt::format("mov.b{}", bits), leaf.name);
    });
}

void CheckWriter::writeImageAccess()
{
    const Operand& address = *_at->address();
    const Operand& handle = address.items[0];
    if (handle.kind != Operand::Register || address.items.size() != 2) {
        noteGap("a texture or surface that is no object");
        return line("{}", statement());
    }
    const bool isSurface = _at->opcode == "suld" || _at->opcode == "sust";
    const unsigned kind = isSurface ? Row::Surface : Row::Texture;
    const std::vector<unsigned> roots = _roots.of(handle);
    const bool followed = roots.size() == 1 && _checked.roots[roots[0]].kind == Root::Argument;
    const auto field = [&](std::size_t offset) {
        return followed ? fieldOfRow(_checked.roots[roots[0]].row, offset) : fmt::format("[%osg_found+{}]", offset);
    };
    if (!followed) {
        line("mov.b64 %osg_a64, {};", handle.name);
        search(0, kind);
    } else {
        line("ld.const.u32 %osg_t32, {}; and.b32 %osg_t32, %osg_t32, {}; setp.ne.u32 %osg_ok, %osg_t32, 0;",
             field(offsetof(Row, kinds)), kind);
    }
    line("@!%osg_ok mov.b32 %osg_fault, {};",
         number(followed ? Site::wrongObject(isSurface) : Site::unknownObject(isSurface)));
    unsigned fitting = 0;
    for (const ImageKind each : {ImageKind::Flat, ImageKind::Volume, ImageKind::Array, ImageKind::Cube})
        fitting |= fitsKind(*_at, each) ? 1U << (Row::ImageKindShift + static_cast<unsigned>(each)) : 0;
    line("ld.const.u32 %osg_t32, {}; and.b32 %osg_t32, %osg_t32, {}; setp.eq.and.u32 %osg_p, %osg_t32, 0, %osg_ok;\n"
         "@%osg_p mov.b32 %osg_fault, {}; setp.ne.and.u32 %osg_ok, %osg_t32, 0, %osg_ok;",
         field(offsetof(Row, kinds)), fitting, number(Site::wrongKind()));
    std::vector<Operand> place = address.items[1].elements();
    if (_at->has("a2d") && place.size() > 2) // The layer comes first.
        std::rotate(place.begin(), place.begin() + 1, place.begin() + 3);
    if (!isSurface || place.empty() || !_at->has("b"))
        return line("@%osg_ok {}", statement());

    const std::size_t bytes = _at->bytesMoved();
    line("mov.b32 %osg_a32, {}; and.b32 %osg_t32, %osg_a32, {}; setp.ne.and.u32 %osg_p, %osg_t32, 0, %osg_ok;\n"
         "@%osg_p mov.b32 %osg_fault, {}; setp.eq.and.u32 %osg_ok, %osg_t32, 0, %osg_ok;",
         textOf(place[0]), bytes - 1, number(Site::misalignedInSurface(bytes)));
    std::string text(statement());
    if (const std::size_t mode = text.find(".trap"); mode != std::string::npos) {
        text.replace(mode, 5, ".zero");
        line(R"(ld.const.u32 %osg_t32, {}; and.b32 %osg_t32, %osg_t32, -{}; setp.ge.u32 %osg_p, %osg_a32, %osg_t32;
ld.const.u32 %osg_t32, {}; setp.le.or.u32 %osg_p, %osg_t32, {}, %osg_p;{} and.pred %osg_p, %osg_p, %osg_ok;
@%osg_p mov.b32 %osg_fault, {}; @%osg_p ld.const.u32 %osg_faultAt, {};)",
             field(offsetof(Row, pitch)), bytes, field(offsetof(Row, height)),
             place.size() > 1 ? textOf(place[1]) : "0",
             place.size() > 2 ? fmt::format("ld.const.u32 %osg_t32, {}; shr.u32 %osg_t32, %osg_t32, {}; setp.le.or.u32 "
                                            "%osg_p, %osg_t32, {}, %osg_p;",
                                            field(offsetof(Row, kinds)), unsigned{Row::DepthShift}, textOf(place[2]))
                              : "",
             number({Site::OutsideImage}), field(offsetof(Row, resource)));
    }
    line("@%osg_ok {}", text);
    if (_at->hasResult())
        zeroResults();
}

} // namespace osgCuda::detail::ptx

#include "ptx/Access.h"

namespace osgCuda::detail::ptx {
namespace {

constexpr const char* narrowTypes = "GL_NV_gpu_shader5";

/// Nothing for a buffer, whose size is a uniform.
std::optional<std::size_t> fixedSizeOf(const Writer& out, unsigned region)
{
    switch (region) {
    case SharedRegion: return out.graph.sharedBytes;
    case LocalRegion: return out.graph.localBytes;
    case ParameterRegion: return out.specialization.arguments.size();
    case VariableRegion: return out.module.variableBytes;
    default: return std::nullopt;
    }
}

std::size_t bytesOfVector(Writer& out, const Operand& values)
{
    out.allow({"global", "shared",  "shared::cta", "local", "param", "const", "v2", "v4",
               "nc",     "ca",      "cg",          "cs",    "lu",    "cv",    "wb", "wt",
               "weak",   "relaxed", "volatile",    "cta",   "gpu",   "sys"});
    out.synchronizes = out.synchronizes || out.at->has("volatile");

    return values.elements().size() * out.at->type().bits / 8;
}

/// The macros getNxB and setNxB move B bytes of region N, whose elements are as wide as its narrowest access.
std::string accessorsOf(const Writer& out, unsigned region, unsigned unit, unsigned width)
{
    const std::size_t firstArgumentRow = FirstResourceRow + out.specialization.resources.size();
    std::vector<std::string> elements;
    std::string stores;
    for (unsigned part = 0; part < width / unit; ++part) {
        const std::string index = fmt::format("((i) * {}u + {}u)", width / unit, part);
        elements.push_back(region == ParameterRegion
                               ? fmt::format("U[{0}u + {1} / 4u][{1} % 4u]", firstArgumentRow, index)
                               : fmt::format("m{}[{}]", region, index));
        stores +=
            fmt::format(" {} = v.{};", elements.back(), std::string_view("xyzw").substr(part * unit / 4, unit / 4));
    }
    elements.resize(elements.size() + 4 - width / 4, "0u");
    return fmt::format("#define get{0}x{1}(i) uvec4({2})\n#define set{0}x{1}(i){3}\n", region, width,
                       fmt::join(elements, ", "), stores);
}

std::string declareBuffer(Writer& out, unsigned region, const Writer::Usage& usage, const char* element)
{
    const std::size_t binding = out.shader.buffers.size();
    out.shader.buffers.push_back(region);
    const std::string start =
        fmt::format("layout(std430, binding = {}) {}{}buffer", binding, usage.views.empty() ? "restrict " : "",
                    !usage.writes                     ? "readonly "
                    : usage.reads && out.synchronizes ? "coherent "
                                                      : "");
    std::string code = fmt::format("{0} B{1} {{ {2} m{1}[]; }};\n", start, region, element);
    for (const std::string& view : usage.views)
        code += fmt::format("{0} B{1}{2} {{ {2} m{1}{2}[]; }};\n", start, region, view);
    return code;
}

} // namespace

std::string sizeOf(const Writer& out, unsigned region)
{
    if (const std::optional<std::size_t> size = fixedSizeOf(out, region))
        return fmt::format("{}u", *size);
    const Resource* resource = out.resourceOf(region);
    return resource != nullptr && resource->kind == Resource::Buffer
               ? fmt::format("U[{}].x", FirstResourceRow + region - FirstResource)
               : "";
}

bool isSurelyInside(const Writer& out, const Operand& address, std::size_t bytes, unsigned region, bool inWindow)
{
    const std::optional<std::size_t> size = fixedSizeOf(out, region);
    return size && out.ranges.isInside(address, bytes, inWindow ? 0 : baseOf(region), *size);
}

Access::Access(Writer& out, const Operand& address, std::size_t bytes, bool writes)
    : _out(out), _address(address), _bytes(bytes), _writes(writes), _inWindow(windowOf(*out.at).has_value())
{
    if (address.kind != Operand::Address || bytes == 0 || bytes > 16 || (bytes & (bytes - 1)) != 0)
        out.decline();
    const std::optional<std::vector<unsigned>> regions = out.origins.regionsOf(*out.at, address);
    if (!regions)
        decline(out.module, out.at->location, "a pointer that is read from memory");
    for (const unsigned region : *regions) {
        const Resource* resource = out.resourceOf(region);
        if (resource != nullptr ? resource->kind != Resource::Buffer
                                : fixedSizeOf(out, region).value_or(0) < bytes || (writes && region == ParameterRegion))
            continue;
        _regions.push_back(region);
        Writer::Usage& usage = out.usage[region];
        usage.widths.insert(std::max(static_cast<unsigned>(bytes), 4U));
        (writes ? usage.writes : usage.reads) = true;
    }
    const Type type = _inWindow ? u32 : u64;
    out.line("{{ {} a = {} + {};", glslType(type), out.read(address.items[0], type),
             out.read(Operand::number(address.bits), type));
}

std::string Access::index() const
{
    const auto checked = _out.checkedIndices.find(_out.at);
    return checked != _out.checkedIndices.end() ? checked->second : fmt::format("uint(a) / {}u", _bytes);
}

std::string Access::conditionFor(unsigned region) const
{
    if (_out.checkedIndices.count(_out.at) > 0 ||
        (_regions.size() == 1 && isSurelyInside(_out, _address, _bytes, region, _inWindow)))
        return "";
    std::string inside = fmt::format("uint(a) < ({} & ~{}u)", sizeOf(_out, region), _bytes - 1);
    if (!_out.ranges.isAligned(_address, _bytes))
        inside += fmt::format(" && uint(a) % {}u == 0u", _bytes);
    return _inWindow || (_regions.size() == 1 && _out.specialization.wrapsAround)
               ? inside
               : fmt::format("uint(a >> 32) == {:#x}u && {}", highWordOf(region), inside);
}

void Access::forEachRegion(const std::function<void(unsigned)>& write)
{
    _out.line("uint i = {};", index());
    for (const unsigned region : _regions) {
        const std::string condition = conditionFor(region);
        if (!condition.empty())
            _out.line("if ({}) {{", condition);
        if (const Resource* resource = _out.resourceOf(region);
            _writes && resource != nullptr && resource->reportsWrites)
            _out.line("written = {}u;", _out.number({Site::ReportedWrite, {}, {region}}));
        write(region);
        if (condition.empty())
            return;
        _out.line("}} else");
    }
    _out.line("{{ {0} = {1}u; {0}At = uint(a); }}", _writes ? "fault" : "stray",
              _out.number({_writes ? Site::StrayWrite : Site::StrayRead, {}, _regions, _bytes}));
}

void Access::load()
{
    // With no branch, loads can overlap.
    if (const std::string condition = _regions.size() == 1 ? conditionFor(_regions[0]) : "";
        !condition.empty() && _bytes >= 4) {
        _out.line("bool inside = {}; uint mask = -uint(inside), i = {} & mask; uvec4 v = get{}x{}(i) & mask;",
                  condition, index(), _regions[0], _bytes);
        return _out.line("if (!inside) {{ stray = {}u; strayAt = uint(a); }}",
                         _out.number({Site::StrayRead, {}, _regions, _bytes}));
    }
    _out.line("uvec4 v = uvec4(0);");
    forEachRegion([&](unsigned region) {
        if (_bytes >= 4)
            _out.line("v = get{}x{}(i);", region, _bytes);
        else
            _out.line("v = get{0}x4(i / {1}u) >> i % {1}u * {2}u;", region, 4 / _bytes, 8 * _bytes);
    });
}

void Access::store()
{
    forEachRegion([&](unsigned region) {
        if (_bytes >= 4)
            return _out.line("set{}x{}(i)", region, _bytes);
        if (region >= VariableRegion && _out.target.has(narrowTypes)) {
            const char* type = _bytes == 1 ? "uint8_t" : "uint16_t";
            _out.usage[region].views.insert(type);
            _out.extensions.insert(narrowTypes);
            return _out.line("m{0}{1}[i] = {1}(v.x);", region, type);
        }
        const std::string word = fmt::format("m{}[i / {}u]", region, 4 / _bytes);
        _out.line("uint shift = i % {}u * {}u, others = ~({:#x}u << shift);", 4 / _bytes, 8 * _bytes,
                  (1U << (8 * _bytes)) - 1);
        if (region == LocalRegion)
            _out.line("{0} = {0} & others | v.x << shift;", word);
        else // Other threads may be writing the word's other bytes.
            _out.line("atomicAnd({0}, others | v.x << shift); atomicOr({0}, v.x << shift);", word);
    });
}

void writeLoad(Writer& out)
{
    out.synchronizes = out.synchronizes || out.at->has("relaxed") || out.at->has("cv");
    Access(out, out.operand(1), bytesOfVector(out, out.operand(0)), false).load();
    out.unpack(out.operand(0), out.at->type(), "v");
    out.line("}}");
}

void writeStore(Writer& out)
{
    // Regions have other numbers in the next pass.
    if (out.operand(0).kind == Operand::Address && out.at->type().bits == 64 &&
        out.origins.regionsOf(*out.at, out.operand(0)) == std::vector<unsigned>{VariableRegion})
        for (const Operand& value : out.operand(1).elements())
            if (const auto regions = out.origins.regionsOf(*out.at, Operand::address(value));
                regions && !regions->empty() && regions->back() >= FirstResource)
                decline(out.module, out.at->location, "a pointer that is kept in a variable");
    Access access(out, out.operand(0), bytesOfVector(out, out.operand(1)), true);
    out.line("uvec4 v = {};", out.pack(out.operand(1), out.at->type().bits));
    access.store();
    out.line("}}");
}

std::string declareMemory(Writer& out)
{
    std::string code;
    for (const auto& [region, usage] : out.usage) {
        const Resource* resource = out.resourceOf(region);
        if (resource != nullptr && resource->kind != Resource::Buffer)
            continue;
        const unsigned unit = region == ParameterRegion ? 4 : *usage.widths.begin();
        const char* element = unit == 16 ? "uvec4" : unit == 8 ? "uvec2" : "uint";
        if (region == SharedRegion || region == LocalRegion)
            code += fmt::format("{}{} m{}[{}];\n", region == SharedRegion ? "shared " : "", element, region,
                                alignUp(fixedSizeOf(out, region).value_or(0), unit) / unit);
        else if (region != ParameterRegion)
            code += declareBuffer(out, region, usage, element);
        for (const unsigned width : usage.widths)
            code += accessorsOf(out, region, unit, width);
    }
    return code;
}

} // namespace osgCuda::detail::ptx

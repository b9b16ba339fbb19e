// tex, suld and sust. Texels are fetched one by one and wrapped and filtered here, so that every GL gives CUDA's
// values.
#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {
namespace {

std::string sizeOfImage(unsigned region)
{
    return fmt::format("ivec2(U[{}].xy)", FirstResourceRow + region - FirstResource);
}

bool givesFloats(const Resource& texture)
{
    return isFloat(texture.format.element) || texture.normalizedRead;
}

/// Calls `write` for each image of that kind that the handle may be, to write the code for it.
template <class Write> void forEachImage(Writer& out, const Operand& address, Resource::Kind kind, const Write& write)
{
    const std::optional<std::vector<unsigned>> regions = out.origins.regionsOf(*out.at, address);
    if (!regions)
        decline(out.module, out.at->location, "a texture or surface object that is read from memory");
    for (const unsigned region : *regions) {
        const Resource* image = out.resourceOf(region);
        if (image == nullptr || image->kind != kind)
            continue;
        if (address.items[0].kind == Operand::Number)
            return write(region, *image);
        out.line("if ({} == {:#x}ul) {{", out.read(address.items[0], u64), baseOf(region));
        write(region, *image);
        out.line("}} else");
    }
    out.line("fault = {}u;", out.number(Site::wrongObject(kind == Resource::Surface)));
}

const std::vector<Operand>& coordinatesOf(const Writer& out, const Operand& address)
{
    if (address.kind != Operand::Address || address.items.size() != 2 || address.items[1].items.size() != 2 ||
        !out.at->has("2d"))
        out.decline();
    return address.items[1].items;
}

/// Signed normalized formats are stored as integers.
const char* samplerPrefix(Element element)
{
    return isSigned(element) ? "i" : isInteger(element) ? "u" : "";
}

/// From what the sampler gives as t, to the bits of what the kernel gets.
std::string texelOf(const Writer& out, const Resource& texture)
{
    const Element element = texture.format.element;
    const bool sampledAsFloat = *samplerPrefix(element) == '\0';
    if (isFloat(element) || (sampledAsFloat && texture.normalizedRead && out.target.isNvidia))
        return "floatBitsToUint(t)";
    const int most = (elementBytes(element) == 1 ? 0xff : 0xffff) >> (isSigned(element) ? 1 : 0);
    const std::string whole = sampledAsFloat ? fmt::format("roundEven(t * {}.0)", most) : "t";
    return texture.normalizedRead ? fmt::format("floatBitsToUint(fractions(vec4({}), {}.0))", whole, most)
                                  : fmt::format("uvec4({})", whole);
}

/// texelN() takes whole coordinates, and sampleN() the kernel's.
std::string declareTexture(Writer& out, unsigned region, const Resource& texture)
{
    constexpr std::array wraps{"clamp(p, ivec2(0), size - 1)", "repeated(p, size)",
                               "min(repeated(p, 2 * size), 2 * size - 1 - repeated(p, 2 * size))",
                               "clamp(p, ivec2(0), size - 1)"};
    std::string code = fmt::format(
        "layout(binding = {0}) uniform {1}sampler2D t{2};\n"
        "uvec4 texel{2}(ivec2 p) {{ ivec2 size = {3}, q = {4}; {1}vec4 t = texelFetch(t{2}, q, 0); return {5}{6}; }}\n",
        out.shader.textures.size(), samplerPrefix(texture.format.element), region, sizeOfImage(region),
        wraps.at(texture.wrap), texture.wrap == Resource::Border ? "p != q ? uvec4(0) : " : "", texelOf(out, texture));
    out.shader.textures.push_back(region);

    code += fmt::format("uvec4 sample{}(vec2 c) {{ precise vec2 p = inPixels(c, vec2({}));\n", region,
                        texture.normalizedCoordinates ? sizeOfImage(region) : "1");
    if (!texture.linearFilter)
        return code + fmt::format("return texel{}(ivec2(floor(p))); }}\n", region);
    // As CUDA's texture unit does, it keeps 8 bits of each weight.
    return code + fmt::format("ivec2 w = ivec2(floor(fract(p) * 256.0 - 127.5)), q = ivec2(floor(p)) + (w >> 8);\n"
                              "return blended(texel{0}(q), texel{0}(q + ivec2(1, 0)), texel{0}(q + ivec2(0, 1)), "
                              "texel{0}(q + 1), vec2(w & 255) / 256.0); }}\n",
                              region);
}

/// Moves `bytes` between `v` and the image at `p`, which counts bytes and is aligned and inside.
void moveSurfaceBytes(Writer& out, unsigned region, int pixel, int bytes, bool writes)
{
    const std::string position = fmt::format("ivec2(p.x >> {}, p.y)", __builtin_ctz(static_cast<unsigned>(pixel)));
    if (bytes < pixel && !writes)
        return out.line("uvec4 t = imageLoad(s{}, {}); int word = (p.x & {}) >> 2;\n"
                        "v.xy = uvec2(t[word] >> (p.x & {}) * 8, t[word | 1]);",
                        region, position, pixel - 1, std::min(pixel, 4) - 1);
    if (bytes < pixel)
        return out.line("int shift = (p.x & 3) * 8; imageAtomicAnd(s{0}, {1}, ~({2:#x}u << shift) | v.x << shift);\n"
                        "imageAtomicOr(s{0}, {1}, v.x << shift);",
                        region, position, (1U << (8 * bytes)) - 1);
    for (int i = 0; i < bytes / pixel; ++i) {
        const std::string at = fmt::format("s{}, {} + ivec2({}, 0)", region, position, i);
        const auto count = static_cast<std::size_t>(pixel + 3) / 4;
        const std::string_view words = std::string_view("xyzw").substr(static_cast<std::size_t>(i * pixel / 4), count);
        const int shift = i * pixel % 4 * 8;
        if (!writes)
            out.line("v.{} |= imageLoad({}).{} << {};", words, at, std::string_view("xyzw", count), shift);
        else if (pixel < 4)
            out.line("imageStore({}, uvec4(bitfieldExtract(v.{}, {}, {})));", at, words, shift, 8 * pixel);
        else
            out.line("imageStore({}, v.{:x<4});", at, words);
    }
}

void accessSurface(Writer& out, unsigned region, const Resource& surface, int bytes, bool writes)
{
    const int pixel = pixelBytes(surface.format);
    if (writes && bytes < pixel && pixel != 4) {
        // An image that is chosen at run time brings the code for every format, of which the wrong ones never run.
        const std::string what = fmt::format("a write of {} bytes into a pixel of {}", bytes, pixel);
        if (out.operand(0).items[0].kind == Operand::Number)
            decline(out.module, out.at->location, "{}", what);
        return out.line("fault = {}u;", out.site("the gl backend cannot run " + what));
    }
    Writer::Usage& usage = out.usage[region];
    (writes ? usage.writes : usage.reads) = true;
    usage.reads = usage.reads || bytes < pixel;

    out.line("ivec2 last = {} * ivec2({}, 1) - ivec2({}, 1);", sizeOfImage(region), pixel, bytes);
    out.line("if ((p.x & {}) != 0) fault = {}u;", bytes - 1,
             out.number(Site::misalignedInSurface(static_cast<std::size_t>(bytes))));
    out.line("else {{");
    if (out.at->has("clamp"))
        out.line("p = max(min(p, last & ivec2(-{}, -1)), 0);", bytes);
    out.line("if (last.x >= 0 && all(lessThanEqual(uvec2(p), uvec2(last)))) {{");
    moveSurfaceBytes(out, region, pixel, bytes, writes);
    if (out.at->has("trap"))
        out.line("}} else {{ fault = {}u;", out.number({Site::OutsideImage, {}, {region}}));
    out.line("}} }}");
}

} // namespace

void writeTextureRead(Writer& out)
{
    out.allow({"2d", "v4"});
    const Operand& address = out.operand(1);
    const std::vector<Operand>& coordinates = coordinatesOf(out, address);
    if (out.at->types.size() != 2 || out.at->types[0].bits != 32 || out.at->type().name() != "f32" ||
        out.at->operands.size() != 2)
        out.decline();
    const bool wantsFloats = out.at->types[0].isFloating();
    const auto hasFloor = [&](const Operand& c) {
        return c.kind == Operand::Register && out.floors.count(c.index) > 0;
    };

    out.line("{{ uvec4 v = uvec4(0);");
    forEachImage(out, address, Resource::Texture, [&](unsigned region, const Resource& texture) {
        if (givesFloats(texture) != wantsFloats)
            return out.line(
                "fault = {}u;",
                out.site(fmt::format("tex2D reads {}, but the texture '{}' gives {}",
                                     wantsFloats ? "floats" : "integers", texture.name,
                                     wantsFloats ? "integers; for floats, set read = \"normalized\"" : "floats")));
        out.usage[region].reads = true;
        if (hasFloor(coordinates[0]) && hasFloor(coordinates[1]) && !texture.linearFilter &&
            !texture.normalizedCoordinates)
            out.line("v = texel{}(ivec2(i{}, i{}));", region, coordinates[0].index, coordinates[1].index);
        else
            out.line("v = sample{}(vec2({}, {}));", region, out.read(coordinates[0], f32),
                     out.read(coordinates[1], f32));
    });
    out.unpack(out.operand(0), u32, "v");
    out.line("}}");
}

void writeSurfaceAccess(Writer& out)
{
    out.allow({"b", "2d", "v2", "v4", "trap", "zero", "clamp", "ca", "cg", "cs", "cv", "wb", "wt"});
    const bool writes = out.at->opcode == "sust";
    const Operand& address = out.operand(writes ? 0 : 1);
    const Operand& values = out.operand(writes ? 1 : 0);
    const std::vector<Operand>& coordinates = coordinatesOf(out, address);
    const auto bytes = static_cast<int>(values.elements().size() * out.at->type().bits / 8);
    if (bytes == 0 || bytes > 16 || (bytes & (bytes - 1)) != 0)
        out.decline();

    out.line("{{ ivec2 p = ivec2({}, {}); uvec4 v = {};", out.read(coordinates[0], s32), out.read(coordinates[1], s32),
             writes ? out.pack(values, out.at->type().bits) : "uvec4(0)");
    forEachImage(out, address, Resource::Surface,
                 [&](unsigned region, const Resource& surface) { accessSurface(out, region, surface, bytes, writes); });
    if (!writes)
        out.unpack(values, out.at->type(), "v");
    out.line("}}");
}

std::string declareImages(Writer& out)
{
    static const std::map<int, const char*> formats{
        {1, "r8ui"}, {2, "r16ui"}, {4, "r32ui"}, {8, "rg32ui"}, {16, "rgba32ui"}};
    std::string code;
    for (const auto& [region, usage] : out.usage) {
        const Resource* image = out.resourceOf(region);
        if (image != nullptr && image->kind == Resource::Texture)
            code += declareTexture(out, region, *image);
        if (image == nullptr || image->kind != Resource::Surface)
            continue;
        code += fmt::format("layout(binding = {}, {}) restrict {} uniform uimage2D s{};\n", out.shader.surfaces.size(),
                            formats.at(pixelBytes(image->format)),
                            !usage.writes  ? "readonly"
                            : !usage.reads ? "writeonly"
                                           : "coherent",
                            region);
        out.shader.surfaces.push_back(region);
    }
    return code;
}

} // namespace osgCuda::detail::ptx

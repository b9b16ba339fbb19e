// tex, suld and sust. Texels are fetched one by one and wrapped and filtered here, so that every GL gives CUDA's
// values.
#include "ptx/ImageKinds.h"
#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {
namespace {

std::string sizeOfImage(const Writer& out, unsigned region)
{
    if (const Resource& image = *out.resourceOf(region); image.isTable)
        return fmt::format("ivec2(U[{}].x / {}u, 1)", FirstResourceRow + region - FirstResource,
                           pixelBytes(image.format));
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
        decline(out.module, out.at->location,
                "a texture or surface that is read from memory, or a reference that the pass does not bind");
    for (const unsigned region : *regions) {
        const Resource* image = out.resourceOf(region);
        if (image == nullptr || image->kind != kind)
            continue;
        const auto writeIfFits = [&] {
            fitsKind(*out.at, image->imageKind) ? write(region, *image)
                                                : out.line("fault = {}u;", out.number(Site::wrongKind()));
        };
        if (address.items[0].kind == Operand::Number)
            return writeIfFits();
        out.line("if ({} == {:#x}ul) {{", out.read(address.items[0], u64), baseOf(region));
        writeIfFits();
        out.line("}} else");
    }
    out.line("fault = {}u;", out.number(Site::wrongObject(kind == Resource::Surface)));
}

std::string depthOfImage(unsigned region)
{
    return fmt::format("int(U[{}].z)", FirstResourceRow + region - FirstResource);
}

/// What follows "sampler" or "image" in GLSL's type.
const char* suffixOf(const Resource& image)
{
    return std::array{"2D", "3D", "2DArray", "Cube"}.at(static_cast<std::size_t>(image.imageKind));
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
    const bool sampledAsFloat = *samplerPrefix(element) == '\0' && !texture.isTable;
    if (isFloat(element) || (sampledAsFloat && texture.normalizedRead && out.target.isNvidia))
        return "floatBitsToUint(t)";
    const int most = (elementBytes(element) == 1 ? 0xff : 0xffff) >> (isSigned(element) ? 1 : 0);
    const std::string whole = sampledAsFloat ? fmt::format("roundEven(t * {}.0)", most) : "t";
    return texture.normalizedRead ? fmt::format("floatBitsToUint(fractions(vec4({}), {}.0))", whole, most)
                                  : fmt::format("uvec4({})", whole);
}

/// Declares a table's buffer, and returns the statement that reads element q.x into t.
std::string declareTable(Writer& out, unsigned region, const Resource& table, std::string& code)
{
    code += fmt::format("layout(std430, binding = {0}) restrict readonly buffer B{1} {{ uint m{1}[]; }};\n",
                        out.shader.buffers.size(), region);
    out.shader.buffers.push_back(region);
    const Element element = table.format.element;
    const int bytes = elementBytes(element);
    const char* prefix = isFloat(element) ? "" : isSigned(element) ? "i" : "u";
    std::vector<std::string> channels(4, "0");
    for (int i = 0; i < storedChannels(table.format.layout); ++i) {
        const std::string bits =
            fmt::format("bitfieldExtract({0}(m{1}[{2} / 4]), {2} % 4 * 8, {3})", isSigned(element) ? "int" : "uint",
                        region, fmt::format("(q.x * {} + {})", pixelBytes(table.format), i * bytes), 8 * bytes);
        channels.at(static_cast<std::size_t>(i)) =
            isFloat(element) ? fmt::format("{}({})", bytes == 2 ? "floatOfHalf" : "uintBitsToFloat", bits) : bits;
    }
    return fmt::format("{0}vec4 t = {0}vec4({1})", prefix, listed(channels));
}

constexpr std::array wraps{"clamp(p, ivec2(0), size - 1)", "repeated(p, size)",
                           "min(repeated(p, 2 * size), 2 * size - 1 - repeated(p, 2 * size))",
                           "clamp(p, ivec2(0), size - 1)"};

/// From c to p in pixels; and on to the texel q that a filter starts at, with weights w. As CUDA's texture unit does,
/// it keeps 8 bits of each.
std::string positionIn(const Resource& texture, const std::string& size, bool withWeights)
{
    return fmt::format(
        "precise vec2 p = inPixels(c, vec2({}));{}", texture.normalizedCoordinates ? size : "1",
        withWeights ? " ivec2 w = ivec2(floor(fract(p) * 256.0 - 127.5)), q = ivec2(floor(p)) + (w >> 8);" : "");
}

/// sliceN() samples one slice, and sampleN() takes the three coordinates of a volume or cube map.
std::string declareSlices(Writer& out, unsigned region, const Resource& texture)
{
    const char* prefix = samplerPrefix(texture.format.element);
    const std::string size = sizeOfImage(out, region);
    const std::string depth = fmt::format("ivec2({})", depthOfImage(region));
    const bool isCube = texture.imageKind == ImageKind::Cube;
    std::string code = fmt::format(
        R"(layout(binding = {1}) uniform {2}sampler{3} t{0};
uvec4 texel{0}(ivec2 at, int z) {{
ivec2 p = ivec2(z), size = {4}; ivec3 q = ivec3({5}, 0).zzx; p = at; size = {6}; q.xy = {5};
{2}vec4 t = {7}; return {8}{9}; }}
uvec4 slice{0}(vec2 c, int z) {{ {10} return )",
        region, out.shader.textures.size(), prefix, suffixOf(texture), depth, wraps.at(texture.wrap), size,
        fmt::format(isCube ? "textureLod(t{}, cubeDirection(q, size.x), 0.0)" : "texelFetch(t{}, q, 0)", region),
        texture.wrap == Resource::Border ? "ivec3(at, z) != q ? uvec4(0) : " : "", texelOf(out, texture),
        positionIn(texture, size, texture.linearFilter));
    out.shader.textures.push_back(region);
    code += fmt::format(texture.linearFilter ? "blended(texel{0}(q, z), texel{0}(q + ivec2(1, 0), z), texel{0}(q + "
                                               "ivec2(0, 1), z), texel{0}(q + 1, z), vec2(w & 255) / 256.0); }}\n"
                                             : "texel{0}(ivec2(floor(p)), z); }}\n",
                        region);
    if (isCube)
        return code +
               fmt::format("uvec4 sample{0}(vec3 d) {{ vec3 c = cubePlace(d); return slice{0}(c.xy, int(c.z)); }}\n",
                           region);
    code += fmt::format("uvec4 sample{}(vec3 d) {{ vec2 c = d.zz; {}\n", region,
                        positionIn(texture, depth, texture.linearFilter));
    return code + fmt::format(texture.linearFilter ? "uvec4 a = slice{0}(d.xy, q.x); return blended(a, slice{0}(d.xy, "
                                                     "q.x + 1), a, a, vec2(w.x & 255, 0) / 256.0); }}\n"
                                                   : "return slice{0}(d.xy, int(floor(p.x))); }}\n",
                              region);
}

/// texelN() takes whole coordinates, and sampleN() and gatherN() the kernel's.
std::string declareTexture(Writer& out, unsigned region, const Resource& texture)
{
    if (texture.imageKind != ImageKind::Flat)
        return declareSlices(out, region, texture);
    std::string code;
    std::string fetch;
    if (texture.isTable) {
        fetch = declareTable(out, region, texture, code);
    } else {
        const char* prefix = samplerPrefix(texture.format.element);
        code =
            fmt::format("layout(binding = {}) uniform {}sampler2D t{};\n", out.shader.textures.size(), prefix, region);
        fetch = fmt::format("{}vec4 t = texelFetch(t{}, q, 0)", prefix, region);
        out.shader.textures.push_back(region);
    }
    code += fmt::format("uvec4 texel{}(ivec2 p) {{ ivec2 size = {}, q = {}; {}; return {}{}; }}\n", region,
                        sizeOfImage(out, region), wraps.at(texture.wrap), fetch,
                        texture.wrap == Resource::Border ? "p != q ? uvec4(0) : " : "", texelOf(out, texture));

    const std::string position = positionIn(texture, sizeOfImage(out, region), false);
    const std::string corner = positionIn(texture, sizeOfImage(out, region), true);
    if (out.body.find(fmt::format("gather{}(", region)) != std::string::npos)
        code += fmt::format(
            "uvec4 gather{0}(vec2 c, int i) {{ {1} return uvec4(texel{0}(q + ivec2(0, 1))[i], texel{0}(q + 1)[i], "
            "texel{0}(q + ivec2(1, 0))[i], texel{0}(q)[i]); }}\n",
            region, corner);
    if (!texture.linearFilter)
        return code +
               fmt::format("uvec4 sample{0}(vec2 c) {{ {1} return texel{0}(ivec2(floor(p))); }}\n", region, position);
    return code + fmt::format("uvec4 sample{0}(vec2 c) {{ {1}\nreturn blended(texel{0}(q), texel{0}(q + ivec2(1, 0)), "
                              "texel{0}(q + ivec2(0, 1)), "
                              "texel{0}(q + 1), vec2(w & 255) / 256.0); }}\n",
                              region, corner);
}

/// Moves `bytes` between `v` and the image at `p`, which counts bytes and is aligned and inside.
void moveSurfaceBytes(Writer& out, unsigned region, int pixel, int bytes, bool writes)
{
    const auto placeOf = [&](int next) {
        return fmt::format(out.at->has("2d") ? "ivec2((p.x >> {}) + {}, p.y)" : "ivec3((p.x >> {}) + {}, p.y, z)",
                           __builtin_ctz(static_cast<unsigned>(pixel)), next);
    };
    const std::string position = placeOf(0);
    if (bytes < pixel && !writes)
        return out.line("uvec4 t = imageLoad(s{}, {}); int word = (p.x & {}) >> 2;\n"
                        "v.xy = uvec2(t[word] >> (p.x & {}) * 8, t[word | 1]);",
                        region, position, pixel - 1, std::min(pixel, 4) - 1);
    if (bytes < pixel)
        return out.line("int shift = (p.x & 3) * 8; imageAtomicAnd(s{0}, {1}, ~({2:#x}u << shift) | v.x << shift);\n"
                        "imageAtomicOr(s{0}, {1}, v.x << shift);",
                        region, position, (1U << (8 * bytes)) - 1);
    for (int i = 0; i < bytes / pixel; ++i) {
        const std::string at = fmt::format("s{}, {}", region, placeOf(i));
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

    out.line("ivec2 last = {} * ivec2({}, 1) - ivec2({}, 1);", sizeOfImage(out, region), pixel, bytes);
    out.line("if ((p.x & {}) != 0) fault = {}u;", bytes - 1,
             out.number(Site::misalignedInSurface(static_cast<std::size_t>(bytes))));
    out.line("else {{");
    if (out.at->has("clamp"))
        out.line("p = max(min(p, last & ivec2(-{}, -1)), 0);", bytes);
    const bool hasSlices = surface.imageKind != ImageKind::Flat;
    if (out.at->has("clamp") && hasSlices)
        out.line("z = clamp(z, 0, {} - 1);", depthOfImage(region));
    out.line("if (last.x >= 0 && all(lessThanEqual(uvec2(p), uvec2(last))){}) {{",
             hasSlices ? " && z >= 0 && z < " + depthOfImage(region) : "");
    moveSurfaceBytes(out, region, pixel, bytes, writes);
    if (out.at->has("trap"))
        out.line("}} else {{ fault = {}u;", out.number({Site::OutsideImage, {}, {region}}));
    out.line("}} }}");
}

} // namespace

TextureRead describeTextureRead(const Writer& out)
{
    out.allow({"1d", "2d", "3d", "a2d", "cube", "v4", "r", "g", "b", "a"});
    const Instruction& instruction = *out.at;
    const Operand& address = out.operand(1);
    const bool isFlat = instruction.has("1d");
    const bool hasSlices = imageKindOf(instruction) != ImageKind::Flat;
    if (instruction.types.size() != 2 || instruction.types[0].bits != 32 || instruction.operands.size() != 2 ||
        address.kind != Operand::Address || address.items.size() != 2 ||
        address.items[1].items.size() < (isFlat      ? 1U
                                         : hasSlices ? 3U
                                                     : 2U) ||
        (hasSlices && instruction.opcode == "tld4") || (instruction.type().name() != "f32" && !isFlat))
        out.decline();
    const Operand* place = address.items[1].items.data();
    TextureRead read{instruction.types[0].isFloating()};
    if (hasSlices)
        read.z = instruction.has("a2d") ? place++ : place + 2;
    (instruction.type().isFloating() ? read.x : read.index) = place;
    read.y = isFlat ? nullptr : place + 1;
    if (instruction.opcode == "tld4")
        read.gathered = instruction.has("g") ? 1 : instruction.has("b") ? 2 : instruction.has("a") ? 3 : 0;
    return read;
}

void writeTextureRead(Writer& out)
{
    const TextureRead read = describeTextureRead(out);
    const Operand& address = out.operand(1);
    const bool wantsFloats = read.wantsFloats;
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
        if (texture.imageKind == ImageKind::Array)
            out.line("v = slice{}(vec2({}, {}), int(min({}, uint({} - 1))));", region, out.read(*read.x, f32),
                     out.read(*read.y, f32), out.read(*read.z, u32), depthOfImage(region));
        else if (read.z != nullptr)
            out.line("v = sample{}(vec3({}, {}, {}));", region, out.read(*read.x, f32), out.read(*read.y, f32),
                     out.read(*read.z, f32));
        else if (read.index != nullptr)
            out.line("int i = {1}; v = uint(i) < uint({2}.x) ? texel{0}(ivec2(i, 0)) : v;", region,
                     out.read(*read.index, s32), sizeOfImage(out, region));
        else if (read.y != nullptr && hasFloor(*read.x) && hasFloor(*read.y) && !texture.linearFilter &&
                 !texture.normalizedCoordinates && !read.gathered)
            out.line("v = texel{}(ivec2(i{}, i{}));", region, read.x->index, read.y->index);
        else
            out.line("v = {}{}(vec2({}, {}){});", read.gathered ? "gather" : "sample", region, out.read(*read.x, f32),
                     read.y != nullptr ? out.read(*read.y, f32) : "0.5",
                     read.gathered ? fmt::format(", {}", *read.gathered) : "");
    });
    out.unpack(out.operand(0), u32, "v");
    out.line("}}");
}

std::array<std::string, 3> placeInSurface(Writer& out)
{
    out.allow({"b", "2d", "3d", "a2d", "v2", "v4", "trap", "zero", "clamp", "ca", "cg", "cs", "cv", "wb", "wt"});
    const Operand& address = out.operand(out.at->opcode == "sust" ? 0 : 1);
    const ImageKind kind = imageKindOf(*out.at);
    if (address.kind != Operand::Address || address.items.size() != 2 ||
        (kind == ImageKind::Flat && !out.at->has("2d")) ||
        address.items[1].items.size() != (kind == ImageKind::Flat ? 2U : 4U))
        out.decline();
    const auto at = [&](std::size_t i) { return out.read(address.items[1].items[i], s32); };
    if (kind == ImageKind::Array)
        return {at(1), at(2), at(0)};
    return {at(0), at(1), kind == ImageKind::Flat ? "0" : at(2)};
}

void writeSurfaceAccess(Writer& out)
{
    const auto [x, y, z] = placeInSurface(out);
    const bool writes = out.at->opcode == "sust";
    const Operand& address = out.operand(writes ? 0 : 1);
    const Operand& values = out.operand(writes ? 1 : 0);

    const auto bytes = static_cast<int>(values.elements().size() * out.at->type().bits / 8);
    if (bytes == 0 || bytes > 16 || (bytes & (bytes - 1)) != 0)
        out.decline();

    out.line("{{ ivec2 p = ivec2({}, {}); int z = {}; uvec4 v = {};", x, y, z,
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
        code += fmt::format("layout(binding = {}, {}) restrict {} uniform uimage{} s{};\n", out.shader.surfaces.size(),
                            formats.at(pixelBytes(image->format)),
                            !usage.writes  ? "readonly"
                            : !usage.reads ? "writeonly"
                                           : "coherent",
                            suffixOf(*image), region);
        out.shader.surfaces.push_back(region);
    }
    return code;
}

} // namespace osgCuda::detail::ptx

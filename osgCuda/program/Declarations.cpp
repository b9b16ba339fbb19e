#include "program/Declarations.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "model/Provenance.h"
#include "program/FilterSettings.h"

namespace osgCuda::detail {
namespace {

constexpr std::size_t maxBufferBytes = std::size_t{1} << 40U;

void checkNewName(const Program& program, const std::string& name, const Origin& origin)
{
    if (!isIdentifier(name))
        refuse(origin, "the name '{}' is no C identifier", name);
    if (name == "frame" || name == "pixel")
        refuse(origin, "the name '{}' is reserved", name);
    if (program.find(name))
        refuse(origin, "the name '{}' is taken; images, buffers and parameters share one set of names", name);
}

ImageDescription makeImage(const std::string& name, const Pipeline::Image& spec)
{
    ImageDescription image;
    image.spec = spec;
    if (!spec.format.empty())
        image.format = parseFormat(spec.format, spec.origin);
    const bool sized = spec.width != 0 || spec.height != 0;
    if (sized && (std::min(spec.width, spec.height) < 1 || std::max(spec.width, spec.height) > maxImageSide))
        refuse(spec.origin, "image '{}' is {}x{}; each side must be 1 to {}", name, spec.width, spec.height,
               maxImageSide);
    if (const double scale = spec.scale.value_or(1); !(scale > 0) || (scale != 1 && (sized || spec.data)))
        refuse(spec.origin, "image '{}': scale must be above 0, and goes with neither a size nor a file", name);
    if (spec.data) {
        const Shape shape = shapeOf(*spec.data, spec.origin);
        if (sized && (spec.width != shape.width || spec.height != shape.height))
            refuse(spec.origin, "image '{}' is declared as {}x{}, but its data is {}x{}", name, spec.width, spec.height,
                   shape.width, shape.height);
        image.format = image.format.value_or(shape.format);
        image.data = {spec.data, {shape.width, shape.height, *image.format}};
        if (!isFrozen(*spec.data))
            image.data->pixels = toOsgImage(shape, toHostImage(*spec.data, spec.origin).bytes.data());
    }
    return image;
}

Type bufferType(const std::string& name, const Pipeline::Buffer& spec)
{
    if ((spec.type == "struct") != (spec.stride != 0))
        refuse(spec.origin, "buffer '{}': the type \"struct\" and a stride go together", name);
    if (spec.stride != 0)
        return {TypeKind::Other, Scalar::None, 0, spec.stride};
    if (spec.type.empty() && spec.data)
        return elementTypeOf(*spec.data);
    const std::optional<Type> type = parseNumberType(spec.type);
    if (!type)
        refuse(spec.origin, "buffer '{}' has the type '{}'{}, and vectors such as float4", name, spec.type,
               suggest(spec.type, {"uchar", "int", "uint", "uint64", "half", "float", "double", "struct"}));
    return *type;
}

BufferDescription makeBuffer(const std::string& name, const Pipeline::Buffer& spec)
{
    BufferDescription buffer{spec, {}, spec.count, {}};
    buffer.type = bufferType(name, spec);
    if (spec.data) {
        const std::size_t bytes = toBytes(*spec.data, buffer.type, spec.origin).size();
        buffer.count = bytes / buffer.type.bytes;
        if (bytes % buffer.type.bytes != 0 || (spec.count != 0 && spec.count != buffer.count))
            refuse(spec.origin, "buffer '{}' is declared as {} elements of {} bytes, but its data has {} bytes", name,
                   spec.count != 0 ? fmt::format("{}", spec.count) : "whole", buffer.type.bytes, bytes);
    } else if (spec.count == 0 || spec.count > maxBufferBytes / buffer.type.bytes) {
        refuse(spec.origin, "buffer '{}' needs values, a file, or a count from 1 to {}", name,
               maxBufferBytes / buffer.type.bytes);
    }

    if (spec.initial.value_or(0) != 0) {
        auto* pattern = reinterpret_cast<unsigned char*>(&buffer.initial);
        const Scalar scalar = buffer.type.scalar;
        if (scalar == Scalar::None || !storeNumber(*spec.initial, scalar, pattern))
            refuse(spec.origin, "buffer '{}' of {} cannot start as {}", name, typeName(buffer.type), *spec.initial);
        buffer.initial = repeated(buffer.initial, numberType(scalar).bytes);
    }
    return buffer;
}

} // namespace

void declareNames(Program& program, const Pipeline& pipeline, const Environment& environment)
{
    const auto lifetimeOf = [](const auto& spec) {
        return spec.persistent ? Lifetime::Persistent : Lifetime::Transient;
    };
    const auto addImage = [&](const std::string& name, const Pipeline::Image& spec) {
        checkNewName(program, name, spec.origin);
        ImageDescription image = makeImage(name, spec);
        image.hasCamera = environment.cameras.count(name) > 0;
        const bool bound = environment.textures.count(name) > 0 && !image.data;
        program.add(name, bound ? Lifetime::Imported : lifetimeOf(spec), std::move(image));
    };
    const auto addBuffer = [&](const std::string& name, const Pipeline::Buffer& spec) {
        checkNewName(program, name, spec.origin);
        program.add(name, lifetimeOf(spec), makeBuffer(name, spec));
    };
    const auto undeclared = [](const Origin& origin) {
        Pipeline::Image spec;
        spec.origin = origin;
        return spec;
    };

    for (const auto& [name, spec] : pipeline.images)
        addImage(name, spec);
    for (const std::string& name : environment.textures)
        if (pipeline.images.count(name) == 0)
            addImage(name, undeclared({pipeline.origin.file, 0}));
    for (const auto& [name, spec] : pipeline.buffers)
        addBuffer(name, spec);
    for (const auto& [name, spec] : pipeline.parameters) {
        checkNewName(program, name, spec.origin);
        program.parameters.push_back({name, spec.value.size()});
    }
    for (const Pass& pass : pipeline.passes)
        for (const std::string& name : pass.spec().outputs)
            if (program.find(name))
                continue;
            else if (const std::optional<Pipeline::Buffer> buffer = defaultBufferOf(pass.spec()))
                addBuffer(name, *buffer);
            else
                addImage(name, undeclared(originOf(pass.spec(), "output")));
}

} // namespace osgCuda::detail

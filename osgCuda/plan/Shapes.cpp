#include "plan/Shapes.h"

#include "base/Errors.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace osgCuda::detail {
namespace {

/// The size of `scene`, else of the first texture that a pass uses, else of the viewport; and the format of `scene`.
Shape frameShape(const Program& program, const ResourceTable<TextureFacts>& textures, Shape frame)
{
    const auto take = [&](const Operand& operand) {
        if (program.imageOf(operand) == nullptr)
            return false;
        const ImageDescription& image = *program.imageOf(operand);
        const TextureFacts& texture = textures[operand.resource()];
        const bool isScene = operand.name == "scene";
        if (image.data && isScene) {
            // A picture's missing channels must not limit what passes can write.
            const Layout layout = image.format->layout;
            const bool picture =
                layout == Layout::RGB ? image.spec.format.empty() : layout != Layout::R && layout != Layout::RG;
            frame = image.data->shape;
            frame.format.layout = picture ? Layout::RGBA : frame.format.layout;
            return true;
        }
        if (!program[operand.resource()].isImported() || texture.width == 0)
            return false;
        frame = {texture.width, texture.height, isScene ? texture.format.value_or(frame.format) : frame.format};
        return true;
    };

    if (const std::optional<Operand> scene = program.find("scene"); scene && take(*scene))
        return frame;
    for (const Call& call : program.calls)
        if (std::any_of(call.args.begin(), call.args.end(), take))
            break;
    return frame;
}

/// What the image says of itself; the rest comes from `like`.
Shape shapeOf(const Resource& resource, const TextureFacts& texture, const Shape& like)
{
    const ImageDescription& image = *resource.image();
    if (image.data)
        return image.data->shape;
    const Format declared = image.format.value_or(like.format);
    const Format format = resource.isImported() ? texture.format.value_or(declared) : declared;
    if (resource.isImported() && texture.width > 0)
        return {texture.width, texture.height, format};
    if (image.spec.width > 0)
        return {image.spec.width, image.spec.height, format};

    const auto scaled = [&](int side) {
        // The small term keeps 100 * 0.29 from rounding down to 28.
        const double pixels = std::floor(side * image.spec.scale.value_or(1) + 1e-9);
        if (pixels > maxImageSide)
            refuse(image.spec.origin, "image '{}' would be {} pixels a side; the limit is {}", resource.name, pixels,
                   maxImageSide);
        return std::max(1, static_cast<int>(pixels));
    };
    return {scaled(like.width), scaled(like.height), format};
}

/// Returns the images that passes write.
std::set<ResourceId> followInputs(const Program& program, const ResourceTable<TextureFacts>& textures,
                                  const Shape& frame, ResourceTable<Shape>& shapes)
{
    std::set<ResourceId> written;
    for (const Call& call : program.calls)
        for (const Operand& output : call.outputs) {
            const Resource& image = program[output.resource()];
            if (image.image() == nullptr)
                continue;
            const TextureFacts& texture = textures[image.id];
            if (image.isImported() && !texture.whyReadOnly.empty())
                refuse(output.origin, "{} cannot write '{}': {}", call.label, image.name, texture.whyReadOnly);
            // A texture, or a filter's output, takes what it lacks from the input of the first pass that writes it.
            const bool follows = image.isImported() || call.pass.kind == Pass::Spec::Kind::Filter;
            if (const Operand* input = program.firstInputImage(call);
                written.insert(image.id).second && input != nullptr && follows) {
                const Shape& from = shapes[input->resource()];
                const Shape& like = image.image()->spec.scale ? frame : from;
                shapes[image.id] = shapeOf(image, texture, {like.width, like.height, from.format});
            }
        }
    return written;
}

} // namespace

ResourceTable<Shape> chooseShapes(const Program& program, const ResourceTable<TextureFacts>& textures,
                                  int viewportWidth, int viewportHeight)
{
    const Shape frame = frameShape(program, textures, {viewportWidth, viewportHeight, program.sceneFormat});
    ResourceTable<Shape> shapes;
    for (const Resource& resource : program.resources)
        shapes.add(resource.image() != nullptr ? shapeOf(resource, textures[resource.id], frame) : Shape{});

    // A persistent image may be read before the pass that gives it its shape, so this goes round until nothing changes.
    std::set<ResourceId> written;
    ResourceTable<Shape> before;
    for (std::size_t round = 0; round <= program.calls.size() && std::exchange(before, shapes) != shapes; ++round)
        written = followInputs(program, textures, frame, shapes);

    for (const Resource& image : program.resources)
        if (image.isImported() && image.used && written.count(image.id) == 0 &&
            (textures[image.id].width == 0 || !textures[image.id].format))
            refuse(image.image()->spec.origin,
                   "the texture of '{}' has no image, size or internal format, and no pass writes it", image.name);
    return shapes;
}

} // namespace osgCuda::detail

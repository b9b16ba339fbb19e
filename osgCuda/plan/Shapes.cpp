#include "plan/Shapes.h"

#include "base/Errors.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace osgCuda::detail {
namespace {

using Kind = Operand::Kind;

/// The size of `scene`, else of the first texture that a pass uses, else of the viewport; and the format of `scene`.
Shape frameShape(const Program& program, const std::vector<TextureFacts>& textures, Shape frame)
{
    const auto take = [&](const Operand& entry) {
        if (entry.kind != Kind::Image)
            return false;
        const Program::Image& image = program.images[entry.index];
        const TextureFacts& texture = textures[entry.index];
        const bool isScene = image.name == "scene";
        if (image.data && isScene) {
            // A picture's missing channels must not limit what passes can write.
            const Layout layout = image.format->layout;
            const bool picture =
                layout == Layout::RGB ? image.spec.format.empty() : layout != Layout::R && layout != Layout::RG;
            frame = image.data->shape;
            frame.format.layout = picture ? Layout::RGBA : frame.format.layout;
            return true;
        }
        if (!image.bound || texture.width == 0)
            return false;
        frame = {texture.width, texture.height, isScene ? texture.format.value_or(frame.format) : frame.format};
        return true;
    };

    if (const std::optional<Operand> scene = program.find("scene"); scene && take(*scene))
        return frame;
    for (const Program::Call& call : program.calls)
        if (std::any_of(call.args.begin(), call.args.end(), take))
            break;
    return frame;
}

/// What the image says of itself; the rest comes from `like`.
Shape shapeOf(const Program::Image& image, const TextureFacts& texture, const Shape& like)
{
    if (image.data)
        return image.data->shape;
    const Format declared = image.format.value_or(like.format);
    const Format format = image.bound ? texture.format.value_or(declared) : declared;
    if (image.bound && texture.width > 0)
        return {texture.width, texture.height, format};
    if (image.spec.width > 0)
        return {image.spec.width, image.spec.height, format};

    const auto scaled = [&](int side) {
        // The small term keeps 100 * 0.29 from rounding down to 28.
        const double pixels = std::floor(side * image.spec.scale.value_or(1) + 1e-9);
        if (pixels > maxImageSide)
            refuse(image.spec.origin, "image '{}' would be {} pixels a side; the limit is {}", image.name, pixels,
                   maxImageSide);
        return std::max(1, static_cast<int>(pixels));
    };
    return {scaled(like.width), scaled(like.height), format};
}

/// Returns for each image whether a pass writes it.
std::vector<bool> followInputs(const Program& program, const std::vector<TextureFacts>& textures, const Shape& frame,
                               std::vector<Shape>& shapes)
{
    std::vector<bool> written(shapes.size());
    for (const Program::Call& call : program.calls)
        for (const Operand& output : call.outputs) {
            if (output.kind != Kind::Image)
                continue;
            const Program::Image& image = program.images[output.index];
            const TextureFacts& texture = textures[output.index];
            if (image.bound && !texture.whyReadOnly.empty())
                refuse(output.origin, "{} cannot write '{}': {}", call.label, image.name, texture.whyReadOnly);
            // A texture, or a filter's output, takes what it lacks from the input of the first pass that writes it.
            const bool follows = image.bound || call.pass.kind == Pass::Spec::Kind::Filter;
            if (const Operand* input = call.firstInput(Kind::Image);
                input != nullptr && follows && !written[output.index]) {
                const Shape& like = image.spec.scale ? frame : shapes[input->index];
                shapes[output.index] = shapeOf(image, texture, {like.width, like.height, shapes[input->index].format});
            }
            written[output.index] = true;
        }
    return written;
}

} // namespace

std::vector<Shape> chooseShapes(const Program& program, const std::vector<TextureFacts>& textures, int viewportWidth,
                                int viewportHeight)
{
    const Shape frame = frameShape(program, textures, {viewportWidth, viewportHeight, program.sceneFormat});
    std::vector<Shape> shapes;
    for (std::size_t i = 0; i < program.images.size(); ++i)
        shapes.push_back(shapeOf(program.images[i], textures[i], frame));

    // A persistent image may be read before the pass that gives it its shape, so this goes round until nothing changes.
    std::vector<bool> written;
    std::vector<Shape> before;
    for (std::size_t round = 0; round <= program.calls.size() && std::exchange(before, shapes) != shapes; ++round)
        written = followInputs(program, textures, frame, shapes);

    for (std::size_t i = 0; i < program.images.size(); ++i)
        if (const Program::Image& image = program.images[i];
            image.bound && image.used && !written[i] && (textures[i].width == 0 || !textures[i].format))
            refuse(image.spec.origin,
                   "the texture of '{}' has no image, size or internal format, and no pass writes it", image.name);
    return shapes;
}

} // namespace osgCuda::detail

#include "plan/Shapes.h"

#include "base/Errors.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace osgCuda::detail {
namespace {

/// The size of `scene`, else of the first texture that a pass uses, else of the viewport; and the format of `scene`.
Shape frameShape(const Program& program, const ResourceTable<TextureFacts>& textures, Shape frame)
{
    const auto take = [&](const Operand& operand) {
        if (program.imageOf(operand) == nullptr || program.imageOf(operand)->kind != ImageKind::Flat)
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
        if (const Resource& resource = program[operand.resource()];
            !(resource.isImported() || resource.isFed) || texture.width == 0)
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

void checkSlices(const Resource& image, const Shape& shape)
{
    const auto need = [&](bool met, const std::string& what) {
        if (!met)
            refuse(image.origin(), "'{}' is {} of {}; {}", image.name, kindName(shape.kind), sizeName(shape), what);
    };
    need(shape.kind != ImageKind::Cube || (shape.width == shape.height && shape.depth == 6),
         "it must have six square faces");
    need(shape.kind != ImageKind::Volume || std::max({shape.width, shape.height, shape.depth}) <= maxDepth,
         fmt::format("each side may be at most {}", maxDepth));
    need(shape.depth <= maxDepth, fmt::format("it may have at most {} layers", maxDepth));
    need(shape.count() <= maxVoxels, fmt::format("it may have at most {} voxels", maxVoxels));
}

/// Shapes depend on each other in any order, so each round takes them one step further.
class ShapeChooser
{
public:
    ShapeChooser(const Program& program, const ResourceTable<TextureFacts>& textures, const Shape& frame,
                 const std::vector<Value>& parameters)
        : shapes(program.resources.size()), _program(program), _textures(textures), _frame(frame),
          _parameters(parameters)
    {
        for (const Call& call : program.calls)
            for (const Operand& output : call.outputs)
                addWriter(output.resource(), &call, call.label, output.origin);
        for (const Block& block : program.blocks)
            for (const auto& [first, second] : block.swaps)
                for (const ResourceId each : {first, second})
                    addWriter(each, nullptr, block.label, block.origin);
        for (const Resource& resource : program.resources)
            shapes[resource.id] = resource.image() != nullptr ? shapeOf(resource, frame) : Shape{};
    }

    /// Returns whether anything changed.
    bool round()
    {
        _mistake.reset();
        bool changed = false;
        for (const Resource& resource : _program.resources) {
            const Shape shape = resource.image() != nullptr ? shapeOf(resource, modelFor(resource)) : countOf(resource);
            changed = std::exchange(shapes[resource.id], shape) != shape || changed;
        }
        if (!changed && _mistake)
            throw Error(*_mistake);
        return changed;
    }

    ResourceTable<Shape> shapes;
    std::map<ResourceId, const Call*> firstWriters; ///< Null for a swap.

private:
    void addWriter(ResourceId id, const Call* call, const std::string& label, const Origin& origin)
    {
        if (_program[id].isImported() && !_textures[id].whyReadOnly.empty())
            refuse(origin, "{} cannot write '{}': {}", label, _program[id].name, _textures[id].whyReadOnly);
        firstWriters.emplace(id, call);
    }

    /// A texture, or a filter's output, takes what it lacks from the input of the first pass that writes it.
    Shape modelFor(const Resource& resource) const
    {
        const ImageDescription& image = *resource.image();
        Shape frame = image.like ? shapes[*image.like] : _frame;
        if (image.like && !_program.isSwapped(resource.id) && frame.format.layout != Layout::R &&
            frame.format.layout != Layout::RG)
            frame.format.layout = Layout::RGBA; // As for a picture that is the scene.
        const auto writer = firstWriters.find(resource.id);
        const Call* call = writer != firstWriters.end() ? writer->second : nullptr;
        const Operand* input = call != nullptr ? _program.firstInputImage(*call) : nullptr;
        if (input == nullptr || !(resource.isImported() || call->pass.kind == Pass::Spec::Kind::Filter))
            return frame;
        const Shape& from = shapes[input->resource()];
        const Shape& size = image.spec.scale ? frame : from;
        return {size.width, size.height, call->pass.filter == "fft" ? Format{Element::Float, Layout::RG} : from.format};
    }

    /// What the image says of itself; the rest comes from `like`.
    Shape shapeOf(const Resource& resource, const Shape& like)
    {
        const ImageDescription& image = *resource.image();
        if (image.data)
            return image.data->shape;
        const TextureFacts& texture = _textures[resource.id];
        const bool isGiven = resource.isImported() || resource.isFed;
        const Format declared = image.format.value_or(like.format);
        const Format format = isGiven ? texture.format.value_or(declared) : declared;
        if (isGiven && texture.width > 0)
            return {texture.width, texture.height, format, texture.depth, image.kind};
        const auto side = [&](const std::optional<Operand>& followed, int own, int usual) {
            // The small term keeps 100 * 0.29 from rounding down to 28.
            const double pixels = followed  ? numberOf(*followed)
                                  : own > 0 ? own
                                            : std::max(std::floor(usual * image.spec.scale.value_or(1) + 1e-9), 1.0);
            if (pixels >= 1 && pixels <= maxImageSide && pixels == std::floor(pixels))
                return static_cast<int>(pixels);
            note(resource, fmt::format("image '{}' would be {} pixels a side; {} {}", resource.name, pixels,
                                       pixels > maxImageSide ? "the limit is" : "it takes a whole number from 1 to",
                                       maxImageSide));
            return 1;
        };
        Shape shape{side(image.size[0], image.spec.width, like.width),
                    side(image.size[1], image.spec.height, like.height), format, 1, image.kind};
        if (shape.isFlat())
            return shape;
        const bool isCube = shape.kind == ImageKind::Cube;
        const bool hasDepth = image.size[2] || image.spec.depth > 0;
        if (resource.isFed || (isGiven && !resource.measured)) // It is unknown to check(), or of no use.
            return {1, 1, format, isCube ? 6 : 1, shape.kind};
        if (isGiven || (!image.like && (!(image.size[0] || image.spec.width > 0) || (!hasDepth && !isCube))))
            refuse(resource.origin(), "'{}' is {}, and needs {}", resource.name, kindName(shape.kind),
                   isGiven  ? "a texture with a size"
                   : isCube ? "a file or a size"
                            : "a file or a size of three numbers");
        shape.depth = isCube && !hasDepth ? 6 : side(image.size[2], image.spec.depth, like.depth);
        return shape;
    }

    Shape countOf(const Resource& resource)
    {
        const std::optional<Operand>& followed = resource.buffer()->countFrom;
        const double count = resource.isFed ? _textures[resource.id].width : followed ? numberOf(*followed) : 0;
        if (count >= 0 && count <= INT_MAX && count == std::floor(count))
            return {static_cast<int>(count), 1, {}};
        note(resource,
             fmt::format("buffer '{}' would have {} elements; a count that follows '{}' is a whole number up to {}",
                         resource.name, count, followed->name, INT_MAX));
        return {};
    }

    double numberOf(const Operand& operand) const
    {
        if (const auto* parameter = operand.as<Operand::Parameter>())
            return _parameters.at(parameter->index)[0];
        const auto* property = operand.as<Operand::Property>();
        if (property == nullptr)
            return operand.as<Operand::Literal>()->number;
        const Resource& of = _program[property->of];
        if (of.buffer() != nullptr && !of.buffer()->countFrom && !of.isFed)
            return static_cast<double>(of.count());
        const Shape& shape = shapes[of.id];
        switch (property->kind) {
        case Operand::Property::Width: return shape.width;
        case Operand::Property::Height: return shape.height;
        case Operand::Property::Pitch: return static_cast<double>(shape.pitch());
        case Operand::Property::Depth: return shape.depth;
        default: return static_cast<double>(shape.count());
        }
    }

    /// Only what is still wrong in the last round is a mistake.
    void note(const Resource& resource, const std::string& cause)
    {
        _mistake = _mistake.value_or(Error(Error::Kind::Input, cause, resource.origin()));
    }

    const Program& _program;
    const ResourceTable<TextureFacts>& _textures;
    Shape _frame;
    const std::vector<Value>& _parameters;
    std::optional<Error> _mistake;
};

} // namespace

ResourceTable<Shape> chooseShapes(const Program& program, const ResourceTable<TextureFacts>& textures,
                                  int viewportWidth, int viewportHeight, const std::vector<Value>& parameters)
{
    ShapeChooser chooser(program, textures,
                         frameShape(program, textures, {viewportWidth, viewportHeight, program.sceneFormat}),
                         parameters);
    for (std::size_t round = 0; chooser.round(); ++round)
        if (round > 2 * program.resources.size())
            refuse(program.resources.begin()->origin(),
                   "the sizes of the images follow each other in a circle; give one of them a size");

    for (const Resource& image : program.resources)
        if (image.isImported() && image.image() != nullptr && image.used && chooser.firstWriters.count(image.id) == 0 &&
            (textures[image.id].width == 0 || !textures[image.id].format))
            refuse(image.image()->spec.origin,
                   "the texture of '{}' has no image, size or internal format, and no pass writes it", image.name);
    for (const Resource& image : program.resources)
        if (!chooser.shapes[image.id].isFlat())
            checkSlices(image, chooser.shapes[image.id]);
    return chooser.shapes;
}

} // namespace osgCuda::detail

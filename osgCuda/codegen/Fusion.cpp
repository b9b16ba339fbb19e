#include "codegen/Fusion.h"

#include "base/Errors.h"
#include "codegen/PixelFunction.h"
#include "program/PixelCode.h"
#include "program/PixelPass.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// CUDA passes a kernel 4096 bytes, and a matrix takes 64.
constexpr std::size_t maxOperands = 64;

std::size_t numberOf(const Operand& image)
{
    return static_cast<std::size_t>(image.resource());
}

/// Writes the kernel's text. In it, `in_N` and `out_N` are this thread's tiles of image N, and `at_N` is the value that
/// the image has at the pixel in hand.
class FusionWriter
{
public:
    FusionWriter(const Target& target, const std::vector<const Call*>& group)
        : _target(target), _group(group), _kernel(target, *group.front()),
          _shape(target.shapeOf(group.front()->outputs[0]))
    {
    }

    void write(const std::set<ResourceId>& live)
    {
        std::string functions = "#include <osgCuda/kernels/PixelPass.cuh>\n";
        for (const Call* call : _group) {
            const std::string function = fmt::format("osgcuda_value{}", call->number);
            functions += pixelFunction(*call, function, _target.program);
            addPass(*call, function, live.count(call->outputs[0].resource()) > 0 || call == _group.back());
        }
        std::string before;
        std::string after;
        for (const auto& [index, use] : _images) {
            const std::string tile =
                fmt::format("Tile<{}, width, height> ", pixelType(_target.shapeOf(use.image).format));
            if (use.loaded || use.stored)
                before += fmt::format("const osgCuda::Output& image_{} = {}; ", index,
                                      _kernel.parameter("osgCuda::Output", use.image));
            if (use.loaded)
                before += fmt::format("{}in_{}; in_{}.load(image_{}, corner); ", tile, index, index, index);
            if (use.stored) {
                before += fmt::format("{}out_{}; ", tile, index);
                after += fmt::format("out_{}.store(image_{}, corner); ", index, index);
                _kernel.writes(use.image, use.loaded ? Access::Write : Access::Replace);
            }
        }

        const std::string frame = _kernel.parameter("osgCuda::Output", _group.back()->outputs[0]);
        const Size2 tile = chooseTile();
        if (_group.size() > 1)
            _kernel.call().label = fmt::format("passes {} to {} ({}pixel)", _group.front()->place, _group.back()->place,
                                               _group.front()->scope.prefix);
        _kernel.finish(functions,
                       fmt::format("constexpr int width = {}, height = {}; const int2 corner = tileCorner<width, "
                                   "height>(); const ImageView& frame = {}; if (!contains(frame, corner)) return; "
                                   "{}forTile<width, height>(frame, corner, [&](int2 p, int x, int y) {{ {}}}); {}",
                                   tile[0], tile[1], frame, before, _perPixel, after));
    }

private:
    struct Tile
    {
        Operand image;
        bool loaded = false;
        bool stored = false;
    };

    void addPass(const Call& call, const std::string& function, bool stored)
    {
        std::string arguments = "p";
        for (const Operand& operand : PixelCode(call, _target.program).operands)
            arguments += ", " + (_target.program.imageOf(operand) != nullptr
                                     ? valueOf(operand)
                                     : _kernel.parameter(valueType(operand, _target.program), operand));

        const Operand& output = call.outputs[0];
        const std::string type = pixelType(_target.shapeOf(output).format);
        const auto [use, added] = _images.try_emplace(numberOf(output), Tile{output});
        use->second.stored = use->second.stored || stored;
        const std::string value = fmt::format("value_{}", call.number);
        _perPixel +=
            fmt::format("const float4 {} = {}({}).value; {}{} = {}::rounded({}, unsigned(frame.width) >> 31); ", value,
                        function, arguments, added ? "float4 at_" : "at_", numberOf(output), type, value);
        if (stored)
            _perPixel += fmt::format("out_{}.bits[y][x] = {}::encode({}); ", numberOf(output), type, value);
    }

    std::string valueOf(const Operand& image)
    {
        const Shape& shape = _target.shapeOf(image);
        const bool loaded = sameSize(shape, _shape);
        if (_images.try_emplace(numberOf(image), Tile{image, loaded}).second)
            _perPixel += fmt::format(
                "float4 at_{} = {}", numberOf(image),
                loaded ? fmt::format("{}::decode(in_{}.bits[y][x]); ", pixelType(shape.format), numberOf(image))
                       : fmt::format("sampleAt<{}>({}, frame, p); ", pixelType(shape.format),
                                     _kernel.parameter("osgCuda::Input", image)));
        return fmt::format("at_{}", numberOf(image));
    }

    /// A block that the user gives counts pixels.
    Size2 chooseTile()
    {
        const std::vector<unsigned>& given = _group.front()->pass.block;
        Size2 tile{1, 1};
        Size2 threads = _target.traits.pixelBlock;
        if (!given.empty()) {
            threads = {static_cast<int>(given[0]), given.size() > 1 ? static_cast<int>(given[1]) : 1};
        } else {
            tile = _target.traits.pixelTile;
            tile[1] = _group.size() > 2 ? tile[1] : 1; // Only long code repays a higher tile.

            for (const auto& [index, use] : _images)
                if (use.loaded || use.stored)
                    tile[0] = runLength(_target.shapeOf(use.image).format, tile[0]);
        }
        _kernel.cover(_shape, threads, {threads[0] * tile[0], threads[1] * tile[1]});
        return tile;
    }

    const Target& _target;
    const std::vector<const Call*>& _group;
    GeneratedKernel _kernel;
    Shape _shape;
    std::map<std::size_t, Tile> _images;
    std::string _perPixel;
};

/// Those that the kernel would load or store.
std::size_t imagesInMemory(std::vector<const Call*> group, const Call& next, const Target& target,
                           const std::set<ResourceId>& live)
{
    group.push_back(&next);
    std::set<ResourceId> made;
    std::set<ResourceId> moved{next.outputs[0].resource()};
    for (const Call* call : group) {
        for (const Operand& operand : call->args)
            if (target.program.imageOf(operand) != nullptr && !call->replaces(operand) &&
                made.count(operand.resource()) == 0)
                moved.insert(operand.resource());
        const ResourceId output = *made.insert(call->outputs[0].resource()).first;
        if (live.count(output) > 0)
            moved.insert(output);
    }
    return moved.size();
}

} // namespace

bool canJoin(const std::vector<const Call*>& group, const Call& next, const Target& target,
             const std::set<ResourceId>& live)
{
    std::size_t operands = next.args.size();
    for (const Call* call : group)
        operands += call->args.size();
    // A directive would reach the code that follows it.
    const auto standsAlone = [&](const Call& call) {
        return !call.pass.block.empty() || PixelCode(call, target.program).hasDirective;
    };

    // With one size, every image that the group writes is read at the pixel in hand alone.
    return group.empty() ||
           (sameSize(target.shapeOf(group[0]->outputs[0]), target.shapeOf(next.outputs[0])) &&
            operands <= maxOperands && imagesInMemory(group, next, target, live) <= target.traits.maxFusedImages &&
            group[0]->scope.prefix == next.scope.prefix && !standsAlone(*group[0]) && !standsAlone(next));
}

void addPixelKernel(const Target& target, const std::vector<const Call*>& group, const std::set<ResourceId>& live)
{
    FusionWriter(target, group).write(live);
}

} // namespace osgCuda::detail

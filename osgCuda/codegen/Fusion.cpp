#include "codegen/Fusion.h"

#include "base/Errors.h"
#include "program/PixelPass.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Call = Program::Call;

/// CUDA passes a kernel 4096 bytes, and a matrix takes 64.
constexpr std::size_t maxEntries = 64;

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

    void write(const std::vector<bool>& wanted)
    {
        std::string functions = "#include <osgCuda/kernels/PixelPass.cuh>\n";
        for (const Call* call : _group) {
            const std::string function = fmt::format("osgcuda_value{}", call->number);
            functions += pixelFunction(*call, function, _target.program);
            addPass(*call, function, wanted[call->outputs[0].index] || call == _group.back());
        }
        std::string before;
        std::string after;
        for (const auto& [index, use] : _images) {
            const std::string tile = fmt::format("Tile<{}, width, height> ", pixelType(_target.shapes[index].format));
            if (use.loaded || use.stored)
                before += fmt::format("const osgCuda::Output& image_{} = {}; ", index,
                                      _kernel.parameter("osgCuda::Output", use.entry));
            if (use.loaded)
                before += fmt::format("{}in_{}; in_{}.load(image_{}, corner); ", tile, index, index, index);
            if (use.stored) {
                before += fmt::format("{}out_{}; ", tile, index);
                after += fmt::format("out_{}.store(image_{}, corner); ", index, index);
                _kernel.writes(use.entry, !use.loaded);
            }
        }

        const std::string frame = _kernel.parameter("osgCuda::Output", _group.back()->outputs[0]);
        const Size2 tile = chooseTile();
        if (_group.size() > 1)
            _kernel.call().label =
                fmt::format("passes {} to {} (pixel)", _group.front()->number + 1, _group.back()->number + 1);
        _kernel.finish(functions,
                       fmt::format("constexpr int width = {}, height = {}; const int2 corner = tileCorner<width, "
                                   "height>(); const ImageView& frame = {}; if (!contains(frame, corner)) return; "
                                   "{}forTile<width, height>(frame, corner, [&](int2 p, int x, int y) {{ {}}}); {}",
                                   tile[0], tile[1], frame, before, _perPixel, after));
    }

private:
    struct Use
    {
        Operand entry;
        bool loaded = false;
        bool stored = false;
    };

    void addPass(const Call& call, const std::string& function, bool stored)
    {
        std::string arguments = "p";
        for (const Operand& entry : call.args)
            if (!call.replaces(entry))
                arguments += ", " + (entry.kind == Operand::Kind::Image
                                         ? valueOf(entry)
                                         : _kernel.parameter(valueType(entry, _target.program), entry));

        const Operand& output = call.outputs[0];
        const std::string type = pixelType(_target.shapeOf(output).format);
        const auto [use, added] = _images.try_emplace(output.index, Use{output});
        use->second.stored = use->second.stored || stored;
        const std::string value = fmt::format("value_{}", call.number);
        _perPixel +=
            fmt::format("const float4 {} = {}({}).value; {}{} = {}::rounded({}, unsigned(frame.width) >> 31); ", value,
                        function, arguments, added ? "float4 at_" : "at_", output.index, type, value);
        if (stored)
            _perPixel += fmt::format("out_{}.bits[y][x] = {}::encode({}); ", output.index, type, value);
    }

    std::string valueOf(const Operand& image)
    {
        const Shape& shape = _target.shapeOf(image);
        const bool loaded = sameSize(shape, _shape);
        if (_images.try_emplace(image.index, Use{image, loaded}).second)
            _perPixel +=
                fmt::format("float4 at_{} = {}", image.index,
                            loaded ? fmt::format("{}::decode(in_{}.bits[y][x]); ", pixelType(shape.format), image.index)
                                   : fmt::format("sampleAt<{}>({}, frame, p); ", pixelType(shape.format),
                                                 _kernel.parameter("osgCuda::Input", image)));
        return fmt::format("at_{}", image.index);
    }

    /// The cpu vectorizes across threads instead, and a block that the user gives counts pixels.
    Size2 chooseTile()
    {
        const std::vector<unsigned>& given = _group.front()->pass.block;
        Size2 tile{1, 1};
        Size2 threads{64, 4};
        if (!given.empty()) {
            threads = {static_cast<int>(given[0]), given.size() > 1 ? static_cast<int>(given[1]) : 1};
        } else if (!_target.onCpu) {
            // A warp covers 64 bytes of 8 rows, which is how the GPU lays out an array. Only long code repays a higher
            // tile.
            tile = {4, _group.size() > 2 ? 2 : 1};
            threads = {4, 32};
            for (const auto& [index, use] : _images)
                if (use.loaded || use.stored)
                    tile[0] = runLength(_target.shapes[index].format, tile[0]);
        }
        _kernel.cover(_shape, threads, {threads[0] * tile[0], threads[1] * tile[1]});
        return tile;
    }

    const Target& _target;
    const std::vector<const Call*>& _group;
    GeneratedKernel _kernel;
    Shape _shape;
    std::map<std::size_t, Use> _images;
    std::string _perPixel;
};

} // namespace

bool canJoin(const std::vector<const Call*>& group, const Call& next, const std::vector<Shape>& shapes)
{
    std::size_t entries = next.args.size();
    for (const Call* call : group)
        entries += call->args.size();
    // A directive would reach the code that follows it.
    const auto standsAlone = [](const Pass::Spec& pass) {
        return !pass.block.empty() || pass.code.find('#') != std::string::npos;
    };

    // With one size, every image that the group writes is read at the pixel in hand alone.
    return group.empty() || (sameSize(shapes[group[0]->outputs[0].index], shapes[next.outputs[0].index]) &&
                             entries <= maxEntries && !standsAlone(group[0]->pass) && !standsAlone(next.pass));
}

void addPixelKernel(const Target& target, const std::vector<const Call*>& group, const std::vector<bool>& wanted)
{
    FusionWriter(target, group).write(wanted);
}

} // namespace osgCuda::detail

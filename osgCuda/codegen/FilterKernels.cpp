#include "codegen/FilterKernels.h"

#include "codegen/Fft.h"
#include "codegen/FilterKernel.h"
#include "codegen/ListKernels.h"
#include "program/FilterSettings.h"
#include "program/ListFilters.h"

#include <cmath>

namespace osgCuda::detail {
namespace {

// The sizes of tiles and blocks here are the fastest of those tried on an H100.
constexpr int reducedRows = 4;

class FilterWriter
{
public:
    FilterWriter(const Target& target, const Call& pass)
        : _target(target), _pass(pass), _name(pass.pass.filter), _in(pass.args[0]), _out(pass.outputs[0]),
          _shape(target.shapeOf(_in))
    {
    }

    void add()
    {
        if (_name == "histogram")
            return histogram();
        if (_name == "statistics")
            return statistics();
        if (_name == "resize")
            return resize();
        if (radius() == 0)
            return copy(_in, _out);
        if (_name == "median")
            return median();
        if (_name == "bilateral")
            return bilateral();
        if (_name == "sobel")
            return sobel();
        separable();
    }

private:
    FilterKernel step() const { return {_target, _pass}; }
    std::string typeOf(const Operand& image) const { return pixelType(_target.shapeOf(image).format); }
    std::string types(const Operand& in, const Operand& out) const { return typeOf(in) + ", " + typeOf(out); }
    Operand floats(int width, int height) const
    {
        return _target.addScratch({width, height, {Element::Float, _shape.format.layout}});
    }

    /// Nothing if a parameter decides it, which may change at any frame and must then cost no compile.
    std::optional<int> radius() const
    {
        const auto& settings = _pass.pass.settings;
        const auto number = [&](const char* key) {
            const auto* value = settings.count(key) > 0 ? std::get_if<Value>(&settings.at(key)) : nullptr;
            return value != nullptr ? std::optional(static_cast<float>((*value)[0])) : std::nullopt;
        };
        const std::optional<float> sigma = number("sigma");
        std::optional<float> radius = number("radius");
        if (settings.count("radius") == 0)
            radius = settings.count("sigma") == 0 ? 1 : sigma ? std::optional(std::ceil(3 * *sigma)) : std::nullopt;
        // Further out, a weight is zero as a float, and would only turn an infinite neighbour into NaN.
        return radius ? std::optional(static_cast<int>(std::min(*radius, 13 * sigma.value_or(*radius)))) : std::nullopt;
    }

    bool radiusAtMost(int most) const { return radius().value_or(most + 1) <= most; }

    /// Pixels for each thread.
    Size2 tile(int height) const
    {
        const Size2 most = _target.traits.filterTile;
        return {runLength(_shape.format, most[0]), std::min(height, most[1])};
    }

    /// A kernel cannot read the neighbours in an image that it writes.
    Operand input() const
    {
        if (_in.name != _out.name)
            return _in;
        Operand earlier = _target.addScratch(_shape);
        copy(_in, earlier);
        return earlier;
    }

    void copy(const Operand& in, const Operand& out) const
    {
        if (in.name == out.name)
            return;
        const Size2 pixels = tile(2);
        FilterKernel kernel = step();
        kernel.coverWithTiles(out, pixels);
        kernel.run("Resize", "copy<{}, {}>({})", types(in, out), listed(pixels), kernel.images(in, out, true));
    }

    void separable() const
    {
        const bool bits = _name == "erode" || _name == "dilate";
        const auto operation = [&](FilterKernel& kernel, const Operand& in) {
            const std::string type =
                fmt::format("{}{}<{}>", static_cast<char>(_name[0] - 'a' + 'A'), _name.substr(1), typeOf(in));
            return _name == "gaussian" ? fmt::format("{}({})", type, kernel.setting("sigma")) : type + "{}";
        };
        if (!radiusAtMost(16)) {
            const Operand halfway = bits ? _target.addScratch(_shape) : floats(_shape.width, _shape.height);
            for (const auto& [in, out, pixels] :
                 {std::tuple(_in, halfway, Size2{1, 8}), {halfway, _out, Size2{8, 1}}}) {
                FilterKernel kernel = step();
                kernel.coverWithTiles(out, pixels, pixels[0] == 1 ? Size2{32, 4} : Size2{2, 64});
                const std::string images = kernel.images(in, out, bits);
                kernel.run("Separable", "filterLine<{}, {}>({}, {}, {})", typeOf(out), listed(pixels), images,
                           operation(kernel, in), kernel.radius());
            }
            return;
        }

        const Operand in = input();
        FilterKernel kernel = step();
        const std::string images = kernel.images(in, _out, bits);
        if (bits && radiusAtMost(2)) {
            const Size2 pixels = tile(4);
            kernel.coverWithTiles(_out, pixels);
            return kernel.run("Separable", "filterTile<{}, {}, {}>({}, {})", types(in, _out), *radius(), listed(pixels),
                              images, operation(kernel, in));
        }
        const int columns = 128;
        const Size2 pixels{(columns - 2 * *radius()) / 8 * 8, _target.traits.separableRows};
        kernel.cover(_shape, {columns, 1}, pixels);
        kernel.run("Separable", "filterBlock<{}, {}, {}, {}>({}, {})", typeOf(_out), *radius(), columns, listed(pixels),
                   images, operation(kernel, in));
    }

    void median() const
    {
        const Operand in = input();
        FilterKernel kernel = step();
        const std::string images = kernel.images(in, _out, true);
        if (!radiusAtMost(_target.traits.maxTiledMedianRadius)) {
            kernel.coverWithTiles(_out, {1, 1});
            return kernel.run("Median", "medianPixel<{}>({}, {})", types(in, _out), images, kernel.radius());
        }
        const Size2 pixels = radiusAtMost(2) ? tile(4) : Size2{1, 2};
        kernel.coverWithTiles(_out, pixels);
        kernel.run("Median", "medianTile<{}, {}, {}>({})", types(in, _out), *radius(), listed(pixels), images);
    }

    void bilateral() const
    {
        const int height = _target.traits.bilateralRows;
        const Operand in = input();
        FilterKernel kernel = step();
        kernel.coverWithTiles(_out, {1, height}, {32, 4});
        const std::string images = kernel.images(in, _out, false);
        kernel.run("Bilateral", "bilateral<{}, {}, {}>({}, {}, {}, {})", types(in, _out), height,
                   radiusAtMost(8) ? *radius() : -1, images, kernel.radius(), kernel.setting("sigma"),
                   kernel.setting("range_sigma"));
    }

    void sobel() const
    {
        const Size2 pixels = tile(4);
        const Operand in = input();
        FilterKernel kernel = step();
        kernel.coverWithTiles(_out, pixels);
        kernel.run("Sobel", "sobel<{}, {}>({})", types(in, _out), listed(pixels), kernel.images(in, _out, true));
    }

    void resize() const
    {
        const Shape to = _target.shapeOf(_out);
        if (sameSize(to, _shape))
            return copy(_in, _out);
        // Where few threads would each have much to add up, the axes take turns.
        std::vector<Operand> route{_in, _out};
        if (_shape.height / to.height > 16 && to.width < _shape.width)
            route.insert(route.begin() + 1, floats(_shape.width, to.height));
        for (std::size_t i = 1; i < route.size(); ++i) {
            FilterKernel kernel = step();
            kernel.coverWithTiles(route[i], {1, 1}, {32, 4});
            kernel.run("Resize", "resize<{}>({})", types(route[i - 1], route[i]),
                       kernel.images(route[i - 1], route[i], false));
        }
    }

    /// Few enough blocks that what each does at its end costs little. Returns their count.
    int coverForReduction(FilterKernel& kernel) const
    {
        const Size2 threads{16, 16};
        const int across = (_shape.width - 1) / (threads[0] * runLength(_shape.format, 16)) + 1;
        const int up = std::min((_shape.height - 1) / (threads[1] * reducedRows) + 1,
                                std::max(_target.traits.reductionBlocks / across, 1));
        kernel.launch({across, up}, threads);
        return across * up;
    }

    void histogram() const
    {
        const auto count = static_cast<int>(_target.program.bufferOf(_out)->count);
        FilterKernel clear = step();
        clear.cover({count, 1, {}}, {256, 1}, {256, 1});
        clear.writes(_out, Access::Replace);
        clear.run("Reduce", "clearBins({}, {})", clear.parameter("unsigned*", _out), count);

        FilterKernel kernel = step();
        coverForReduction(kernel);
        kernel.writes(_out, Access::Write);
        const std::string image = kernel.parameter("osgCuda::Output", _in);
        const std::string bins = kernel.parameter("unsigned*", _out);
        kernel.run("Reduce", "histogram<{}, {}, {}>({}, {}, {}, {})", typeOf(_in), reducedRows, count, image, bins,
                   kernel.setting("channel"), kernel.setting("range", Value(std::vector{0.0, 1.0})));
    }

    void statistics() const
    {
        FilterKernel sum = step();
        const int blocks = coverForReduction(sum);
        const Operand parts = _target.addScratch(numberType(Scalar::Double), 4 * static_cast<std::size_t>(blocks));
        sum.writes(parts, Access::Replace);
        const std::string image = sum.parameter("osgCuda::Output", _in);
        sum.run("Reduce", "sumBlocks<{}, {}>({}, {}, {})", typeOf(_in), reducedRows, image,
                sum.parameter("double*", parts), sum.setting("channel"));

        FilterKernel last = step();
        last.launch({1, 1}, {256, 1});
        last.writes(_out, Access::Replace);
        // An argument, so that a resize needs no compile.
        const Operand length{Operand::Property{parts.resource(), Operand::Property::Count}, parts.name + ".count"};
        last.run("Reduce", "finishStatistics<{}>({}, {}, {} / 4, {}, {})", typeOf(_in),
                 last.parameter("osgCuda::Output", _in), last.parameter("double*", parts),
                 last.parameter("int", length), last.parameter("double*", _out), last.setting("channel"));
    }

    const Target& _target;
    const Call& _pass;
    const std::string& _name;
    const Operand& _in;
    const Operand& _out;
    const Shape _shape; ///< Of the input.
};

} // namespace

void addFilterKernels(const Target& target, const Call& pass)
{
    if (isListFilter(pass.pass))
        return addListKernels(target, pass);
    checkFilterBuffer(pass, target.program);
    const Operand& out = pass.outputs[0];
    if (target.program.imageOf(out) != nullptr && pass.pass.filter != "resize")
        if (const Shape from = target.shapeOf(pass.args[0]), to = target.shapeOf(out); !sameSize(from, to))
            refuse(out.origin, "{} keeps the size, but '{}' is {}x{} and '{}' is {}x{}; add a resize filter",
                   pass.label, pass.args[0].name, from.width, from.height, out.name, to.width, to.height);
    if (pass.pass.filter == "fft")
        addFftKernels(target, pass);
    else if (!pass.dropped)
        FilterWriter(target, pass).add();
}

} // namespace osgCuda::detail

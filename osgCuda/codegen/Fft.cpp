#include "codegen/Fft.h"

#include "codegen/FilterKernel.h"

namespace osgCuda::detail {
namespace {

constexpr int largestButterfly = 8;
/// A factor costs each element as many steps.
constexpr int largestFactor = maxImageSide;
constexpr std::size_t maxFftCount = std::size_t{1} << 30U;

/// Factors whose product is `length`: the largest that a butterfly takes first, and then the other primes.
std::vector<int> radicesOf(int length)
{
    std::vector<int> radices;
    for (const int radix : {8, 4, 2, 3, 5, 7})
        for (; length % radix == 0; length /= radix)
            radices.push_back(radix);
    for (int prime = 11; length > 1; prime = prime > length / prime ? length : prime + 2)
        for (; length % prime == 0; length /= prime)
            radices.push_back(prime);
    return radices;
}

/// Stockham's algorithm: each stage goes from one scratch buffer to the other, and leaves them in order. Sizes are
/// arguments, so all stages of one radix share their code.
class FftWriter
{
public:
    FftWriter(const Target& target, const Call& pass, int count)
        : _target(target), _pass(pass), _count(count), _from(scratch()), _to(scratch())
    {
    }

    void load(const Operand& in) const
    {
        FilterKernel kernel = over(_count);
        const BufferDescription* buffer = _target.program.bufferOf(in);
        const bool complex =
            buffer != nullptr ? buffer->type.lanes == 2 : _target.shapeOf(in).format.layout == Layout::RG;
        const std::string source =
            kernel.parameter(buffer != nullptr ? typeName(buffer->type) + "*" : "osgCuda::Input", in);
        kernel.writes(_from, Access::Replace);
        const std::string values = kernel.parameter("float2*", _from);
        const std::string count = number(kernel, "count", _count);
        const std::string channel =
            complex && _pass.pass.settings.count("channel") == 0 ? "-1" : kernel.setting("channel");
        kernel.run("Fft", "fftLoad({}, {}, {}, {}, {})", source, values, count, channel, kernel.setting("inverse"));
    }

    /// Along the axis whose elements are `stride` apart.
    void transform(int length, int stride)
    {
        int done = 1;
        for (const int radix : radicesOf(length)) {
            const bool isButterfly = radix <= largestButterfly;
            FilterKernel kernel = over(isButterfly ? _count / radix : _count);
            kernel.writes(_to, Access::Replace);
            std::vector<std::string> words{kernel.parameter("float2*", _from), kernel.parameter("float2*", _to)};
            for (const auto& [name, value] :
                 {std::pair("count", _count), {"length", length}, {"stride", stride}, {"done", done}})
                words.push_back(number(kernel, name, value));
            if (!isButterfly)
                words.push_back(number(kernel, "radix", radix));
            kernel.run("Fft", "{}({})", isButterfly ? fmt::format("fftButterfly<{}>", radix) : "fftSum", listed(words));
            std::swap(_from, _to);
            done *= radix;
        }
        _points *= length;
    }

    void store(const Operand& out) const
    {
        FilterKernel kernel = over(_count);
        const BufferDescription* buffer = _target.program.bufferOf(out);
        kernel.writes(out, Access::Replace);
        const std::string values = kernel.parameter("float2*", _from);
        const std::string target =
            kernel.parameter(buffer != nullptr ? typeName(buffer->type) + "*" : "osgCuda::Output", out);
        const std::string count = number(kernel, "count", _count);
        const std::string points = number(kernel, "points", _points);
        kernel.run("Fft", "fftStore({}, {}, {}, {}, {})", values, target, count, points, kernel.setting("inverse"));
    }

private:
    Operand scratch() const
    {
        return _target.addScratch(numberType(Scalar::Float, 2), static_cast<std::size_t>(_count));
    }

    FilterKernel over(int threads) const
    {
        FilterKernel kernel(_target, _pass);
        kernel.cover({threads, 1, {}}, {256, 1}, {256, 1});
        return kernel;
    }

    static std::string number(FilterKernel& kernel, const char* name, int value)
    {
        return kernel.parameter("int", {Operand::Literal{static_cast<double>(value)}, fmt::format("the {}", name)});
    }

    const Target& _target;
    const Call& _pass;
    int _count;
    int _points = 1; ///< Of one transform.
    Operand _from;
    Operand _to;
};

} // namespace

void addFftKernels(const Target& target, const Call& pass)
{
    const Operand& in = pass.args[0];
    const Operand& out = pass.outputs[0];
    const std::size_t count = target.program[in.resource()].count();
    const auto given = pass.pass.settings.find("dimensions");
    const bool isImage = target.program.imageOf(in) != nullptr;
    const bool both = given != pass.pass.settings.end() ? std::get<Value>(given->second)[0] == 2 : isImage;
    if (both && !isImage)
        refuse(originOf(pass.pass, "dimensions"), "{}: a buffer has one dimension", pass.label);
    if (count != target.program[out.resource()].count())
        refuse(out.origin, "{} keeps the count, but '{}' has {} and '{}' has {}", pass.label, in.name, count, out.name,
               target.program[out.resource()].count());
    if (count > maxFftCount || (count > 1 && radicesOf(static_cast<int>(count)).back() > largestFactor))
        refuse(in.origin, "{}: '{}' has {} elements; it takes up to {}, with no prime factor above {}", pass.label,
               in.name, count, maxFftCount, largestFactor);
    if (pass.dropped || count == 0)
        return;

    const Shape shape = isImage ? target.shapeOf(in) : Shape{static_cast<int>(count), 1, {}};
    FftWriter writer(target, pass, static_cast<int>(count));
    writer.load(in);
    writer.transform(shape.width, 1);
    if (both)
        writer.transform(shape.height, shape.width);
    writer.store(out);
}

} // namespace osgCuda::detail

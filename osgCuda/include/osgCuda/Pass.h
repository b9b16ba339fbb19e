#pragma once

#include <osgCuda/Error.h>
#include <osgCuda/Value.h>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace osgCuda {

class PassContext;
struct Pipeline;

/// Numbers, or the name of a parameter.
using Setting = std::variant<Value, std::string>;

/// How a cudaTextureObject_t argument, or a texture reference, reads its image. The defaults are CUDA's.
struct Sampling
{
    enum class Wrap { Clamp, Repeat, Mirror, Border };

    bool normalizedRead = false;        ///< 8- and 16-bit integers as floats in 0..1.
    bool linearFilter = false;          ///< Needs floats.
    Wrap wrap = Wrap::Clamp;            ///< Repeat and Mirror need normalizedCoordinates.
    bool normalizedCoordinates = false; ///< 0..1 in place of pixels.
    std::string image = {};             ///< Of a reference: the image or buffer, if not that of its own name.
};

/// One step of a pipeline. Start with kernel(), kernelCode(), pixel(), filter(), nested(), or callback() of
/// <osgCuda/PassContext>, and chain the rest. The methods follow the keys of a pass in a .osgcuda file.
class OSGCUDA_EXPORT Pass
{
public:
    /// The pass as plain data.
    struct Spec
    {
        enum class Kind { Kernel, Pixel, Filter, Callback, Nested };

        Kind kind = Kind::Kernel;
        std::string source; ///< A .cu, .ptx, .cubin or .fatbin file; empty if `code` holds the text.
        std::string code;
        std::string kernel;
        std::vector<std::string> args;
        std::vector<std::string> outputs;
        std::string over;
        std::vector<unsigned> block;
        std::vector<std::string> grid;
        std::size_t sharedBytes = 0;
        std::map<std::string, Sampling> textures;
        std::map<std::string, std::string> constants;
        std::map<std::string, std::string> defines;
        std::vector<std::string> includeDirs;
        std::string filter;
        std::string input;
        std::map<std::string, Setting> settings;
        std::function<void(PassContext&)> callback;
        bool callbackRunsOnCpu = false;
        Origin origin;
        std::map<std::string, int> lines; ///< For messages: each key's line in a file. Leave it as it is.
        std::optional<Setting> repeat = {};
        std::optional<Setting> when = {};
        bool once = false;
        std::vector<std::pair<std::string, std::string>> swaps = {};
        std::shared_ptr<const Pipeline> pipeline = {}; ///< Of a nested one, as the next two are.
        std::string name = {};
        std::map<std::string, Setting> bindings = {};
    };

    explicit Pass(Spec spec) : _spec(std::move(spec)) {}
    const Spec& spec() const { return _spec; }

    /// A struct is a list of its members, as in "{table, table.count}".
    Pass& args(std::vector<std::string> entries);
    /// Adds to what the pass writes.
    Pass& output(std::string name);
    Pass& output(std::initializer_list<std::string> names);
    Pass& over(std::string name);
    Pass& block(unsigned x, unsigned y = 1, unsigned z = 1);
    /// In blocks: numbers, or entries such as "edges.height".
    Pass& grid(std::vector<std::string> entries);
    Pass& sharedBytes(std::size_t bytes);
    Pass& texture(const std::string& image, const Sampling& sampling);
    /// From a buffer, or from any entry that `args` takes.
    Pass& constant(const std::string& variable, std::string buffer);
    Pass& define(const std::string& macro, std::string value = "1");
    Pass& includeDir(std::string folder);
    /// The image or buffer that a filter reads.
    Pass& input(std::string image);
    /// One of a filter's keys, such as "radius": a number, two for "range", or the name of a parameter or buffer.
    Pass& setting(const std::string& key, double number);
    Pass& setting(const std::string& key, double low, double high);
    Pass& setting(const std::string& key, std::string parameter);
    /// Promises that a callback copes with the cpu backend, where its pointers are host memory.
    Pass& runsOnCpu();

    /// Runs it that often in a frame: a number, or a parameter. The entry "pass.iteration" counts from 0.
    Pass& repeat(unsigned count);
    Pass& repeat(std::string parameter);
    /// After each iteration, those two images or buffers change places. It adds to the pairs that do.
    Pass& swap(std::string first, std::string second);
    /// Runs it only while that parameter is not 0.
    Pass& when(std::string parameter);
    /// Runs it in the first frame and after KernelNode::reset(), and keeps what it wrote.
    Pass& once();
    /// Gives one of a nested pipeline's names a meaning: an entry of the pipeline around it, or a parameter's value.
    Pass& bind(const std::string& inner, std::string entry);
    Pass& bind(const std::string& inner, const Value& value);
    Pass& bind(const std::string& inner, double number) { return bind(inner, Value(number)); }

private:
    Spec _spec;
};

/// A __global__ function in a file, which is looked up as osgDB does.
OSGCUDA_EXPORT Pass kernel(std::string file, std::string name, Origin origin = Origin::here());

/// A __global__ function in CUDA source text.
OSGCUDA_EXPORT Pass kernelCode(std::string code, std::string name, Origin origin = Origin::here());

/// A CUDA expression, or statements with a return, that gives each pixel of the output.
OSGCUDA_EXPORT Pass pixel(std::string code, Origin origin = Origin::here());
/// A built-in filter: gaussian, box, median, erode, dilate, bilateral, sobel, resize, histogram, statistics, fft,
/// points, compact, scan or sort.
OSGCUDA_EXPORT Pass filter(std::string name, Origin origin = Origin::here());

/// The passes of another pipeline. Outside it, its names that are not bound are "NAME.gain" and so on.
OSGCUDA_EXPORT Pass nested(Pipeline pipeline, std::string name, Origin origin = Origin::here());

} // namespace osgCuda

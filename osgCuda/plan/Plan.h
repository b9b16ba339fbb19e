#pragma once

#include "plan/Shapes.h"

#include <array>

#include <osgCuda/kernels/cpu/Abi.h>

namespace osgCuda::detail {

/// What is known of a compiled kernel.
struct KernelFacts
{
    Signature signature; ///< Of a precompiled kernel: only the sizes, or nothing.
    bool hasSignature = true;
    unsigned maxThreads = 1024;
    std::size_t maxSharedBytes = cpuSharedBytes; ///< Dynamic.
};

using Dim3 = std::array<unsigned, 3>;

/// Images live in arrays for accessors, textures and surfaces, and in linear memory for pointers.
enum class Storage { Array, Memory };

/// How an entry reaches a kernel.
struct Argument
{
    enum class Form { Input, Output, Texture, Surface, Array, ImageMemory, BufferMemory, Pointer, Numbers };

    Form form = Form::Numbers;
    Operand entry;
    Type type;
    Sampling sampling;

    Storage storage() const { return form == Form::ImageMemory ? Storage::Memory : Storage::Array; }
};

struct Launch
{
    std::vector<Argument> arguments;
    Dim3 grid{1, 1, 1};
    Dim3 block{1, 1, 1};
    bool raw = false; ///< It can reach outside its images, so a parameter can make it fault.
};

/// Everything that a frame does, decided in advance for one set of sizes and formats.
struct Plan
{
    struct Image
    {
        Shape shape;
        bool inTexture = false; ///< Its array is a GL texture's: bound, or displayed.
        bool inArray = false;
        bool inMemory = false;
        Storage home = Storage::Array; ///< Where it is valid when a frame starts.
        Storage last = Storage::Array; ///< Where it is valid when a frame ends.
        bool contentMatters = false;   ///< What it holds when a frame starts can be observed.
        bool written = false;
        std::optional<std::size_t> borrowsFrom; ///< The image whose storage it takes over in mid-frame.
    };

    struct Step
    {
        enum class Kind { ResetImage, ResetBuffer, ToMemory, ToArray, Run };

        Kind kind;
        std::size_t index; ///< Of the image, buffer or call.
    };

    std::vector<Image> images;    ///< For each of the program's.
    std::vector<Launch> launches; ///< For each call.
    std::vector<Step> steps;
};

/// For a specialized program, with an item of `kernels` for each call. Throws Error for whatever cannot work, before
/// anything runs.
Plan makePlan(const Program& program, const std::vector<Shape>& shapes, const std::vector<KernelFacts>& kernels,
              bool onCpu);

/// The number of an entry that does not change from frame to frame.
std::optional<double> fixedNumber(const Operand& entry, const Program& program, const Plan& plan);

} // namespace osgCuda::detail

#pragma once

#include "model/DeviceTraits.h"
#include "model/TableUses.h"
#include "program/Program.h"

#include <array>

#include <osgCuda/kernels/cpu/Abi.h>

namespace osgCuda::detail {

/// What is known of a compiled kernel.
struct KernelFacts
{
    Signature signature; ///< Of a precompiled kernel: only the sizes, or nothing.
    bool hasSignature = true;
    bool hasEffects = false; ///< Its file prints or asserts.
    unsigned maxThreads = 1024;
    std::size_t maxSharedBytes = cpuSharedBytes; ///< Dynamic.
    std::string unchecked;                       ///< What its file lacks checks for.
    TableUses tables;
};

using Dim3 = std::array<unsigned, 3>;

/// Images live in arrays for accessors, textures and surfaces, and in linear memory for pointers, as buffers do.
enum class Storage { Array, Memory };

/// How an operand reaches a kernel.
struct Argument
{
    /// A Table is a texture over linear memory. Bytes are a buffer's, by value.
    enum class Form { Input, Output, Texture, Surface, Array, Memory, Pointer, Numbers, Table, Bytes };

    Form form = Form::Numbers;
    Operand operand;
    Type type;
    Sampling sampling;
    Format format = {};     ///< Of a Table,
    bool isSampled = false; ///< and whether it is for tex1D.
    std::size_t slot = 0;
    std::size_t offset = 0; ///< Within that.

    Storage storage() const
    {
        return form == Form::Memory || form == Form::Table || form == Form::Bytes ? Storage::Memory : Storage::Array;
    }
    /// Whether the kernel gets a pointer or handle to a resource.
    bool leadsToResource() const { return operand.is<ResourceId>() && form != Form::Bytes; }
    /// Its place in a launch's packed slots.
    void* in(void** slots) const { return static_cast<char*>(slots[slot]) + offset; }
};

struct Launch
{
    /// The kernel's parameters, and then the constants that are set like them.
    struct Slot
    {
        std::size_t bytes;
        std::optional<std::size_t> constant;
    };

    std::vector<Argument> arguments;
    Dim3 grid{1, 1, 1};
    Dim3 block{1, 1, 1};
    bool raw = false; ///< It can reach outside its images, so a parameter can make it fault.
    std::size_t call = 0;
    std::vector<Slot> slots = {};
};

/// Everything that a frame does, decided in advance for one set of sizes and formats.
struct Plan
{
    /// Where a resource lives during a frame.
    struct Placement
    {
        bool inTexture = false; ///< Its array is a GL texture's: bound, or displayed.
        bool inBuffer = false;  ///< It is a buffer that GL has too: bound, or drawn.
        bool inPlace = false;   ///< Its memory is then GL's own, and not copied to and from that.
        bool inArray = false;
        bool inMemory = false;
        Storage home = Storage::Array; ///< Where it is valid when a frame starts.
        Storage last = Storage::Array; ///< Where it is valid when a frame ends.
        bool contentMatters = false;   ///< What it holds when a frame starts can be observed.
        bool written = false;
        bool isEarly = false;                  ///< The steps before the Split need what GL has of it,
        bool isLate = true;                    ///< or those after it.
        std::optional<ResourceId> borrowsFrom; ///< The image whose storage it takes over in mid-frame.
    };

    struct Step
    {
        /// Begin and End enclose a block. Restore gives textures back the places that swaps took from them.
        enum class Kind { Reset, ToMemory, ToArray, FromGl, ToGl, Run, Begin, Swap, End, Restore, Split };
        Kind kind;
        ResourceId resource{}; ///< Of the first five.
        std::size_t index = 0; ///< The call of Run, or the block of the next three.
        std::size_t jump = 0;  ///< Begin and End have each other's place among the steps.

        bool hasResource() const { return kind <= Kind::ToGl; }
    };

    ResourceTable<Placement> placements;
    std::vector<Launch> launches; ///< For each call.
    std::vector<Step> steps;
    std::vector<std::string> warnings;
};

} // namespace osgCuda::detail

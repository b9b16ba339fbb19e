// From a PTX kernel to a GLSL compute shader.
#pragma once

#include "ptx/Regions.h"
#include "ptx/Report.h"

#include <osgCuda/kernels/Abi.h>

#include <array>
#include <set>
#include <tuple>

namespace osgCuda::detail::ptx {

/// What a GL offers. The defaults are the least of any GL 4.5.
struct Target
{
    std::set<std::string> extensions;
    bool fusesFma = false;
    /// It is NVIDIA's, and so has warps of 32, and converts and compares as CUDA does where GLSL leaves that open.
    bool isNvidia = false;
    std::size_t sharedBytes = 32768;
    std::size_t buffers = 8;
    std::size_t textures = 16;
    std::size_t surfaces = 8;
    bool isCpu = false; ///< It is no GL, but C++ that looks like GLSL.

    bool has(const std::string& extension) const { return extensions.count(extension) > 0; }
};

/// A buffer or an image among a kernel's arguments.
struct Resource
{
    enum Kind { Buffer, Texture, Surface };
    enum Wrap { Clamp, Repeat, Mirror, Border };

    Kind kind = Buffer;
    std::string name;
    Format format = {};
    bool normalizedRead = false;
    bool linearFilter = false;
    bool normalizedCoordinates = false;
    Wrap wrap = Clamp;
    bool reportsWrites = false; ///< Of a buffer.
    bool isTable = false;       ///< Of a texture: it lies in a buffer, as one row.
    ImageKind imageKind = ImageKind::Flat;

    auto tied() const
    {
        return std::tie(kind, name, format, normalizedRead, linearFilter, normalizedCoordinates, wrap, reportsWrites,
                        isTable, imageKind);
    }
    bool operator==(const Resource& other) const { return tied() == other.tied(); }
};

/// All that is the same in each launch of a shader.
struct Specialization
{
    std::array<unsigned, 3> block{1, 1, 1};
    std::size_t dynamicSharedBytes = 0;
    std::vector<Resource> resources = {};                    ///< The regions from FirstResource on.
    std::vector<std::optional<std::uint8_t>> arguments = {}; ///< The bytes of all parameters, where they are known.
    std::map<Bits, Bits> constants = {}; ///< The pointers and handles in __constant__ variables, by address.
    double timeLimit = 0;                ///< In seconds, for one thread; 0 for none.
    /// An address that can lead to one region alone counts modulo 4 GiB, which spares the arithmetic of its high word.
    bool wrapsAround = false;

    auto tied() const
    {
        return std::tie(block, dynamicSharedBytes, resources, arguments, constants, timeLimit, wrapsAround);
    }
    bool operator==(const Specialization& other) const { return tied() == other.tied(); }
};

/// A shader's one uniform, at location 0, is an array of uvec4. After these rows comes one for each resource, with its
/// bytes or its three sizes, and then the arguments.
enum UniformRow : unsigned { FirstBlockRow, GridRow, FirstResourceRow };
/// Stands last in the grid's row, where the driver's compiler cannot see it.
constexpr std::uint32_t opaqueBound = 63;

inline std::size_t uniformRows(const Specialization& specialization)
{
    return FirstResourceRow + specialization.resources.size() + alignUp(specialization.arguments.size(), 16) / 16;
}

struct Shader
{
    std::string glsl;
    std::vector<Site> sites;
    /// The region for each binding point.
    std::vector<unsigned> buffers, textures, surfaces;
    bool prints = false;
    std::size_t sharedBytes = 0;
    std::size_t localBytes = 0;
};

/// Throws Error, at the user's line, for what GLSL or the target cannot do.
Shader translate(const Module& module, const Function& kernel, const Specialization& specialization,
                 const Target& target);

} // namespace osgCuda::detail::ptx

// What a kernel with checks tells the host, on gl and on CUDA.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace osgCuda::detail::ptx {

/// A place where a kernel may report.
struct Site
{
    enum Kind {
        Said,      ///< In `cause`.
        Assertion, ///< Its text is at the event's `detail` among the variables.
        StrayRead,
        StrayWrite,
        ReportedWrite,
        TimeLimit,
        OutsideImage,
    };
    Kind kind;
    std::string cause = {};             ///< Or, of a stray with no regions, the only memory that it may be meant for.
    std::vector<unsigned> regions = {}; ///< That an access may be meant for.
    std::size_t bytes = 0;              ///< Of that access.
    std::size_t location = 0;

    auto tied() const { return std::tie(location, kind, cause, regions, bytes); }
    bool operator<(const Site& other) const { return tied() < other.tied(); }

    /// __trap() is inline assembly, and the compiler's own traps are not.
    static Site trap(bool isAssembly)
    {
        return {Said, isAssembly ? "__trap() was called"
                                 : "a trap was reached, such as the compiler sets for the use of a null pointer"};
    }
    static Site misalignedInSurface(std::size_t bytes)
    {
        return {Said,
                "a surface access of " + std::to_string(bytes) + " bytes is misaligned; x counts bytes, not pixels"};
    }
    static Site unknownObject(bool wantsSurface)
    {
        return {Said, wantsSurface ? "the pass has no such surface" : "the pass has no such texture"};
    }
    static Site wrongObject(bool wantsSurface)
    {
        return {Said,
                wantsSurface
                    ? "a texture object is used as a surface; list the image as output, or pass it as surface:NAME"
                    : "a surface object is used as a texture; pass the image as texture:NAME, and write another"};
    }
    static Site wrongKind() { return {Said, "the call is for another kind of image: 2D, 3D, layered or cube map"}; }
};

/// A thread looks at the clock after this many turns of its loops.
constexpr unsigned turnsPerTick = 1024;

/// The host clears it; a site counts from 1.
struct Report
{
    struct Event
    {
        std::uint32_t site;
        std::uint32_t detail;                ///< An offset.
        std::array<std::uint32_t, 3> thread; ///< In the grid.
    };
    /// One call of printf.
    struct Line
    {
        std::uint32_t format; ///< Its offset among the variables.
        std::array<std::uint32_t, 63> arguments;
    };
    static constexpr std::size_t maxLines = 4096;

    Event fault;
    std::array<Event, 2> warnings; ///< A stray read, and a write that its resource reports.
    std::array<std::uint32_t, 251> locks;
    std::uint32_t lines; ///< So many were printed. Those that fit follow.
};

} // namespace osgCuda::detail::ptx

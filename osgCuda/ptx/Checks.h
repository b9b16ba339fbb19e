// Adds checks to PTX, so that CUDA runs it with no fault. They are spliced into its text: what the parser does not keep
// stays as it is.
#pragma once

#include "ptx/Report.h"
#include "ptx/Roots.h"

namespace osgCuda::detail::ptx {

/// A __constant__ variable that the host sets for each launch: a Header, then a Row for each of the kernel's `words`,
/// and from `firstResourceRow` on one for each resource of the pass, and an empty one.
struct Table
{
    static constexpr const char* name = "osgcuda_checks";
    static constexpr std::size_t mostResources = 64;

    struct Header
    {
        Bits report;      ///< The address of a Report.
        Bits nanoseconds; ///< The time limit.
        Bits dynamicSharedBytes;
        Bits sharedEnd; ///< Of all the block's shared memory, in its window.
    };

    struct Row
    {
        enum Kind : std::uint32_t { Buffer = 1, ReportsWrites = 2, Texture = 4, Surface = 8 };
        /// Above those in `kinds`, an image has the bit for its ImageKind, and its depth.
        enum Shift : std::uint32_t { ImageKindShift = 4, DepthShift = 16 };

        Bits start = 0; ///< An address or a handle.
        Bits bytes = 0;
        std::uint32_t kinds = 0;
        std::uint32_t resource = 0; ///< Comes back as the detail of a reported write, or of a stray in a surface.
        std::uint32_t pitch = 0;    ///< A surface's bytes in a row.
        std::uint32_t height = 0;
    };
};

struct CheckedPtx
{
    std::string text;
    Module module;           ///< Without its functions.
    std::vector<Site> sites; ///< Their regions are indices into `roots`.
    std::vector<Root> roots;
    std::map<std::string, std::vector<ArgumentWord>> words; ///< For each kernel.
    std::optional<std::size_t> firstResourceRow;            ///< Only if some pointer cannot be followed.
    std::string gap;                                        ///< The first thing that has no check, with its line.
    bool allocates = false;                                 ///< It has pointers from malloc().
    bool recurses = false; ///< Or calls through a pointer, so CUDA cannot tell how much stack it needs.
    bool isForCpu = false; ///< That backend checks calls by itself.

    void noteGap(const std::string& what, const Instruction& where);
};

/// Throws Error if the PTX is not understood.
CheckedPtx addChecks(std::string_view text, const std::string& name, bool forCpu = false);

} // namespace osgCuda::detail::ptx

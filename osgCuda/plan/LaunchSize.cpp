#include "plan/LaunchSize.h"

#include "base/Errors.h"

#include <algorithm>
#include <cstdint>

namespace osgCuda::detail {
namespace {

using Kind = Operand::Kind;
using Extent = std::array<std::size_t, 3>;

// The same on every CUDA device, and enforced on the cpu so that it refuses what a GPU would.
constexpr Extent maxBlock{1024, 1024, 64};
constexpr Extent maxGrid{2147483647, 65535, 65535};
constexpr unsigned warp = 32;
// A GPU hardly minds, and the cpu's loop over a block's row starts half as often as with one warp.
constexpr unsigned preferredWidth = 2 * warp;

const Operand* domainOf(const Program::Call& call)
{
    if (call.over)
        return &*call.over;
    for (const Operand& output : call.outputs)
        if (output.kind == Kind::Image)
            return &output;
    for (const Kind kind : {Kind::Image, Kind::Buffer})
        if (const Operand* input = call.firstInput(kind))
            return input;
    return call.outputs.empty() ? nullptr : &call.outputs.front();
}

/// A kernel that gets pointers and a count of pixels, but no width, can only be numbering its threads in one row.
bool isFlat(const Launch& launch)
{
    const auto any = [&](auto condition) {
        return std::any_of(launch.arguments.begin(), launch.arguments.end(), condition);
    };
    return any([](const Argument& a) { return a.entry.kind == Kind::PixelCount; }) && !any([](const Argument& a) {
               return a.entry.kind == Kind::Width || a.entry.kind == Kind::Height || a.entry.kind == Kind::Pitch ||
                      (a.entry.kind == Kind::Image && a.storage() == Storage::Array);
           });
}

/// The buffer's elements, or fewer if the kernel takes them several at a time.
std::size_t elementsOf(const Program::Buffer& buffer, const Operand& entry, const Launch& launch)
{
    std::size_t bytes = buffer.type.bytes;
    for (const Argument& argument : launch.arguments)
        bytes = argument.entry.sameTarget(entry) ? std::max(bytes, argument.type.bytes) : bytes;
    return buffer.bytes() / bytes;
}

/// The block that wastes the fewest lanes among those that divide the extent, since many kernels check no bounds.
Dim3 dividingBlock(const Extent& extent, unsigned threads)
{
    Dim3 best{1, 1, 1};
    double bestScore = 0;
    for (unsigned x = 1; x <= threads; ++x)
        for (unsigned y = 1; extent[0] % x == 0 && x * y <= threads; ++y) {
            const unsigned size = x * y;
            const unsigned warps = (size + warp - 1) / warp;
            // Full warps first; then enough of them to fill a multiprocessor; then rows that coalesce.
            const double score =
                static_cast<double>(size) / (warps * warp) * std::min(warps + 4, 8U) * std::min(x + warp, 2 * warp) +
                size * 1e-3 + (x == preferredWidth ? 1e-4 : 0);
            if (extent[1] % y == 0 && score > bestScore) {
                best = {x, y, 1};
                bestScore = score;
            }
        }
    return best;
}

Dim3 givenBlock(const Program::Call& call, unsigned maxThreads)
{
    const std::vector<unsigned>& given = call.pass.block;
    Dim3 block{1, 1, 1};
    std::copy_n(given.begin(), std::min<std::size_t>(given.size(), 3), block.begin());
    bool fits = given.size() <= 3;
    for (std::size_t i = 0; i < 3; ++i)
        fits = fits && block.at(i) >= 1 && block.at(i) <= maxBlock.at(i);
    if (!fits || block[0] * block[1] * block[2] > maxThreads)
        refuse(originOf(call.pass, "block"),
               "{}: the block [{}] cannot run; this kernel takes 1 to {} threads a block, in at most three dimensions "
               "and at most 64 deep",
               call.label, listed(given), maxThreads);
    return block;
}

} // namespace

void chooseLaunchSize(Launch& launch, const Program& program, const Plan& plan, const Program::Call& call,
                      const KernelFacts& kernel)
{
    Extent extent{1, 1, 1};
    const Operand* domain = domainOf(call);
    const bool pixels = domain != nullptr && (domain->kind == Kind::Image || domain->kind == Kind::PixelCount);
    const bool image = pixels && domain->kind == Kind::Image && (call.over || !isFlat(launch));
    if (pixels) {
        const Shape& shape = plan.images[domain->index].shape;
        extent = {static_cast<std::size_t>(shape.width), static_cast<std::size_t>(shape.height), 1};
        extent = image ? extent : Extent{extent[0] * extent[1], 1, 1};
    } else if (domain != nullptr) {
        extent[0] = elementsOf(program.buffers[domain->index], *domain, launch);
    }

    const unsigned threads = std::min(256U, kernel.maxThreads);
    if (!call.pass.block.empty())
        launch.block = givenBlock(call, kernel.maxThreads);
    else if (launch.raw || !image)
        launch.block = dividingBlock(extent, threads);
    else
        launch.block = {std::min(preferredWidth, threads), std::max(threads / preferredWidth, 1U), 1};

    const Origin gridOrigin = originOf(call.pass, "grid");
    if (call.grid.size() > 3)
        refuse(gridOrigin, "{}: a grid has at most three dimensions", call.label);
    for (std::size_t i = 0; i < 3; ++i) {
        std::size_t blocks = call.grid.empty() ? (extent.at(i) + launch.block.at(i) - 1) / launch.block.at(i) : 1;
        if (i < call.grid.size()) {
            const std::optional<double> number = fixedNumber(call.grid[i], program, plan);
            if (!number || (*number < 1 && call.grid[i].kind == Kind::Literal) ||
                !storeNumber(*number, Scalar::Uint64, &blocks))
                refuse(gridOrigin, "{}: the grid's '{}' is no whole number above 0, size or count", call.label,
                       call.grid[i].name);
        }
        if (blocks > maxGrid.at(i))
            refuse(gridOrigin, "{}: the grid has {} blocks in {}, and CUDA allows {}", call.label, blocks, "xyz"[i],
                   maxGrid.at(i));
        launch.grid.at(i) = static_cast<unsigned>(blocks);
    }

    if (call.pass.sharedBytes > kernel.maxSharedBytes)
        refuse(originOf(call.pass, "shared_bytes"),
               "{} asks for {} bytes of shared memory, and the device allows it {}", call.label, call.pass.sharedBytes,
               kernel.maxSharedBytes);
}

} // namespace osgCuda::detail

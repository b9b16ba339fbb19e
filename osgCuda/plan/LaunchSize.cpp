#include "plan/LaunchSize.h"

#include "base/Errors.h"

#include <algorithm>
#include <cstdint>

namespace osgCuda::detail {
namespace {

using Extent = std::array<std::size_t, 3>;

// A GPU hardly minds, and the cpu's loop over a block's row starts half as often as with one warp.
constexpr unsigned preferredWidth = 64;

const Operand* domainOf(const Program& program, const Call& call)
{
    if (call.over)
        return &*call.over;
    for (const Operand& output : call.outputs)
        if (program.imageOf(output) != nullptr)
            return &output;
    if (const Operand* image = program.firstInputImage(call))
        return image;
    for (const Operand& arg : call.args)
        if (arg.is<ResourceId>() && !call.writes(arg.resource()))
            return &arg;
    return call.outputs.empty() ? nullptr : &call.outputs.front();
}

/// A kernel that gets pointers and a count of pixels, but no width, can only be numbering its threads in one row.
bool isFlat(const Program& program, const Launch& launch)
{
    bool counts = false;
    for (const Argument& argument : launch.arguments) {
        const auto* property = argument.operand.as<Operand::Property>();
        if (property != nullptr ? property->kind != Operand::Property::Count
                                : argument.operand.is<ResourceId>() && argument.storage() == Storage::Array)
            return false;
        counts = counts || (property != nullptr && program[property->of].image() != nullptr);
    }
    return counts;
}

/// The threads for a count of pixels or elements: fewer if the kernel takes a buffer's several at a time.
std::size_t threadsFor(const Program& program, const Operand& domain, const Launch& launch)
{
    const BufferDescription* buffer = program.bufferOf(domain);
    if (buffer == nullptr)
        return program[domain.is<ResourceId>() ? domain.resource() : domain.as<Operand::Property>()->of].count();
    std::size_t bytes = buffer->type.bytes;
    for (const Argument& argument : launch.arguments)
        bytes = argument.operand.is(domain.resource()) ? std::max(bytes, argument.type.bytes) : bytes;
    return program[domain.resource()].bytes() / bytes;
}

/// Whether threads beyond a count can do nothing: they reach images only through accessors, and fall outside those.
bool toleratesSpareThreads(const Program& program, const Call& call, const Launch& launch, std::size_t count)
{
    return !launch.raw && std::all_of(call.outputs.begin(), call.outputs.end(), [&](const Operand& output) {
        return program[output.resource()].count() <= count;
    });
}

/// The block that wastes the fewest lanes among those that divide the extent, since many kernels check no bounds.
Dim3 dividingBlock(const Extent& extent, unsigned threads, unsigned warp)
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

Dim3 givenBlock(const Call& call, unsigned maxThreads, const Extent& maxBlock)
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

void chooseLaunchSize(Launch& launch, const Program& program, const Call& call, const KernelFacts& kernel,
                      const DeviceTraits& traits, std::vector<std::string>& warnings)
{
    const Operand* domain = domainOf(program, call);
    const ImageDescription* image =
        domain != nullptr && (call.over || !isFlat(program, launch)) ? program.imageOf(*domain) : nullptr;
    Extent extent{1, 1, 1};
    if (image != nullptr)
        extent = {static_cast<std::size_t>(image->shape.width), static_cast<std::size_t>(image->shape.height),
                  static_cast<std::size_t>(image->shape.depth)};
    else if (domain != nullptr)
        extent[0] = threadsFor(program, *domain, launch);

    const unsigned threads = std::min(256U, kernel.maxThreads);
    if (!call.pass.block.empty()) {
        launch.block = givenBlock(call, kernel.maxThreads, traits.maxBlock);
    } else if (image != nullptr && !launch.raw && !image->shape.isFlat() && threads == 256) {
        launch.block = {16, 8, 2};
    } else if (image != nullptr && !launch.raw) {
        launch.block = {std::min(preferredWidth, threads), std::max(threads / preferredWidth, 1U), 1};
    } else {
        launch.block = dividingBlock(extent, threads, traits.warp);
        const unsigned size = launch.block[0] * launch.block[1];
        // Under a quarter of a warp, in a launch that is large enough for that to cost time.
        const bool starved = domain != nullptr && size < std::min(traits.warp / 4, threads) &&
                             extent[0] * extent[1] > threads && call.grid.empty();
        if (starved && toleratesSpareThreads(program, call, launch, extent[0]))
            launch.block = {threads, 1, 1};
        else if (starved && !call.dropped)
            warnings.push_back(fmt::format("{} runs slowly, in blocks of {}, since no larger block divides the size of "
                                           "'{}'; if the kernel checks its bounds, give it a block such as [{}]",
                                           call.label, size, domain->name, image != nullptr ? "32, 8" : "256"));
    }

    const Origin gridOrigin = originOf(call.pass, "grid");
    if (call.grid.size() > 3)
        refuse(gridOrigin, "{}: a grid has at most three dimensions", call.label);
    for (std::size_t i = 0; i < 3; ++i) {
        std::size_t blocks = call.grid.empty() ? (extent.at(i) + launch.block.at(i) - 1) / launch.block.at(i) : 1;
        if (i < call.grid.size()) {
            const std::optional<double> number = program.fixedNumber(call.grid[i]);
            if (!number || (*number < 1 && call.grid[i].is<Operand::Literal>()) ||
                !storeNumber(*number, Scalar::Uint64, &blocks))
                refuse(gridOrigin, "{}: the grid's '{}' is no whole number above 0, size or count", call.label,
                       call.grid[i].name);
        }
        if (blocks > traits.maxGrid.at(i))
            refuse(gridOrigin, "{}: the grid has {} blocks in {}, and CUDA allows {}", call.label, blocks, "xyz"[i],
                   traits.maxGrid.at(i));
        launch.grid.at(i) = static_cast<unsigned>(blocks);
    }

    if (call.pass.sharedBytes > kernel.maxSharedBytes)
        refuse(originOf(call.pass, "shared_bytes"),
               "{} asks for {} bytes of shared memory, and the device allows it {}", call.label, call.pass.sharedBytes,
               kernel.maxSharedBytes);
}

} // namespace osgCuda::detail

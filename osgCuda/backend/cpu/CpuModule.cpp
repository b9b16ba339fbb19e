#include "backend/cpu/CpuModule.h"

#include "backend/cpu/BlockScheduler.h"
#include "base/Errors.h"
#include "platform/Parallel.h"

#include <algorithm>

namespace osgCuda::detail {

CpuModule::CpuModule(const Binary& binary)
    : _code(binary.code), _signatures(binary.signatures), _hasEffects(binary.hasEffects)
{

    _kernels = static_cast<const CpuKernel*>(_code.find("osgcuda_kernels"));
    const auto* constants = static_cast<const CpuVariable*>(_code.find("osgcuda_constants"));
    for (std::size_t i = 0; i < binary.constants.size(); ++i)
        _constants.push_back(borrowed(constants[i].address, constants[i].bytes));
    _waits = _code.find("osgcuda_wait") != nullptr;
}

KernelFacts CpuModule::facts(std::size_t kernel) const
{
    KernelFacts facts;
    facts.signature = parseSignature(_signatures[kernel]);

    facts.hasEffects = _hasEffects;
    return facts;
}

void CpuModule::launch(std::size_t kernel, const Launch& launch, std::size_t /*sharedBytes*/, void** arguments)
{
    const auto [gridX, gridY, gridZ] = launch.grid;
    const CpuLaunch cpu{{gridX, gridY, gridZ}, {launch.block[0], launch.block[1], launch.block[2]}, arguments};
    const CpuKernel& chosen = _kernels[kernel];
    const std::size_t blocks = std::size_t{gridX} * gridY * gridZ;
    if (_waits)
        return parallelFor(blocks, [&](std::size_t block) { runBlockOnFibers(chosen, cpu, block); });

    // A piece is some blocks of one row of the grid. Long rows stream best; small grids must still spread.
    const std::size_t rows = std::size_t{gridY} * gridZ;
    const std::size_t length = std::clamp<std::size_t>(blocks / 64, 1, gridX);
    const std::size_t piecesPerRow = (gridX + length - 1) / length;
    parallelFor(rows * piecesPerRow, [&, width = std::size_t{gridX}](std::size_t piece) {
        const std::size_t x = piece % piecesPerRow * length;
        std::array<char, cpuMessageBytes> message{};
        if (!chosen.runBlocks(cpu, piece / piecesPerRow * width + x, static_cast<unsigned>(std::min(length, width - x)),
                              message.data()))
            fail("{}", message.data());
    });
}

} // namespace osgCuda::detail

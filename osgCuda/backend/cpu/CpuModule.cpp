#include "backend/cpu/CpuModule.h"

#include "backend/cpu/BlockScheduler.h"
#include "base/Errors.h"
#include "platform/Parallel.h"

#include <algorithm>

namespace osgCuda::detail {

CpuModule::CpuModule(const Binary& binary, const KernelSource& source)
    : _code(binary.code), _signatures(binary.signatures), _hasEffects(binary.hasEffects)
{

    if (source.checked)
        _checked.emplace(CheckedCode{_code, binary.code});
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

bool CpuModule::prepare(const Program& program, const Launch& launch, bool /*wait*/)
{
    _checkers.erase(launch.call);
    if (_checked)
        _checkers.try_emplace(launch.call, *_checked, program, launch);
    return true;
}

std::vector<std::string> CpuModule::findings(const Launch& launch)
{
    return _checked ? _checkers.at(launch.call).takeWarnings() : std::vector<std::string>{};
}

void CpuModule::launch(std::size_t kernel, const Launch& launch, std::size_t /*sharedBytes*/, void** arguments)
{
    const auto [gridX, gridY, gridZ] = launch.grid;
    const CpuChecker checker = _checked ? _checkers.at(launch.call).beginLaunch(launch, arguments) : CpuChecker{};
    const CpuLaunch cpu{
        {gridX, gridY, gridZ}, {launch.block[0], launch.block[1], launch.block[2]}, arguments, &checker};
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
        std::array<char, cpuMessageBytes> message; // Written only on failure.
        if (!chosen.runBlocks(cpu, piece / piecesPerRow * width + x, static_cast<unsigned>(std::min(length, width - x)),
                              message.data()))
            fail("{}", message.data());
    });
}

} // namespace osgCuda::detail

#include "backend/cpu/CpuModule.h"

#include "backend/cpu/BlockScheduler.h"
#include "base/Errors.h"
#include "platform/Alarm.h"
#include "platform/Parallel.h"
#include "ptx/Cpp.h"

#include <algorithm>

namespace osgCuda::detail {

CpuModule::CpuModule(Device& device, const Binary& binary, const KernelSource& source)
    : _binary(binary), _code(binary.code)
{
    _binary.code = {};
    if (source.checked && !binary.isTranslated)
        _checked.emplace(CheckedCode{_code, binary.code});
    _kernels = static_cast<const CpuKernel*>(_code.find("osgcuda_kernels"));
    const auto* constants = static_cast<const CpuVariable*>(_code.find("osgcuda_constants"));
    for (std::size_t i = 0; i < binary.constants.size(); ++i)
        _constants.push_back(borrowed(constants[i].address, constants[i].bytes));
    if (const CpuVariable* table = constants + binary.constants.size(); binary.checks)
        _table.emplace(device, binary.checks, borrowed(table->address, table->bytes));
    _waits = _code.find("osgcuda_wait") != nullptr;
}

KernelFacts CpuModule::facts(std::size_t kernel) const
{
    KernelFacts facts;
    facts.signature = parseSignature(_binary.signatures[kernel]);
    facts.hasEffects = _binary.hasEffects;
    facts.unchecked = _binary.unchecked;
    return facts;
}

bool CpuModule::prepare(const Program& program, const Launch& launch, bool /*wait*/)
{
    const Call& call = program.calls[launch.call];
    if (_table)
        _table->prepare(program, launch, _binary.kernels[call.kernel],
                        ptx::sharedOffsets(_binary.checks->module).back() + call.pass.sharedBytes);
    _checkers.erase(launch.call);
    if (_checked)
        _checkers.try_emplace(launch.call, *_checked, program, launch);
    return true;
}

std::vector<std::string> CpuModule::findings(const Launch& launch)
{
    if (_table)
        return _table->findings(launch);
    return _checked ? _checkers.at(launch.call).takeWarnings() : std::vector<std::string>{};
}

void CpuModule::replaceViews(const Launch& launch, void** arguments)
{
    _objects.resize(launch.arguments.size());
    for (std::size_t i = 0; i < _objects.size(); ++i)
        if (const Argument& argument = launch.arguments[i];
            argument.form == Argument::Form::Input || argument.form == Argument::Form::Output) {
            ImageView& view = *static_cast<ImageView*>(argument.in(arguments));
            _objects[i] = {view,
                           argument.form == Argument::Form::Output,
                           !isInteger(view.format.element),
                           false,
                           false,
                           CpuWrap::Clamp,
                           true};
            view.handle = reinterpret_cast<std::uintptr_t>(&_objects[i]);
        }
}

void CpuModule::launch(std::size_t kernel, const Launch& launch, std::size_t /*sharedBytes*/, void** arguments)
{
    if (_binary.isTranslated)
        replaceViews(launch, arguments);
    if (_table)
        _table->beginLaunch(launch, arguments);
    const auto [gridX, gridY, gridZ] = launch.grid;
    const CpuChecker checker = _checked ? _checkers.at(launch.call).beginLaunch(launch, arguments) : CpuChecker{};
    const CpuLaunch cpu{
        {gridX, gridY, gridZ}, {launch.block[0], launch.block[1], launch.block[2]}, arguments, &checker};
    const CpuKernel& chosen = _kernels[kernel];
    const std::size_t blocks = std::size_t{gridX} * gridY * gridZ;
    const auto alarmIfChecked = [&] {
        return _checked ? std::make_optional<Alarm>([this](std::uintptr_t code) { _checked->interrupt(code); })
                        : std::nullopt;
    };
    if (_waits)
        return parallelFor(blocks, [&](std::size_t block) {
            const std::optional<Alarm> alarm = alarmIfChecked();
            runBlockOnFibers(chosen, cpu, block);
        });

    // A piece is some blocks of one row of the grid. Long rows stream best; small grids must still spread.
    const std::size_t rows = std::size_t{gridY} * gridZ;
    const std::size_t length = std::clamp<std::size_t>(blocks / 64, 1, gridX);
    const std::size_t piecesPerRow = (gridX + length - 1) / length;
    parallelFor(rows * piecesPerRow, [&, width = std::size_t{gridX}](std::size_t piece) {
        const std::optional<Alarm> alarm = alarmIfChecked();
        const std::size_t x = piece % piecesPerRow * length;
        std::array<char, cpuMessageBytes> message; // Written only on failure.
        if (!chosen.runBlocks(cpu, piece / piecesPerRow * width + x, static_cast<unsigned>(std::min(length, width - x)),
                              message.data()))
            fail("{}", message.data());
    });
}

} // namespace osgCuda::detail

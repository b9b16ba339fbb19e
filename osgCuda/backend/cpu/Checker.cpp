#include "backend/cpu/Checker.h"

#include "base/Errors.h"

#include <algorithm>
#include <chrono>

namespace osgCuda::detail {
namespace {

CpuRange pixelsOf(const ImageView& image)
{
    return {image.handle, Shape{image.width, image.height, image.format, image.depth}.bytes(), true};
}

std::size_t distanceTo(const CpuRange& range, std::uintptr_t address)
{
    return address < range.start ? range.start - address : address - std::min(address, range.start + range.bytes);
}

} // namespace

void CheckedCode::interrupt(std::uintptr_t code) const
{
    // Elsewhere, the thread may hold a lock of the C library.
    for (const auto& [start, bytes] : loaded.constants())
        if (code - start < bytes)
            return reinterpret_cast<decltype(&osgcuda_interrupt)>(const_cast<void*>(interruptHook))(code);
}

Checker::Checker(const CheckedCode& code, const Program& program, const Launch& launch)
    : _code(code), _dynamicSharedBytes(program.calls[launch.call].pass.sharedBytes),
      _timeLimit(program.checks.timeLimit)
{
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
        if (const Argument& argument = launch.arguments[i]; argument.form == Argument::Form::Memory)
            _targets.push_back({i, Bounds::of(program[argument.operand.resource()]),
                                program.calls[launch.call].writes(argument.operand.resource())});
}

CpuChecker Checker::beginLaunch(const Launch& launch, void** arguments)
{
    using Form = Argument::Form;
    for (Target& target : _targets)
        target.range = {*static_cast<const std::uintptr_t*>(launch.arguments[target.argument].in(arguments)),
                        target.bounds.bytes, target.declared};
    _images.clear();
    for (const Argument& argument : launch.arguments) {
        const Form form = argument.form;
        if (form == Form::Input || form == Form::Output) {
            _images.push_back(pixelsOf(*static_cast<const ImageView*>(argument.in(arguments))));
        } else if (form == Form::Texture || form == Form::Surface || form == Form::Table) {
            const CpuObject* object = *static_cast<const CpuObject* const*>(argument.in(arguments));
            _images.push_back({reinterpret_cast<std::uintptr_t>(object), sizeof *object, false});
            _images.push_back(pixelsOf(object->image));
        }
    }
    return {this, [](void* self, const CpuEvent& event, CpuRange& range, long long& started, char* message) {
                auto& checker = *static_cast<Checker*>(self);
                const std::optional<Error> error = errorOf([&] { range = checker.judge(event, started); });
                if (error)
                    *fmt::format_to_n(message, cpuMessageBytes - 1, "{}", checker.locate(event, error->what())).out =
                        '\0';
                return !error;
            }};
}

CpuRange Checker::judge(const CpuEvent& event, long long& started)
{
    if (event.kind == CpuEvent::Stop)
        fail("{}", event.cause);
    if (event.kind == CpuEvent::Access)
        return judgeAccess(event);
    if (event.kind != CpuEvent::Tick && event.kind != CpuEvent::Interrupt) {
        judgeStray(event);
        return {};
    }
    const long long now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    started = started == 0 ? now : started;
    // For a while, it waits for a tick in the user's code.
    const double overtime = static_cast<double>(now - started) / 1e9 - _timeLimit;
    if (_timeLimit > 0 && overtime > 0 && (overtime > 1 || originOf(event).line > 0))
        fail("{}", describeTimeLimit(_timeLimit));
    return {};
}

CpuRange Checker::judgeAccess(const CpuEvent& event)
{
    const auto holds = [&](const CpuRange& range) { return range.holds(event.address, event.bytes); };
    for (const Target& target : _targets)
        if (holds(target.range)) {
            if (event.writes && !target.declared)
                warnOnce(_saidUndeclaredWrite, event, describeUndeclaredWrite(target.bounds));
            return {target.range.start, target.range.bytes, target.declared || event.writes};
        }
    std::optional<CpuRange> range = variableAt(event);
    if (const auto image = std::find_if(_images.begin(), _images.end(), holds); image != _images.end())
        range = *image;
    if (range && (range->writable || !event.writes))
        return *range;
    if (event.cause != nullptr)
        fail("{}", event.cause);
    judgeStray(event);
    return {};
}

std::optional<CpuRange> Checker::variableAt(const CpuEvent& event) const
{
    const std::uintptr_t threadData = _code.loaded.threadData().first;
    for (const ElfSymbol& symbol : _code.symbols) {
        const bool isArena = symbol.name == "osgcuda_shared_arena";
        const bool isOurs = symbol.name.find("osgCuda6detail") != std::string::npos ||
                            symbol.name.find("osgcuda_") != std::string::npos;
        const CpuRange range{(symbol.threadLocal ? threadData : _code.loaded.base()) + symbol.offset,
                             isArena ? _dynamicSharedBytes : symbol.bytes, symbol.writable && (isArena || !isOurs)};
        // The names of `extern __shared__` arrays stand for the arena too.
        if (symbol.defined && (isArena || symbol.bytes != cpuSharedBytes) && range.holds(event.address, event.bytes))
            return range;
    }
    // Literals and tables have no symbols.
    for (const auto& [start, bytes] : _code.loaded.constants())
        if (const CpuRange range{start, bytes, false}; range.holds(event.address, event.bytes))
            return range;
    return std::nullopt;
}

void Checker::judgeStray(const CpuEvent& event)
{
    const auto isWithin = [&](std::pair<std::uintptr_t, std::size_t> block) {
        return event.address - block.first < block.second;
    };
    const auto here = reinterpret_cast<std::uintptr_t>(&event);
    const std::pair shared = _code.loaded.threadData();
    const auto nearest = std::min_element(_targets.begin(), _targets.end(), [&](const Target& a, const Target& b) {
        return distanceTo(a.range, event.address) < distanceTo(b.range, event.address);
    });

    // Where the process has memory, a read may go on.
    Bounds bounds{"all memory"};
    std::optional<std::ptrdiff_t> offset;
    bool isReadable = false;
    if (nearest != _targets.end() && distanceTo(nearest->range, event.address) + event.bytes <= cpuMarginBytes) {
        bounds = nearest->bounds;
        offset = static_cast<std::ptrdiff_t>(event.address - nearest->range.start);
        isReadable = true;
    } else if (isWithin({shared.first - cpuSharedBytes, shared.second + std::size_t{2} * cpuSharedBytes})) {
        bounds.name = "shared memory";
        isReadable = isWithin(shared);
    } else if (isWithin({here - cpuSharedBytes, event.stackTop - here + std::size_t{2} * cpuSharedBytes})) {
        bounds.name = "local memory";
        isReadable = isWithin({here, event.stackTop - here});
    } else if (isWithin({_code.loaded.base(), cpuMarginBytes})) {
        bounds.name = "the file's variables";
        isReadable = event.kind == CpuEvent::Overrun; // Its access is judged next.
    }

    if (event.kind == CpuEvent::Misaligned && !offset)
        fail("{} is misaligned in {}", event.writes ? "a write" : "an access", bounds.name);
    if (event.writes || event.kind == CpuEvent::Misaligned || !isReadable)
        fail("{}", describeStray(event.writes, bounds, offset));
    if (!_saidStrayRead)
        warnOnce(_saidStrayRead, event, describeStray(false, bounds, offset));
}

Origin Checker::originOf(const CpuEvent& event) const
{
    // It is a return address.
    const std::vector<Origin> lines =
        linesAt(_code.file, reinterpret_cast<std::uintptr_t>(event.code) - 1 - _code.loaded.base());
    const auto users = std::find_if(lines.begin(), lines.end(), [](const Origin& line) {
        return line.file.find("osgcuda-build-") == std::string::npos;
    });
    return users != lines.end() ? *users : Origin{};
}

std::string Checker::locate(const CpuEvent& event, const std::string& cause) const
{
    if (event.kind == CpuEvent::Interrupt) // The thread's index may be in any register.
        return Error(Error::Kind::Runtime, cause, originOf(event)).what();
    return locateFault(originOf(event), cause, {event.thread[0], event.thread[1], event.thread[2]});
}

void Checker::warnOnce(std::atomic<bool>& said, const CpuEvent& event, const std::string& cause)
{
    if (said.exchange(true))
        return;
    const std::lock_guard lock(_mutex);
    _warnings.push_back(locate(event, cause));
}

} // namespace osgCuda::detail

#pragma once

#include "backend/Fault.h"
#include "plan/Plan.h"
#include "platform/Elf.h"
#include "platform/LoadedCode.h"

#include <atomic>
#include <mutex>
#include <utility>

namespace osgCuda::detail {

/// A read this near a buffer finds zeros.
constexpr std::size_t cpuMarginBytes = std::size_t{16} << 20U;

/// A checked kernel's library, as far as its checks must know it.
struct CheckedCode
{
    const LoadedCode& loaded;
    std::string file;
    std::vector<ElfSymbol> symbols = symbolsOf(file);
    const void* interruptHook = loaded.find("osgcuda_interrupt");

    /// An Alarm's ring. It times the loops that call no hook: all in a fast kernel, and those that g++ has emptied.
    void interrupt(std::uintptr_t code) const;
};

/// Judges what the hooks of kernels/cpu/Hooks.h see in the launches of one call. All its workers ask at once.
class Checker
{
public:
    /// The code must outlive it.
    Checker(const CheckedCode& code, const Program& program, const Launch& launch);

    /// Valid until the next launch.
    CpuChecker beginLaunch(const Launch& launch, void** arguments);
    /// Each kind once.
    std::vector<std::string> takeWarnings() { return std::exchange(_warnings, {}); }

private:
    struct Target
    {
        std::size_t argument;
        Bounds bounds;
        bool declared;
        CpuRange range = {};
    };

    // These throw Error, with the cause alone, to stop the kernel.
    CpuRange judge(const CpuEvent& event, long long& started);
    CpuRange judgeAccess(const CpuEvent& event);
    /// Reports an access that is in no memory of the kernel's.
    void judgeStray(const CpuEvent& event);
    std::optional<CpuRange> variableAt(const CpuEvent& event) const;

    /// The nearest line that the user wrote, if there is one.
    Origin originOf(const CpuEvent& event) const;
    std::string locate(const CpuEvent& event, const std::string& cause) const;
    void warnOnce(std::atomic<bool>& said, const CpuEvent& event, const std::string& cause);

    const CheckedCode& _code;
    std::size_t _dynamicSharedBytes;
    double _timeLimit;
    std::vector<Target> _targets;  ///< What the kernel has pointers to.
    std::vector<CpuRange> _images; ///< What its accessors, textures and surfaces reach.

    std::atomic<bool> _saidStrayRead{false};
    std::atomic<bool> _saidUndeclaredWrite{false};
    std::mutex _mutex;
    std::vector<std::string> _warnings;
};

} // namespace osgCuda::detail

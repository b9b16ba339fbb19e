#include "backend/cpu/BlockScheduler.h"

#include "base/Errors.h"
#include "platform/Pages.h"

#include <boost/context/fiber.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <array>
#include <vector>

namespace osgCuda::detail {
namespace {

namespace context = boost::context;

constexpr unsigned warpSize = 32;

class LazyStack
{
public:
    explicit LazyStack(std::size_t index) : _stagger(index % 61 * 64) {}

    context::stack_context allocate() const
    {
        void* base = mapStack(bytes);
        if (base == nullptr)
            fail("there is no memory for the stacks of a block's threads");

        context::stack_context stack;
        stack.size = bytes - _stagger;
        stack.sp = static_cast<char*>(base) + stack.size;
        return stack;
    }

    static void deallocate(context::stack_context& stack) noexcept
    {
        void* base = static_cast<char*>(stack.sp) - stack.size;
#ifdef __SANITIZE_ADDRESS__
        __asan_unpoison_memory_region(base, bytes); // A fiber's first frame never returns to do it.
#endif
        unmapStack(base, bytes);
    }

private:
    static constexpr std::size_t bytes = cpuFiberStackBytes;
    std::size_t _stagger; ///< Keeps the stacks' tops from sharing cache sets.
};

/// One worker's fibers. They are kept from block to block, each waiting at the end of its loop.
class Scheduler
{
public:
    Scheduler() = default;
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;

    /// Lets the fibers return. Boost would throw on each stack, which is slow and confuses AddressSanitizer.
    ~Scheduler()
    {
        _kernel = nullptr;
        for (unsigned i = 0; i < _threads.size(); ++i)
            if (_threads[i].state == State::Done)
                resume(i);
    }

    void run(const CpuKernel& kernel, const CpuLaunch& launch, unsigned long long block)
    {
        _kernel = &kernel;
        _launch = &launch;
        _block = block;
        _count = launch.block[0] * launch.block[1] * launch.block[2];
        _failure[0] = '\0';
        _stuck = false;
        while (_threads.size() < _count)
            addThread();
        for (unsigned i = 0; i < _count; ++i)
            _threads[i].state = State::Runnable;

        do {
            for (unsigned first = 0; first < _count; first += warpSize)
                runWarp(first, std::min(first + warpSize, _count));
        } while (releaseBlock());

        if (_failure[0] != '\0')
            fail("{}", _failure.data());
        if (_stuck)
            fail("in block {}, a warp operation waits for lanes that never reach it; its mask must name only those "
                 "that do",
                 block);
    }

private:
    enum class State { Runnable, WaitingForWarp, WaitingForBlock, Done };

    struct Thread
    {
        context::fiber fiber;
        State state = State::Done;
        unsigned mask = 0;
        unsigned long long value = 0;
    };

    void addThread()
    {
        const auto index = static_cast<unsigned>(_threads.size());
        context::fiber fiber(
            std::allocator_arg, LazyStack(index), [this, index](context::fiber&& caller) -> context::fiber {
                for (_caller = std::move(caller); _kernel != nullptr; suspend(State::Done)) {
                    std::array<char, cpuMessageBytes> message; // Written only on failure.
                    // After a failure none starts or goes on: each might run for the time limit, or on unwritten
                    // memory.
                    if (_failure[0] == '\0' &&
                        !_kernel->runThread(*_launch, _block, index, &Scheduler::wait, this, message.data()) &&
                        _failure[0] == '\0')
                        _failure = message;
                }
                return std::move(_caller);
            });
        _threads.push_back({std::move(fiber)});
    }

    void suspend(State state)
    {
        _current->state = state;
        _caller = std::move(_caller).resume();
    }

    static const CpuMeeting* wait(void* self, bool wholeBlock, unsigned mask, unsigned long long value)
    {
        auto& scheduler = *static_cast<Scheduler*>(self);
        scheduler._current->mask = mask;
        scheduler._current->value = value;
        scheduler.suspend(wholeBlock ? State::WaitingForBlock : State::WaitingForWarp);
        if (scheduler._failure[0] != '\0')
            return nullptr;
        return wholeBlock ? &scheduler._blockMeeting : &scheduler._warpMeeting;
    }

    void resume(unsigned index)
    {
        _current = &_threads[index];
        _current->fiber = std::move(_current->fiber).resume();
    }

    /// Until each of the warp's threads is done or at the block's barrier.
    void runWarp(unsigned first, unsigned end)
    {
        for (unsigned i = first; i < end; ++i)
            if (_threads[i].state == State::Runnable)
                resume(i);
        while (const unsigned lanes = nextGroup(first, end)) {
            _warpMeeting.lanes = lanes;
            for (unsigned i = first; i < end; ++i)
                _warpMeeting.values[i - first] = _threads[i].value;
            for (unsigned i = first; i < end; ++i)
                if ((lanes >> (i - first) & 1U) != 0)
                    resume(i);
        }
    }

    /// Lanes that all wait with one mask, of which none is missing. Threads that have returned do not count.
    unsigned nextGroup(unsigned first, unsigned end)
    {
        unsigned incomplete = 0;
        for (unsigned leader = first; leader < end; ++leader) {
            if (_threads[leader].state != State::WaitingForWarp || _threads[leader].mask == 0)
                continue;
            const unsigned mask = _threads[leader].mask;
            unsigned expected = 1U << (leader - first);
            unsigned arrived = 0;
            for (unsigned i = first; i < end; ++i) {
                const unsigned lane = 1U << (i - first);
                expected |= _threads[i].state != State::Done ? mask & lane : 0;
                arrived |= _threads[i].state == State::WaitingForWarp && _threads[i].mask == mask ? lane : 0;
            }
            if ((expected & ~arrived) == 0)
                return expected;
            incomplete = arrived;
        }
        if (const unsigned lanes = rearmostLanes(first, end))
            return lanes;
        // Letting them through brings every fiber to its end, ready for the next block; then the launch fails.
        _stuck = _stuck || incomplete != 0;
        return incomplete;
    }

    /// Of those that wait with no mask.
    unsigned rearmostLanes(unsigned first, unsigned end) const
    {
        unsigned lanes = 0;
        unsigned long long position = ~0ULL;
        for (unsigned i = first; i < end; ++i)
            if (const Thread& thread = _threads[i];
                thread.state == State::WaitingForWarp && thread.mask == 0 && thread.value <= position)
                lanes = (std::exchange(position, thread.value) == thread.value ? lanes : 0) | 1U << (i - first);
        return lanes;
    }

    bool releaseBlock()
    {
        _blockMeeting.arrived = _blockMeeting.votes = 0;
        for (unsigned i = 0; i < _count; ++i)
            if (_threads[i].state == State::WaitingForBlock) {
                _threads[i].state = State::Runnable;
                ++_blockMeeting.arrived;
                _blockMeeting.votes += _threads[i].value != 0 ? 1 : 0;
            }
        return _blockMeeting.arrived > 0;
    }

    const CpuKernel* _kernel = nullptr;
    const CpuLaunch* _launch = nullptr;
    unsigned long long _block = 0;
    unsigned _count = 0;
    context::fiber _caller;
    std::vector<Thread> _threads;
    Thread* _current = nullptr;
    CpuMeeting _warpMeeting{};
    CpuMeeting _blockMeeting{};
    std::array<char, cpuMessageBytes> _failure{};
    bool _stuck = false;
};

} // namespace

void runBlockOnFibers(const CpuKernel& kernel, const CpuLaunch& launch, unsigned long long block)
{
    thread_local Scheduler scheduler;
    scheduler.run(kernel, launch, block);
}

} // namespace osgCuda::detail

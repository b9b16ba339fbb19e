#include "platform/Crash.h"

#include <csignal>
#include <vector>

namespace osgCuda::detail {
namespace {

class SignalStack
{
public:
    SignalStack()
    {
        stack_t stack{};
        if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0)
            return;
        _bytes.resize(65536);
        stack = {_bytes.data(), 0, _bytes.size()};
        sigaltstack(&stack, nullptr);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;

    ~SignalStack()
    {
        const stack_t none{nullptr, SS_DISABLE, 0};
        if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && stack.ss_sp == _bytes.data())
            sigaltstack(&none, nullptr);
    }

private:
    std::vector<char> _bytes;
};

} // namespace

std::atomic<const char*>& runningPass()
{
    static std::atomic<const char*> label{nullptr};
    return label;
}

void ensureSignalStack()
{
    thread_local const SignalStack stack;
}

} // namespace osgCuda::detail

// What the compiler's sanitizers call in a checked kernel. It is compiled apart, without them, and linked to the
// kernel. Only the quick tests are here; the library judges the rest.
#include <osgCuda/kernels/PrintField.h>
#include <osgCuda/kernels/cpu/Abi.h>

using namespace osgCuda::detail;
using Address = unsigned long;

namespace {

constexpr unsigned rememberedRanges = 8;
constexpr unsigned stepsBetweenTicks = 65521; // A prime, so that ticks come to every place in a loop.

/// The name tells the library that no kernel may write it.
thread_local struct
{
    CpuWatch* watch;
    CpuRange known[rememberedRanges];
    unsigned next;
    unsigned steps;
    long long started;
} osgcuda_state;

/// Leaves the kernel if the library says so. The compiler believes that hooks never throw, hence the jump.
__attribute__((noinline)) void ask(CpuEvent event)
{
    auto& state = osgcuda_state;
    CpuWatch* watch = osgcuda_swap_watch(nullptr);
    osgcuda_locate_thread(event.thread);
    event.stackTop = watch->stackTop;
    CpuRange range{};
    if (!watch->checker->judge(watch->checker->self, event, range, state.started, watch->message))
        __builtin_longjmp(watch->exit, 1);
    if (range.bytes != 0)
        state.known[state.next++ % rememberedRanges] = range;
    state.watch = watch;
}

__attribute__((always_inline)) inline void check(Address address, Address bytes, bool writes,
                                                 const char* cause = nullptr)
{
    const auto& state = osgcuda_state;
    const char here = 0;
    if (state.watch == nullptr || bytes == 0 ||
        CpuRange{Address(&here), state.watch->stackTop - Address(&here), true}.holds(address, bytes))
        return;
    for (const CpuRange& range : state.known)
        if (range.holds(address, bytes) && (range.writable || !writes))
            return;
    ask({CpuEvent::Access, __builtin_return_address(0), address, bytes, writes, cause});
}

} // namespace

#define OSGCUDA_HOOKS(bytes)                                                                                           \
    void __asan_load##bytes##_noabort(Address address)                                                                 \
    {                                                                                                                  \
        check(address, bytes, false);                                                                                  \
    }                                                                                                                  \
    void __asan_store##bytes##_noabort(Address address)                                                                \
    {                                                                                                                  \
        check(address, bytes, true);                                                                                   \
    }

extern "C" {

OSGCUDA_HOOKS(1)
OSGCUDA_HOOKS(2)
OSGCUDA_HOOKS(4)
OSGCUDA_HOOKS(8)
OSGCUDA_HOOKS(16)

void __asan_loadN_noabort(Address address, Address bytes)
{
    check(address, bytes, false);
}
void __asan_storeN_noabort(Address address, Address bytes)
{
    check(address, bytes, true);
}
void __asan_handle_no_return() {}

// The linker sends the kernel's calls here.
void* __real_memmove(void*, const void*, Address);
void* __real_memset(void*, int, Address);
void* __wrap_memmove(void* to, const void* from, Address bytes)
{
    check(Address(from), bytes, false);
    check(Address(to), bytes, true);
    return __real_memmove(to, from, bytes);
}
void* __wrap_memcpy(void*, const void*, Address) noexcept __attribute__((alias("__wrap_memmove")));
void* __wrap_memset(void* to, int value, Address bytes)
{
    check(Address(to), bytes, true);
    return __real_memset(to, value, bytes);
}

int __wrap_printf(const char* format, ...)
{
    check(Address(format), 1, false, unfitPrintCause);
    __builtin_va_list values;
    __builtin_va_start(values, format);
    for (const char* at = format; *at != 0;) {
        const PrintField field(at);
        at += field.length;
        if (field.kind == PrintField::Unknown)
            break;
        for (unsigned star = 0; star < field.stars; ++star)
            __builtin_va_arg(values, int);
        if (field.kind == PrintField::Double)
            __builtin_va_arg(values, double);
        if (field.kind == PrintField::Double || field.kind == PrintField::Text)
            continue;
        const Address value = __builtin_va_arg(values, Address); // An int too has a register or a word of the stack.
        if (field.kind == PrintField::Count)
            check(value, sizeof(int), true, unfitPrintCause);
        else if (field.surelyReads() && value != 0)
            check(value, 1, false, unfitPrintCause);
    }
    __builtin_va_end(values);
    __builtin_va_start(values, format);
    const int result = __builtin_vprintf(format, values);
    __builtin_va_end(values);
    return result;
}

/// As the sanitizers' own runtime has it.
struct Mismatch
{
    const void* place[3];
    unsigned char logOfAlignment;
    unsigned char kind;
};

/// An address is misaligned, or past the end of an array whose size the compiler knows.
void __ubsan_handle_type_mismatch_v1(const Mismatch* mismatch, Address address)
{
    constexpr unsigned char store = 1;
    const Address alignment = 1UL << mismatch->logOfAlignment;
    if (osgcuda_state.watch != nullptr)
        ask({address % alignment != 0 ? CpuEvent::Misaligned : CpuEvent::Overrun, __builtin_return_address(0), address,
             alignment, mismatch->kind == store});
}

void __ubsan_handle_divrem_overflow()
{
    osgcuda_stop("an integer is divided by zero", __builtin_return_address(0));
}

/// For each basic block.
void __sanitizer_cov_trace_pc()
{
    auto& state = osgcuda_state;
    const char here = 0;
    if (state.watch == nullptr)
        return;
    if (Address(&here) < state.watch->stackTop - state.watch->stackBytes)
        osgcuda_stop("the stack overflows, as in an endless recursion", __builtin_return_address(0));
    if (++state.steps % stepsBetweenTicks == 0)
        ask({CpuEvent::Tick, __builtin_return_address(0)});
}

void osgcuda_stop(const char* cause, const void* code)
{
    ask({CpuEvent::Stop, code, 0, 0, false, cause});
    __builtin_unreachable();
}

CpuWatch* osgcuda_swap_watch(CpuWatch* watch)
{
    CpuWatch* before = osgcuda_state.watch;
    osgcuda_state.watch = watch;
    return before;
}

void osgcuda_check_write(const void* address, Address bytes)
{
    check(Address(address), bytes, true);
}

void osgcuda_begin_thread()
{
    osgcuda_state.started = 0;
}

extern __thread volatile bool osgcuda_moved_on;

__attribute__((visibility("default"))) void osgcuda_interrupt(Address code)
{
    if (osgcuda_state.watch == nullptr)
        return;
    if (osgcuda_moved_on)
        osgcuda_begin_thread();
    osgcuda_moved_on = false;
    ask({CpuEvent::Interrupt, reinterpret_cast<const void*>(code + 1)}); // As if it were a return address.
}

bool osgcuda_run_watched(CpuWatch& watch, bool afresh, void (*run)(void*), void* data)
{
    if (afresh)
        osgcuda_state = {};
    if (__builtin_setjmp(watch.exit) != 0)
        return false;
    osgcuda_state.watch = &watch;
    run(data);
    osgcuda_state.watch = nullptr;
    return true;
}
}

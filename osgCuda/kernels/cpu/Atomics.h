// CUDA's atomics, for the types that CUDA has them for. Each returns the old value.
#pragma once

namespace osgCuda::detail {

template <class T, class Change> T atomicUpdate(T* address, Change change)
{
#ifdef OSGCUDA_CPU_CHECKS
    osgcuda_check_write(address, sizeof(T)); // g++ does not check an exchange.
#endif
    T old;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    for (T next = change(old);
         !__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);)
        next = change(old);
    return old;
}

} // namespace osgCuda::detail

#define OSGCUDA_ATOMIC(T, name, expression)                                                                            \
    inline T name(T* address, T value)                                                                                 \
    {                                                                                                                  \
        return osgCuda::detail::atomicUpdate(address, [value]([[maybe_unused]] T old) -> T { return expression; });    \
    }

#define OSGCUDA_INTEGER_ATOMICS(T)                                                                                     \
    inline T atomicAdd(T* address, T value)                                                                            \
    {                                                                                                                  \
        return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);                                                   \
    }                                                                                                                  \
    inline T atomicCAS(T* address, T expected, T value)                                                                \
    {                                                                                                                  \
        return __sync_val_compare_and_swap(address, expected, value);                                                  \
    }                                                                                                                  \
    OSGCUDA_ATOMIC(T, atomicExch, value)                                                                               \
    OSGCUDA_ATOMIC(T, atomicMin, min(old, value))                                                                      \
    OSGCUDA_ATOMIC(T, atomicMax, max(old, value))                                                                      \
    OSGCUDA_ATOMIC(T, atomicAnd, old& value)                                                                           \
    OSGCUDA_ATOMIC(T, atomicOr, old | value)                                                                           \
    OSGCUDA_ATOMIC(T, atomicXor, old ^ value)

OSGCUDA_INTEGER_ATOMICS(int)
OSGCUDA_INTEGER_ATOMICS(unsigned)
OSGCUDA_INTEGER_ATOMICS(unsigned long long)
OSGCUDA_ATOMIC(int, atomicSub, int(unsigned(old) - unsigned(value)))
OSGCUDA_ATOMIC(unsigned, atomicSub, old - value)
OSGCUDA_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
OSGCUDA_ATOMIC(unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
OSGCUDA_ATOMIC(long long, atomicMin, min(old, value))
OSGCUDA_ATOMIC(long long, atomicMax, max(old, value))
OSGCUDA_ATOMIC(float, atomicAdd, old + value)
OSGCUDA_ATOMIC(double, atomicAdd, old + value)
OSGCUDA_ATOMIC(float, atomicExch, value)
#undef OSGCUDA_INTEGER_ATOMICS
#undef OSGCUDA_ATOMIC

inline void __threadfence()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
inline void __threadfence_system()
{
    __threadfence();
}
inline void __threadfence_block()
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

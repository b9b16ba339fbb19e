// What PTX that is written out as C++ calls. It runs on the look-alike's threads, textures and surfaces.
#pragma once

#include <osgCuda/kernels/PrintField.h>
#include <osgCuda/kernels/cpu/Glsl.h>

#undef volatile

extern "C" {
int clock_gettime(int, long*) noexcept;
void* malloc(size_t) noexcept;
void free(void*) noexcept;
}

namespace ptx {

using namespace osgCuda::detail;

// Threads, as a shader names them.

#define gl_LocalInvocationID threadIdx
#define BLOCK blockIdx
#define THREAD threadRank()
#define LANE uint(osgCuda::detail::lane())

constexpr struct
{
    uvec4 operator[](int row) const { return row == 0 ? uvec4() : uvec4(gridDim.x, gridDim.y, gridDim.z); }
} U;

/// `place` is the user's file and line.
[[noreturn]] __attribute__((cold, noinline)) inline void fail(const char* place, const char* cause)
{
    Failure failure;
    snprintf(failure.message, sizeof failure.message, "%s: %s, in thread (%u, %u, %u) of the grid", place, cause,
             blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
             blockIdx.z * blockDim.z + threadIdx.z);
    throw failure;
}

inline uint64_t nanoseconds()
{
    long time[2];
    clock_gettime(1, time);
    return uint64_t(time[0] * 1000000000 + time[1]);
}

// A GPU gives all ones for a division by zero.
template <class T> T divided(T a, T b)
{
    return b == 0 ? ~T(0) : T(-1) < 0 && b == T(-1) ? -a : a / b;
}
template <class T> T rest(T a, T b)
{
    return b == 0 ? ~T(0) : T(-1) < 0 && b == T(-1) ? 0 : a % b;
}

// Memory

template <size_t Size, size_t Alignment> struct Bytes
{
    alignas(Alignment) uchar bytes[Size];
};

alignas(256) static thread_local uchar sharedBytes[STATIC_SHARED_BYTES + cpuSharedBytes];

template <class T> T load(const uchar* address)
{
    T value;
    memcpy(&value, address, sizeof value);
    return value;
}
template <class T> void store(uchar* address, T value)
{
    memcpy(address, &value, sizeof value);
}
template <class T> T loadInOrder(const uchar* address)
{
    return __atomic_load_n((const T*)address, __ATOMIC_ACQUIRE);
}
template <class T> void storeInOrder(uchar* address, T value)
{
    __atomic_store_n((T*)address, value, __ATOMIC_RELEASE);
}

template <class T, bool OfOneBlock, class Change> T update(uchar* address, Change change)
{
    if (!OfOneBlock)
        return atomicUpdate((T*)address, change);
    const T old = load<T>(address);
    store(address, change(old));
    return old;
}

__attribute__((always_inline)) inline const char* stackPointer()
{
    return (const char*)__builtin_frame_address(0);
}

struct Thread
{
    const char* stackTop; ///< Where the kernel's frame lies.
    uint calls = 0;
    uint64_t started = 0;
};

/// A variable of a running function whose address is taken. They form a list, which each call passes on.
struct Local
{
    const Local* outer;
    Thread* thread;
    const uchar* start = nullptr;
    size_t bytes = 0;
};

/// A fiber has this much below the kernel's frame.
constexpr long stackBytes = 540 << 10;

inline bool isShared(uint64_t address)
{
    return address - uint64_t(sharedBytes) < sizeof sharedBytes;
}
inline bool isLocal(uint64_t address, const Local* local)
{
    while (local != nullptr && address - uint64_t(local->start) >= local->bytes)
        local = local->outer;
    return local != nullptr;
}

__attribute__((noinline)) inline void checkStack(const char* place, const char* top)
{
    if (top - stackPointer() > stackBytes)
        fail(place, "the stack overflows, as in an endless recursion");
}

/// The checks in PTX time loops, and a recursion needs none to go on for ever.
inline void checkTime(const char* place, Thread& thread, uint64_t limit)
{
    if (++thread.calls % 4096 != 0)
        return;
    const uint64_t now = nanoseconds();
    thread.started = thread.started == 0 ? now : thread.started;
    if (now - thread.started <= limit)
        return;
    char cause[128];
    snprintf(cause, sizeof cause, "one thread has run for the time limit of %g s, as in an endless recursion",
             double(limit) / 1e9);
    fail(place, cause);
}

/// Whether it is that of one of the module's. It is defined after them.
static bool isFunction(uint64_t address);

// Meetings, as a shader writes them.

/// Waits until no other lane of the warp is at an earlier `position` in the code. Returns those that are at this one.
inline uint converge(uint64_t position)
{
    return osgcuda_wait(false, 0, position)->lanes;
}

struct Warp
{
    uint mask;
    bool countsMembers;
    const CpuMeeting* meeting = nullptr;
};

constexpr bool missed = false;
static uint fault;
#define ORDER_MEMORY
#define LANES_OF_WARP (warp.countsMembers ? meetWarp(warp.mask, 0).lanes : 0)
#define barrier() __syncthreads()
#define tally(slot, value) uint(__syncthreads_count(value))
#define warpBarrier() __syncwarp(warp.mask)
#define ballot(truth) __ballot_sync(warp.mask, truth)
#define publish(value) warp.meeting = &meetWarp(warp.mask, uint(value))
#define valueOfLane(source) valueOf<uint>(*warp.meeting, int(source))
#define lanesEqualTo(value) __match_any_sync(warp.mask, value)

// Images

__attribute__((noinline)) inline const CpuObject& textureOf(const char* place, uint64_t handle, ImageKind kind,
                                                            bool wantsFloats, int channels)
{
    if (handle == 0)
        fail(place, "the pass has no such texture");
    const CpuObject& texture = objectOf(handle, false, kind);
    if (wantsFloats != (isFloat(texture.image.format.element) || texture.normalizedRead))
        fail(place, wantsFloats
                        ? "tex2D reads floats, but the texture gives integers; for floats, set read = \"normalized\""
                        : "tex2D reads integers, but the texture gives floats");
    if (!texture.isAccessor && channels > storedChannels(texture.image.format.layout))
        fail(place, "tex2D reads more channels than the texture has");
    return texture;
}

/// At a position in 256ths of a pixel.
inline uvec4 texelAt(const CpuObject& texture, long x, long y)
{
    const Element element = texture.image.format.element;
    if (isFloat(element) || texture.normalizedRead)
        return bitCast<uvec4>(sampleFloats(texture, x, y));
    const PixelBits bits = texelBits(texture, x >> 8, y >> 8);
    const auto channel = [&](int i) { return integerChannel(bits, element, i); };
    return {channel(0), channel(1), channel(2), channel(3)};
}

__attribute__((noinline)) inline uvec4 sample(const CpuObject& texture, float x, float y)
{
    return texelAt(texture, fixedPoint(texture, x, texture.image.width), fixedPoint(texture, y, texture.image.height));
}

inline uvec4 fetch(const CpuObject& texture, int index)
{
    return uint(index) < uint(texture.image.width) ? texelAt(texture, 256L * index, 0) : uvec4();
}

inline uvec4 gather(CpuObject texture, float x, float y, int channel)
{
    texture.linearFilter = true;
    const long left = fixedPoint(texture, x, texture.image.width) & -256;
    const long bottom = fixedPoint(texture, y, texture.image.height) & -256;
    const auto at = [&](long right, long up) {
        return texelAt(texture, left + 256 * right, bottom + 256 * up)[channel];
    };
    return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

template <size_t Size, bool Writes>
void moveInSurface(uint64_t surface, ImageKind kind, int x, int y, int z, cudaSurfaceBoundaryMode mode, uvec4& v)
{
    if (surface == 0)
        stop("%s", "the pass has no such surface");
    if (void* address = surfaceAddress<Bytes<Size, 1>>(surface, x, y, mode, kind, z))
        Writes ? memcpy(address, &v, Size) : memcpy(&v, address, Size);
}

// CUDA's runtime, called as the module's own functions are.

inline bool allocate(const Local*, uchar* result, uchar* bytes)
{
    store(result, malloc(load<size_t>(bytes)));
    return false;
}

inline bool release(const Local*, uchar* address)
{
    free(load<void*>(address));
    return false;
}

inline bool failAssertion(const Local*, uchar* condition, uchar* file, uchar* line, uchar*, uchar*)
{
    osgcuda_fail_assertion(load<const char*>(file), load<int>(line), load<const char*>(condition));
}

/// Each value lies at a multiple of its size.
inline bool print(const Local*, uchar* result, uchar* format, uchar* values)
{
    uint64_t next = load<uint64_t>(values);
    const auto take = [&](auto type) {
        next = ((next + sizeof type - 1) & -sizeof type) + sizeof type;
        return load<decltype(type)>((const uchar*)(next - sizeof type));
    };
    char text[4096] = "";
    size_t end = 0;
    for (const char* at = load<const char*>(format); *at != 0 && end + 1 < sizeof text;) {
        const PrintField field(at);
        const auto put = [&](auto value) {
            char pattern[64] = "";
            for (size_t i = 0, to = 0; i < field.length && to + 16 < sizeof pattern; ++i)
                if (at[i] == '*')
                    to += size_t(snprintf(pattern + to, 16, "%d", take(0)));
                else if (at[i] != 'l' || field.kind != PrintField::String) // A GPU has no wide strings.
                    pattern[to++] = at[i];
            end += size_t(max(snprintf(text + end, sizeof text - end, pattern, take(value)), 0));
        };
        if (field.kind == PrintField::Count || field.kind == PrintField::Unknown) {
            snprintf(text + end, sizeof text - end, "%s", at); // The places of further values are unknown.
            break;
        }
        if (field.kind == PrintField::Text)
            text[end++] = *at;
        else
            field.kind == PrintField::Double ? put(0.0) : field.kind == PrintField::Int ? put(0) : put(0L);
        at += field.length;
    }
    store(result, printf("%s", text));
    return false;
}

} // namespace ptx

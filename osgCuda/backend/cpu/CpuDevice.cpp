#include "backend/cpu/CpuDevice.h"

#include "backend/cpu/CpuCompiler.h"
#include "backend/cpu/CpuModule.h"
#include "base/Errors.h"
#include "platform/Pages.h"

#include <chrono>

#include <algorithm>

namespace osgCuda::detail {
namespace {

/// What kernels get `pointers` to lies between margins.
Memory allocateAligned(std::size_t bytes, bool pointers = false)
{
    constexpr std::size_t alignment = 256; // As cuMemAlloc has.
    std::shared_ptr<void> memory;
    // The system may grant more than it has, and then kill the process at the first write.
    if (counters().liveBytes + bytes < physicalMemory())
        memory = pointers ? mapWithMargins(bytes, cpuMarginBytes)
                          : std::shared_ptr<void>(std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment),
                                                  std::free);
    if (memory == nullptr)
        fail("out of memory: cannot allocate {} bytes", bytes);
    struct Owner
    {
        std::shared_ptr<void> memory;
        std::unique_ptr<Tally> tally;
    };
    return ownedBy(Owner{memory, std::make_unique<Tally>()}, memory.get(), bytes);
}

class CpuArray final : public Array
{
public:
    explicit CpuArray(const Shape& shape) : Array(shape), _pixels(allocateAligned(shape.bytes())) {}

    ImageView input() override { return viewOf(reinterpret_cast<unsigned long long>(_pixels.address())); }

    ImageView output() override { return input(); }
    unsigned long long texture(const Sampling& sampling) override { return object(false, sampling); }
    unsigned long long surface() override { return object(true, {}); }
    void* hostPixels() override { return _pixels.address(); }
    const Memory& memory() const { return _pixels; }

private:
    unsigned long long object(bool surface, const Sampling& s)
    {
        CpuObject& object = _objects[{surface, s.normalizedRead, s.linearFilter, s.wrap, s.normalizedCoordinates}];
        object = {
            input(), surface, s.normalizedRead, s.linearFilter, s.normalizedCoordinates, static_cast<CpuWrap>(s.wrap)};
        return reinterpret_cast<unsigned long long>(&object);
    }

    Memory _pixels;
    std::map<std::tuple<bool, bool, bool, Sampling::Wrap, bool>, CpuObject> _objects;
};

class CpuStopwatch final : public Stopwatch
{
public:
    void start() override { _start = std::chrono::steady_clock::now(); }
    void stop() override { _taken = std::chrono::steady_clock::now() - _start; }
    std::optional<double> microseconds() const override { return _taken.count(); }

private:
    std::chrono::steady_clock::time_point _start;
    std::chrono::duration<double, std::micro> _taken{};
};

class CpuDevice final : public Device
{
public:
    std::shared_ptr<const Compiler> compiler() const override { return _compiler; }

    std::unique_ptr<Module> load(const Binary& binary, const KernelSource& source) override
    {
        return std::make_unique<CpuModule>(*this, binary, source);
    }
    std::unique_ptr<Array> createArray(const Shape& shape) override { return std::make_unique<CpuArray>(shape); }
    Table makeTable(const Memory& memory, const Argument& argument) override
    {
        const Format format = argument.format;
        const Sampling& s = argument.sampling;
        const ImageView row{reinterpret_cast<std::uintptr_t>(memory.address()),
                            static_cast<int>(memory.bytes / static_cast<std::size_t>(pixelBytes(format))), 1, format,
                            false};
        const auto object = std::make_shared<CpuObject>(CpuObject{
            row, false, s.normalizedRead, s.linearFilter, s.normalizedCoordinates, static_cast<CpuWrap>(s.wrap)});
        return tableOwning(reinterpret_cast<std::uintptr_t>(object.get()), std::pair(object, memory));
    }
    std::unique_ptr<Stopwatch> makeStopwatch() override { return std::make_unique<CpuStopwatch>(); }
    Memory allocate(std::size_t bytes) override { return allocateAligned(bytes, true); }
    Memory allocateHost(std::size_t bytes) override { return allocateAligned(bytes); }

    void upload(const Memory& to, const void* from) override
    {
        std::copy_n(static_cast<const char*>(from), to.bytes, static_cast<char*>(to.address()));
    }
    void upload(Array& to, const void* from) override { upload(memoryOf(to), from); }
    void download(const Memory& to, const Memory& from) override
    {
        std::memcpy(to.address(), from.address(), from.bytes);
    }
    void download(const Memory& to, Array& from) override { download(to, memoryOf(from)); }
    void copy(const Memory& to, const Memory& from) override { download(to, from); }
    void copy(Array& to, const Memory& from) override { copy(memoryOf(to), from); }
    void copy(const Memory& to, Array& from) override { copy(to, memoryOf(from)); }
    void fill(Array& array, const PixelBits& pattern) override { fill(memoryOf(array), pattern); }
    void fill(const Memory& memory, const PixelBits& pattern) override
    {
        PixelBits* rest =
            std::fill_n(static_cast<PixelBits*>(memory.address()), memory.bytes / sizeof pattern, pattern);
        std::memcpy(rest, &pattern, memory.bytes % sizeof pattern);
    }

private:
    static const Memory& memoryOf(Array& array) { return static_cast<CpuArray&>(array).memory(); }

    std::shared_ptr<const Compiler> _compiler = std::make_shared<CpuCompiler>();
};

} // namespace

std::shared_ptr<Device> openCpu()
{
    return std::make_shared<CpuDevice>();
}

} // namespace osgCuda::detail

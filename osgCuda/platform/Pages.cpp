#include "platform/Pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace osgCuda::detail {

std::size_t physicalMemory()
{
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::shared_ptr<void> mapWithMargins(std::size_t bytes, std::size_t margin)
{
    const std::size_t whole = bytes + 2 * margin;
    void* base = mmap(nullptr, whole, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) // NOLINT(performance-no-int-to-ptr): the system's macro.
        return nullptr;
    const std::shared_ptr<void> pages(static_cast<char*>(base) + margin, [=](void*) { munmap(base, whole); });
    return mprotect(pages.get(), bytes, PROT_READ | PROT_WRITE) == 0 ? pages : nullptr;
}

void* mapStack(std::size_t bytes)
{
    void* base =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED) // NOLINT(performance-no-int-to-ptr): the system's macro.
        return nullptr;
    mprotect(base, 1, PROT_NONE); // Where a process may have no more mappings, the stack goes unguarded.
    return base;
}

void unmapStack(void* base, std::size_t bytes) noexcept
{
    munmap(base, bytes);
}

} // namespace osgCuda::detail

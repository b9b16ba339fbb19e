#include "backend/Fault.h"

#include "base/Errors.h"

namespace osgCuda::detail {

Bounds Bounds::of(const Resource& resource)
{
    return {"'" + resource.name + "'", resource.bytes(), resource.count()};
}

std::string describeStray(bool writes, const Bounds& bounds, std::optional<std::ptrdiff_t> offset)
{
    const char* access = writes ? "a write" : "a read";
    const auto bytes = static_cast<std::ptrdiff_t>(bounds.bytes);
    if (!offset)
        return fmt::format("{} is outside {}", access, bounds.name);
    if (*offset >= 0 && *offset < bytes)
        return fmt::format("{} is misaligned or runs past the end of {}, at byte {} of {}", access, bounds.name,
                           *offset, bytes);
    if (bounds.count == 0)
        return fmt::format("{} is outside {}, at byte {} of {}", access, bounds.name, *offset, bytes);
    const std::ptrdiff_t stride = bytes / static_cast<std::ptrdiff_t>(bounds.count);
    return fmt::format("{} is outside {}, at index {} of {}", access, bounds.name,
                       (*offset - (*offset < 0 ? stride - 1 : 0)) / stride, bounds.count);
}

std::string describeUndeclaredWrite(const Bounds& bounds)
{
    return fmt::format("it writes {}, which the pass does not list as output", bounds.name);
}

std::string locateFault(const Origin& origin, const std::string& cause, const std::array<unsigned, 3>& thread)
{
    return Error(Error::Kind::Runtime, fmt::format("{}, in thread ({}) of the grid", cause, listed(thread)), origin)
        .what();
}

} // namespace osgCuda::detail

#include "backend/Fault.h"

#include "base/Errors.h"
#include "ptx/Printf.h"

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

std::string describeTimeLimit(double seconds)
{
    return fmt::format("one thread has run for the time limit of {} s, as in an endless loop", seconds);
}

std::string describeEvent(const ptx::Module& module, const ptx::Site& site, const ptx::Report::Event& event,
                          const std::vector<Bounds>& bounds, double timeLimit)
{
    using Site = ptx::Site;
    Bounds all{site.cause.empty() ? "all memory" : site.cause};
    for (std::size_t i = 0; i < bounds.size(); ++i)
        all = i == 0 ? bounds[0] : Bounds{all.name + " and " + bounds[i].name};
    // Only the low word of an address comes back, and one that is far outside may look right.
    const bool isKnown = bounds.size() == 1 && (event.detail + site.bytes > all.bytes ||
                                                event.detail % std::max<std::size_t>(site.bytes, 1) != 0);
    const auto cause = [&]() -> std::string {
        switch (site.kind) {
        case Site::Said: return site.cause;
        case Site::Assertion: return fmt::format("the assertion '{}' failed", ptx::literalAt(module, event.detail));
        case Site::ReportedWrite: return describeUndeclaredWrite(all);
        case Site::TimeLimit: return describeTimeLimit(timeLimit);
        case Site::OutsideImage: return "a surface access is outside the image " + all.name;
        default:
            return describeStray(site.kind == Site::StrayWrite, all,
                                 isKnown ? std::optional<std::ptrdiff_t>(static_cast<std::int32_t>(event.detail))
                                         : std::nullopt);
        }
    };
    return locateFault(module.originOf(site.location), cause(), event.thread);
}

std::vector<std::string> findingsIn(const ptx::Report& report, std::array<bool, 2>& hasWarned,
                                    const std::function<std::string(const ptx::Report::Event&)>& describe)
{
    if (report.fault.site != 0)
        fail("{}", describe(report.fault));
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < report.warnings.size(); ++i)
        if (report.warnings.at(i).site != 0 && !std::exchange(hasWarned.at(i), true))
            warnings.push_back(describe(report.warnings.at(i)));
    return warnings;
}

std::string locateFault(const Origin& origin, const std::string& cause, const std::array<unsigned, 3>& thread)
{
    return Error(Error::Kind::Runtime, fmt::format("{}, in thread ({}) of the grid", cause, listed(thread)), origin)
        .what();
}

} // namespace osgCuda::detail

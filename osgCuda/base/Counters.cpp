#include "base/Counters.h"

#include <osgCuda/Counters.h>

namespace osgCuda {

detail::AtomicCounters& detail::counters()
{
    static AtomicCounters instance;
    return instance;
}

Counters getCounters()
{
    const detail::AtomicCounters& now = detail::counters();
    return {now.handovers, now.launches,          now.compilations, now.registrations, now.allocations,
            now.waits,     now.liveRegistrations, now.liveObjects,  now.liveBytes};
}

} // namespace osgCuda

#include "compute/Counters.h"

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
    return {now.compilations, now.registrations, now.handovers};
}

} // namespace osgCuda

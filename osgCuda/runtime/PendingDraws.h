#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

namespace osgCuda::detail {

struct ViewKey;

/// The draws of a node that have been culled and have not ended, for flushResults() to wait for. Any thread may use it.
class PendingDraws
{
public:
    /// A snapshot has been taken, and will be drawn soon.
    void expect(const ViewKey* view, unsigned frameNumber);
    /// It will not be after all.
    void forget(const ViewKey* view, unsigned frameNumber);
    void begin(const ViewKey* view, unsigned frameNumber);
    void end();
    void wait();

private:
    std::mutex _mutex;
    std::condition_variable _progress;
    std::vector<std::pair<const ViewKey*, unsigned>> _expected; ///< With the frame's number.
    unsigned _drawing = 0;
};

} // namespace osgCuda::detail

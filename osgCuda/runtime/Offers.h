// How one node's images and buffers reach another on the same device.
#pragma once

#include "backend/Memory.h"
#include "model/Format.h"

#include <map>
#include <mutex>

namespace osgCuda::detail {

class BackendInstance;

struct Offer
{
    Shape shape;           ///< A buffer's width is its count.
    std::string type = {}; ///< Of a buffer's elements; empty for an image.
    Memory memory = {};    ///< As the last run left it; none before that.
};

/// What one runner exports. For the draw thread of its context.
struct Offers
{
    enum class State { Failed, Compiling, Ready };
    State state = State::Failed;
    std::map<std::string, Offer> byName;
};

/// For each backend at work, the offers of the node's runner that was prepared last: so, of the view being drawn. Any
/// thread may use it.
class OfferBoard
{
public:
    void post(const BackendInstance& backend, const std::shared_ptr<const Offers>& offers)
    {
        const std::lock_guard lock(_mutex);
        for (auto it = _latest.begin(); it != _latest.end();)
            it = it->second.expired() ? _latest.erase(it) : std::next(it);
        _latest[&backend] = offers;
    }

    /// Null if there are none.
    std::shared_ptr<const Offers> find(const BackendInstance& backend) const
    {
        const std::lock_guard lock(_mutex);
        const auto found = _latest.find(&backend);
        return found != _latest.end() ? found->second.lock() : nullptr;
    }

private:
    mutable std::mutex _mutex;
    std::map<const BackendInstance*, std::weak_ptr<const Offers>> _latest;
};

} // namespace osgCuda::detail

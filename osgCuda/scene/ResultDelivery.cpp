#include "scene/ResultDelivery.h"

#include "scene/MasterCamera.h"
#include "scene/NodeState.h"

namespace osgCuda::detail {
namespace {

/// Runs once. It comes first in the camera's chain, since the application's callbacks need not pass the call on.
class Delivery final : public osg::Callback
{
public:
    void add(KernelNode& node) { _nodes.emplace_back(&node); }

    bool run(osg::Object* camera, osg::Object* visitor) override
    {
        const osg::ref_ptr<Delivery> self = this;
        const osg::ref_ptr<osg::Callback> next = getNestedCallback();
        camera->asNode()->removeUpdateCallback(this);
        // Before any callback, which may throw.
        for (const osg::observer_ptr<KernelNode>& weak : _nodes)
            if (osg::ref_ptr<KernelNode> node; weak.lock(node))
                stateOf(*node).deliveryFrame.reset();
        for (const osg::observer_ptr<KernelNode>& weak : _nodes)
            if (osg::ref_ptr<KernelNode> node; weak.lock(node))
                deliverResults(*node, false);
        return !next || next->run(camera, visitor);
    }

private:
    std::vector<osg::observer_ptr<KernelNode>> _nodes;
};

} // namespace

void deliverResults(KernelNode& node, bool wait)
{
    const osg::ref_ptr<KernelNode> alive = node.referenceCount() > 0 ? &node : nullptr;
    NodeState& state = stateOf(node);
    while (std::optional<Results> results = state.feedback->results.next(wait)) {
        if (auto probed = results->images.extract(probeResult))
            state.probed = probed.mapped();
        // A copy, since it may replace itself.
        if (const auto callback = state.config.resultCallback;
            callback && !(results->images.empty() && results->buffers.empty() && results->cameras.empty()))
            callback(*results);
    }
}

void deliverResultsInUpdate(KernelNode& node, osg::NodeVisitor& visitor)
{
    NodeState& state = stateOf(node);
    if (state.feedback->results.empty())
        return;
    osg::Camera* camera = masterCameraOf(visitor);
    // One that is still pending from an earlier frame shows that the viewer does not run its camera's callbacks.
    const unsigned frame = visitor.getTraversalNumber();
    if (camera == nullptr || state.deliveryFrame.value_or(frame) != frame)
        return deliverResults(node, false);
    if (std::exchange(state.deliveryFrame, frame))
        return;
    if (dynamic_cast<Delivery*>(camera->getUpdateCallback()) == nullptr) {
        const osg::ref_ptr<Delivery> delivery = new Delivery;
        delivery->setNestedCallback(camera->getUpdateCallback());
        camera->setUpdateCallback(delivery);
    }
    static_cast<Delivery*>(camera->getUpdateCallback())->add(node);
}

} // namespace osgCuda::detail

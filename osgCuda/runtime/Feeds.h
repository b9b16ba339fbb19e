#pragma once

#include "plan/Shapes.h"
#include "runtime/Offers.h"
#include "runtime/ResourceStore.h"

namespace osgCuda::detail {

/// One runner's side of KernelNode::setInput(): what it takes from other nodes, and what it offers them.
class Feeds
{
public:
    /// Finds this frame's sources. Returns false while one of them compiles. Throws Error.
    bool find(const Setup& setup, const BackendInstance& backend);
    /// Whether the last find() met other sizes than the one before.
    bool haveChanged() const { return _changed; }
    void addFacts(ResourceTable<TextureFacts>& facts) const;
    /// Before the store's beginFrame(), once the sources have run.
    void feed(ResourceStore& resources) const;

    /// Starts each prepare, which has then failed until offer() is called.
    void post(const Snapshot& snapshot, const BackendInstance& backend);
    /// `program` is the specialized one, or null while it compiles.
    void offer(const Program* program);
    /// After the passes.
    void deliver(const Program& program, const ResourceStore& resources);

private:
    struct Source
    {
        std::shared_ptr<const Offers> offers;
        std::string output;
        Shape shape;
    };

    std::map<ResourceId, Source> _sources;
    bool _changed = false;
    std::shared_ptr<Offers> _offers = std::make_shared<Offers>();
};

} // namespace osgCuda::detail

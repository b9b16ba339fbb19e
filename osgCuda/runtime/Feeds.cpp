#include "runtime/Feeds.h"

#include "base/Errors.h"
#include "runtime/Feedback.h"

#include <climits>

namespace osgCuda::detail {

bool Feeds::find(const Setup& setup, const BackendInstance& backend)
{
    std::map<ResourceId, Source> sources;
    _changed = false;
    for (const auto& [name, input] : setup.inputs) {
        const Resource& resource = setup.program[setup.program.find(name)->resource()];
        const std::shared_ptr<const Feedback> feedback = input.source.lock();
        const std::shared_ptr<const Offers> offers = feedback ? feedback->offers.find(backend) : nullptr;
        if (!offers || offers->state == Offers::State::Failed)
            refuse(input.origin,
                   "the node that feeds '{}' has not run: it must come before this one in the same context, with the "
                   "same setBackend(), and have no error",
                   name);
        if (offers->state == Offers::State::Compiling)
            return false;
        const auto offer = offers->byName.find(input.output);
        if (offer == offers->byName.end() ||
            offer->second.type != (resource.buffer() != nullptr ? typeName(resource.buffer()->type) : ""))
            refuse(input.origin, "the node that feeds '{}' has no such {} as '{}'", name,
                   resource.buffer() != nullptr ? "buffer" : "image", input.output);
        const auto before = _sources.find(resource.id);
        _changed = _changed || before == _sources.end() || before->second.shape != offer->second.shape;
        sources[resource.id] = {offers, input.output, offer->second.shape};
    }
    _sources = std::move(sources);
    return true;
}

void Feeds::addFacts(ResourceTable<TextureFacts>& facts) const
{
    for (const auto& [resource, source] : _sources)
        facts[resource] = {source.shape.width, source.shape.height, source.shape.format, {}, source.shape.depth};
}

void Feeds::feed(ResourceStore& resources) const
{
    for (const auto& [resource, source] : _sources) {
        // A source that comes later in the frame may have been planned anew since.
        const auto offer = source.offers->byName.find(source.output);
        const bool fits = offer != source.offers->byName.end() && offer->second.shape == source.shape;
        resources.feed(resource, fits ? offer->second.memory : Memory{});
    }
}

void Feeds::post(const Snapshot& snapshot, const BackendInstance& backend)
{
    _offers->state = Offers::State::Failed;
    if (snapshot.setup->feedsOthers)
        snapshot.feedback->offers.post(backend, _offers);
}

void Feeds::offer(const Program* program)
{
    _offers->state = program != nullptr ? Offers::State::Ready : Offers::State::Compiling;
    std::map<std::string, Offer> before = std::exchange(_offers->byName, {});
    if (program == nullptr)
        return;
    for (const auto& [name, id] : program->exports) {
        const Resource& resource = (*program)[id];
        if (resource.count() > INT_MAX)
            refuse(resource.origin(), "'{}' has more than {} elements, and so cannot feed another node", name, INT_MAX);
        Offer offer = resource.image() != nullptr
                          ? Offer{resource.image()->shape}
                          : Offer{{static_cast<int>(resource.count()), 1, {}}, typeName(resource.buffer()->type)};
        if (const Offer& last = before[name]; last.shape == offer.shape && last.type == offer.type)
            offer.memory = last.memory;
        _offers->byName[name] = std::move(offer);
    }
}

void Feeds::deliver(const Program& program, const ResourceStore& resources)
{
    for (const auto& [name, id] : program.exports)
        _offers->byName.at(name).memory = resources.memory(id);
}

} // namespace osgCuda::detail

#include "binding/BindingTable.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

const BoundImage* findSource(const Snapshot& snapshot, const std::string& name)
{
    for (const BoundImages* sources : {&snapshot.setup->sources, snapshot.viewImages.get()})
        if (sources != nullptr)
            if (const auto found = sources->find(name); found != sources->end())
                return &found->second;
    return nullptr;
}

bool isWritten(const Program& program, std::size_t image)
{
    return program.display == image || program.isWritten(program.imageEntry(image));
}

} // namespace

void BindingTable::adopt(const Snapshot& snapshot)
{
    const Program& program = snapshot.setup->program;
    std::vector<std::unique_ptr<ImageBinding>> old = std::exchange(_slots, {});
    _connected.clear();
    _slots.resize(program.images.size());
    _sources.assign(program.images.size(), nullptr);
    for (std::size_t i = 0; i < program.images.size(); ++i) {
        const Program::Image& image = program.images[i];
        _sources[i] = findSource(snapshot, image.name);
        const BoundImage* source = program.display == i ? findSource(snapshot, displayBinding)
                                   : image.bound        ? _sources[i]
                                                        : nullptr;
        if (source == nullptr || !(image.measured || image.name == "scene"))
            continue;
        const bool written = isWritten(program, i);
        const auto same = std::find_if(old.begin(), old.end(), [&](const auto& slot) {
            return slot && slot->serves(image.name, *source, written);
        });
        _slots[i] = same != old.end() ? std::move(*same)
                                      : std::make_unique<ImageBinding>(image.name, image.spec.origin, *source, written);
    }
}

bool BindingTable::refresh(osg::State& state, const Snapshot& snapshot)
{
    for (const auto& slot : _slots)
        try {
            _changed = (slot && slot->refresh(state, snapshot)) || _changed;
        } catch (...) {
            // It may have let go of its texture, whose address another can then take.
            slot->disconnect();
            _changed = true;
            throw;
        }
    return std::exchange(_changed, false);
}

bool BindingTable::anyVanished() const
{
    return std::any_of(_slots.begin(), _slots.end(), [](const auto& slot) { return slot && slot->hasVanished(); });
}

std::vector<TextureFacts> BindingTable::facts() const
{
    std::vector<TextureFacts> facts;
    facts.reserve(_slots.size());
    for (const auto& slot : _slots)
        facts.push_back(slot ? slot->facts() : TextureFacts{});
    return facts;
}

void BindingTable::supply(osg::State& state, const Program& program, const std::vector<Shape>& shapes)
{
    for (std::size_t i = 0; i < _slots.size(); ++i)
        if (_slots[i] && isWritten(program, i))
            _slots[i]->supply(state, shapes[i]);
}

std::vector<std::size_t> BindingTable::connect(Transport& transport, const Program& program, const Plan& plan)
{
    std::vector<std::size_t> fresh;
    _connected.clear();
    for (std::size_t i = 0; i < _slots.size(); ++i) {
        const Plan::Image& image = plan.images[i];
        if (!image.inTexture) {
            if (_slots[i])
                _slots[i]->disconnect();
            continue;
        }
        if (_slots[i]->connect(transport))
            fresh.push_back(i);
        _slots[i]->link()->fromGl = program.images[i].bound && image.contentMatters;
        _slots[i]->link()->toGl = image.written || program.display == i;
        _connected.push_back(_slots[i].get());
    }
    return fresh;
}

void BindingTable::disconnect()
{
    _connected.clear();
    for (const auto& slot : _slots)
        if (slot)
            slot->disconnect();
}

Link* BindingTable::linkOf(std::size_t image) const
{
    return image < _slots.size() && _slots[image] ? _slots[image]->link() : nullptr;
}

} // namespace osgCuda::detail

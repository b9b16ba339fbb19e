#include "program/Program.h"

#include <algorithm>

namespace osgCuda::detail {

Operand Program::add(const std::string& name, Lifetime lifetime, decltype(Resource::description) description)
{
    return {resources.add({ResourceId{resources.size()}, name, lifetime, std::move(description)}).id, name};
}

void Program::markUse()
{
    // What persists must outlast an edit that leaves it unused.
    for (Resource& resource : resources)
        resource.used = resource.lifetime == Lifetime::Persistent;
    const auto measure = [&](const Operand& operand) {
        if (const auto* property = operand.as<Operand::Property>())
            resources[property->of].measured = true;
        else if (operand.is<ResourceId>())
            resources[operand.resource()].measured = true;
    };
    for (const Call& call : calls) {
        std::for_each(call.args.begin(), call.args.end(), measure);
        std::for_each(call.grid.begin(), call.grid.end(), measure);
        if (call.over)
            measure(*call.over);
        for (const Use& use : call.uses)
            resources[use.resource].used = resources[use.resource].used || !call.dropped;
    }
    for (const auto& [name, result] : results)
        resources[result].used = resources[result].measured = true;
    if (display)
        resources[*display].used = resources[*display].measured = true;
}

const ImageDescription* Program::imageOf(const Operand& operand) const
{
    return operand.is<ResourceId>() ? resources[operand.resource()].image() : nullptr;
}

const BufferDescription* Program::bufferOf(const Operand& operand) const
{
    return operand.is<ResourceId>() ? resources[operand.resource()].buffer() : nullptr;
}

const Operand* Program::firstInputImage(const Call& call) const
{
    const auto found = std::find_if(call.args.begin(), call.args.end(), [&](const Operand& arg) {
        return imageOf(arg) != nullptr && !call.writes(arg.resource());
    });
    return found == call.args.end() ? nullptr : &*found;
}

bool Program::isWritten(ResourceId resource) const
{
    return std::any_of(calls.begin(), calls.end(),
                       [&](const Call& call) { return !call.dropped && call.writes(resource); });
}

std::optional<double> Program::fixedNumber(const Operand& operand) const
{
    if (const auto* literal = operand.as<Operand::Literal>())
        return literal->number;
    const auto* property = operand.as<Operand::Property>();
    if (property == nullptr)
        return std::nullopt;
    const Resource& resource = resources[property->of];
    switch (property->kind) {
    case Operand::Property::Width: return resource.image()->shape.width;
    case Operand::Property::Height: return resource.image()->shape.height;
    case Operand::Property::Pitch: return static_cast<double>(resource.image()->shape.pitch());
    default: return static_cast<double>(resource.count());
    }
}

std::vector<std::string> Program::names() const
{
    std::set<std::string> names;
    for (const Resource& resource : resources)
        names.insert(resource.name);
    for (const Parameter& parameter : parameters)
        names.insert(parameter.name);
    return {names.begin(), names.end()};
}

std::optional<Operand> Program::find(const std::string& name) const
{
    for (const Resource& resource : resources)
        if (resource.name == name)
            return Operand{resource.id, name};
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (parameters[i].name == name)
            return Operand{Operand::Parameter{i}, name};
    return std::nullopt;
}

} // namespace osgCuda::detail

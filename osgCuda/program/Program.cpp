#include "program/Program.h"

#include "base/Errors.h"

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
    const auto use = [&](ResourceId id) { resources[id].used = resources[id].measured = true; };
    for (const std::vector<Result>* some : {&results, &exports})
        for (const Result& result : *some)
            use(result.resource);
    for (const Result& result : cameraResults)
        resources[result.resource].measured = true;
    for (const Block& block : blocks)
        for (const auto& [first, second] : block.swaps) {
            use(first);
            use(second);
        }
    if (display)
        use(*display);
    for (const Draw& draw : draws)
        std::for_each(draw.grid.begin(), draw.grid.end(), measure);
    for (const Resource& resource : resources) {
        if (resource.isDrawn)
            use(resource.id);
        for (const std::optional<Operand>& followed : sizesOf(resource))
            if (followed)
                measure(*followed);
        if (resource.image() != nullptr && resource.image()->like)
            resources[*resource.image()->like].measured = true;
    }
}

const ImageDescription* Program::imageOf(const Operand& operand) const
{
    return operand.is<ResourceId>() ? resources[operand.resource()].image() : nullptr;
}

const BufferDescription* Program::bufferOf(const Operand& operand) const
{
    return operand.is<ResourceId>() ? resources[operand.resource()].buffer() : nullptr;
}

bool Program::isCounter(const Operand& operand) const
{
    const BufferDescription* buffer = bufferOf(operand);
    return buffer != nullptr && buffer->type.scalar == Scalar::Uint32 && buffer->type.lanes == 1 && buffer->count == 1;
}

void Program::requireFlat(const Operand& operand, const std::string& taker) const
{
    if (const ImageDescription* image = imageOf(operand); image != nullptr && image->kind != ImageKind::Flat)
        refuse(operand.origin,
               "{} takes only 2D images, but '{}' is {}; use a kernel with osgCuda::InputVolume or OutputVolume", taker,
               operand.name, kindName(image->kind));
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
    return isSwapped(resource) || std::any_of(calls.begin(), calls.end(),
                                              [&](const Call& call) { return !call.dropped && call.writes(resource); });
}

bool Program::isSwapped(ResourceId resource) const
{
    for (const Block& block : blocks)
        for (const auto& [first, second] : block.swaps)
            if (first == resource || second == resource)
                return true;
    return false;
}

bool Program::isCameraOutput(ResourceId image) const
{
    for (const Camera& camera : cameras)
        for (const auto& output : camera.outputs)
            if (output.second == image)
                return true;
    return false;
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
    case Operand::Property::Depth: return resource.image()->shape.depth;
    case Operand::Property::Pitch: return static_cast<double>(resource.image()->shape.pitch());
    default: return static_cast<double>(resource.count());
    }
}

std::vector<std::string> Program::names(const Scope& scope) const
{
    std::set<std::string> names;
    const auto add = [&](const std::string& name) {
        if (name.compare(0, scope.prefix.size(), scope.prefix) == 0)
            names.insert(name.substr(scope.prefix.size()));
    };
    for (const Resource& resource : resources)
        add(resource.name);
    for (const Parameter& parameter : parameters)
        add(parameter.name);
    for (const auto& binding : scope.bound)
        names.insert(binding.first);
    return {names.begin(), names.end()};
}

std::optional<Operand> Program::find(const std::string& name, const Scope& scope) const
{
    if (const auto binding = scope.bound.find(name); binding != scope.bound.end())
        return Operand{binding->second.meaning, binding->second.name, {}, {}, name};
    const std::string full = scope.prefix + name;
    for (const Resource& resource : resources)
        if (resource.name == full)
            return Operand{resource.id, full, {}, {}, name};
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (parameters[i].name == full)
            return Operand{Operand::Parameter{i}, full, {}, {}, name};
    if (const auto alias = aliases.find(full); alias != aliases.end())
        return Operand{alias->second.meaning, alias->second.name, {}, {}, name};
    return std::nullopt;
}

Error Program::withInclusions(const Error& error) const
{
    const std::string cause = error.what();
    Error named = error;
    for (const Inclusion& inclusion : inclusions)
        if (std::any_of(inclusion.files.begin(), inclusion.files.end(), [&](const std::string& file) {
                return ("\n" + cause).find("\n" + file + ":") != std::string::npos;
            }))
            named = includedFrom(named, inclusion.origin);
    return named;
}

} // namespace osgCuda::detail

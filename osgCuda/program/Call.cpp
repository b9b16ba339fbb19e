#include "program/Call.h"

#include <algorithm>

namespace osgCuda::detail {

Use& Call::useOf(ResourceId resource)
{
    const auto found = std::find_if(uses.begin(), uses.end(), [&](const Use& use) { return use.resource == resource; });
    return found != uses.end() ? *found : uses.emplace_back(Use{resource, Access::Read});
}

void Call::addArgument(const Operand& operand)
{
    args.push_back(operand);
    if (operand.is<ResourceId>())
        useOf(operand.resource());
}

void Call::addOutput(const Operand& resource, Access access)
{
    outputs.push_back(resource);
    useOf(resource.resource()).access = access;
}

void Call::addConstant(std::size_t constant, const Operand& buffer)
{
    constants.emplace_back(constant, buffer);
    useOf(buffer.resource());
}

bool Call::takes(const Operand& operand) const
{
    return std::any_of(args.begin(), args.end(), [&](const Operand& arg) { return arg.name == operand.name; });
}

bool Call::writes(ResourceId resource) const
{
    return std::any_of(uses.begin(), uses.end(),
                       [&](const Use& use) { return use.resource == resource && use.access != Access::Read; });
}

bool Call::replaces(const Operand& operand) const
{
    return std::any_of(uses.begin(), uses.end(),
                       [&](const Use& use) { return operand.is(use.resource) && use.access == Access::Replace; });
}

Origin originOf(const Pass::Spec& pass, const std::string& key)
{
    const auto found = pass.lines.find(key);
    return {pass.origin.file, found == pass.lines.end() ? pass.origin.line : found->second};
}

} // namespace osgCuda::detail

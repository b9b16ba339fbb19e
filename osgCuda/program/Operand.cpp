#include "program/Operand.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Program.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace osgCuda::detail {
namespace {

using Members = std::map<std::string, Operand::Meaning>;

/// What may follow the name and a dot.
Members membersOf(const Program& program, const Operand& owner)
{
    using Matrix = Operand::Matrix;
    using Property = Operand::Property;
    if (!owner.is<ResourceId>())
        return {};
    const ResourceId id = owner.resource();
    if (program[id].buffer() != nullptr)
        return {{"count", Property{id, Property::Count}}};
    return {{"width", Property{id, Property::Width}},
            {"height", Property{id, Property::Height}},
            {"depth", Property{id, Property::Depth}},
            {"pitch", Property{id, Property::Pitch}},
            {"count", Property{id, Property::Count}},
            {"projection", Matrix{id, Matrix::Projection}},
            {"inverse_projection", Matrix{id, Matrix::InverseProjection}},
            {"view", Matrix{id, Matrix::View}},
            {"inverse_view", Matrix{id, Matrix::InverseView}}};
}

Operand operandOf(const Program& program, const std::string& name, const Origin& origin, const Scope& scope)
{
    if (const std::optional<Operand> whole = program.find(name, scope))
        return *whole;
    if (name == "pass.iteration")
        return {Operand::Iteration{scope.loop}, scope.loop ? name + " of " + program.blocks[*scope.loop].label : name};
    const std::size_t dot = name.rfind('.');
    const std::string owner = name.substr(0, dot);
    const std::string member = dot == std::string::npos ? "" : name.substr(dot + 1);
    const auto among = [&](const Members& members) {
        if (members.count(member) == 0)
            refuse(origin, "unknown entry '{}'{}", name, members.empty() ? "" : suggest(member, keysOf(members)));
        return members.at(member);
    };
    using Frame = Operand::FrameValue;
    if (owner == "frame")
        return {among({{"number", Frame::Number}, {"time", Frame::Time}, {"dt", Frame::Dt}}), name};
    if (const std::optional<Operand> target = program.find(owner, scope))
        return {among(membersOf(program, *target)), target->name + "." + member};

    double number = 0;
    const char* end = name.data() + name.size();
    if (const auto [stop, error] = std::from_chars(name.data(), end, number); error != std::errc() || stop != end) {
        const std::vector<std::string> names = program.names(scope);
        refuse(origin, "'{}' is no image, buffer, parameter or number{}", name,
               suggest(nearest(name, names) ? name : owner, names));
    }
    if (long double whole = 0; name.find_first_not_of("-0123456789") == std::string::npos &&
                               (std::istringstream(name) >> whole) && whole != number)
        refuse(origin, "{}{}", name, tooManyDigits);
    return {Operand::Literal{number}, name};
}

} // namespace

bool isIdentifier(const std::string& name)
{
    const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    return !name.empty() && letter(name[0]) &&
           std::all_of(name.begin(), name.end(), [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
}

Operand Program::resolve(const std::string& entry, const Origin& origin, const Scope& scope) const
{
    const std::size_t colon = entry.find(':');
    if (colon == 0)
        refuse(origin, "'{}' lacks a type before its colon", entry);
    const std::string name = entry.substr(colon == std::string::npos ? 0 : colon + 1);
    const Operand found = operandOf(*this, name, origin, scope);
    Operand operand{found.meaning, found.name, colon == std::string::npos ? "" : entry.substr(0, colon), origin, name};
    if (const auto* matrix = operand.as<Operand::Matrix>();
        matrix != nullptr && !resources[matrix->of].image()->hasCamera)
        refuse(origin,
               "'{}' needs the camera that renders '{}'; name it with setCamera, or replay it with --input "
               "NAME.camera=FILE",
               name, resources[matrix->of].name);
    return operand;
}

Operand Program::resolveResource(const std::string& name, const Origin& origin, const Scope& scope) const
{
    Operand operand = resolve(name, origin, scope);
    if (!operand.is<ResourceId>() || !operand.prefix.empty())
        refuse(origin, "'{}' is no image or buffer", name);
    return operand;
}

} // namespace osgCuda::detail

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
            {"pitch", Property{id, Property::Pitch}},
            {"count", Property{id, Property::Count}},
            {"projection", Matrix{id, Matrix::Projection}},
            {"inverse_projection", Matrix{id, Matrix::InverseProjection}},
            {"view", Matrix{id, Matrix::View}}};
}

Operand::Meaning meaningOf(const Program& program, const std::string& name, const Origin& origin)
{
    const std::size_t dot = name.find('.');
    const std::string owner = name.substr(0, dot);
    const auto among = [&, member = dot == std::string::npos ? "" : name.substr(dot + 1)](const Members& members) {
        if (members.count(member) == 0)
            refuse(origin, "unknown entry '{}'{}", name, members.empty() ? "" : suggest(member, keysOf(members)));
        return members.at(member);
    };
    using Frame = Operand::FrameValue;
    if (owner == "frame")
        return among({{"number", Frame::Number}, {"time", Frame::Time}, {"dt", Frame::Dt}});
    if (const std::optional<Operand> target = program.find(owner))
        return dot == std::string::npos ? target->meaning : among(membersOf(program, *target));

    double number = 0;
    const char* end = name.data() + name.size();
    if (const auto [stop, error] = std::from_chars(name.data(), end, number); error != std::errc() || stop != end)
        refuse(origin, "'{}' is no image, buffer, parameter or number{}", name, suggest(owner, program.names()));
    if (long double whole = 0; name.find_first_not_of("-0123456789") == std::string::npos &&
                               (std::istringstream(name) >> whole) && whole != number)
        refuse(origin, "{}{}", name, tooManyDigits);
    return Operand::Literal{number};
}

} // namespace

bool isIdentifier(const std::string& name)
{
    const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    return !name.empty() && letter(name[0]) &&
           std::all_of(name.begin(), name.end(), [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
}

Operand Program::resolve(const std::string& entry, const Origin& origin) const
{
    const std::size_t colon = entry.find(':');
    if (colon == 0)
        refuse(origin, "'{}' lacks a type before its colon", entry);
    const std::string name = entry.substr(colon == std::string::npos ? 0 : colon + 1);
    Operand operand{meaningOf(*this, name, origin), name, colon == std::string::npos ? "" : entry.substr(0, colon),
                    origin};
    if (const auto* matrix = operand.as<Operand::Matrix>();
        matrix != nullptr && !resources[matrix->of].image()->hasCamera)
        refuse(origin, "'{}' needs the camera that renders '{}'; name it with setCamera", name,
               resources[matrix->of].name);
    return operand;
}

} // namespace osgCuda::detail

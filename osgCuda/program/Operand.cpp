// The meaning of the names and dotted entries that passes use.
#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Program.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace osgCuda::detail {
namespace {

using Kind = Operand::Kind;

template <class Items> std::optional<std::size_t> indexOf(const Items& items, const std::string& name)
{
    const auto found = std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
    return found == items.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - items.begin()));
}

Kind memberOf(const Operand& entry, const std::string& member, const std::map<std::string, Kind>& members)
{
    if (const auto found = members.find(member); found != members.end())
        return found->second;
    refuse(entry.origin, "unknown entry '{}'{}", entry.name, members.empty() ? "" : suggest(member, keysOf(members)));
}

} // namespace

bool isIdentifier(const std::string& name)
{
    const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    return !name.empty() && letter(name[0]) &&
           std::all_of(name.begin(), name.end(), [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
}

Origin originOf(const Pass::Spec& pass, const std::string& key)
{
    const auto found = pass.lines.find(key);
    return {pass.origin.file, found == pass.lines.end() ? pass.origin.line : found->second};
}

bool Program::Call::writes(const Operand& entry) const
{
    return std::any_of(outputs.begin(), outputs.end(), [&](const Operand& output) { return output.sameTarget(entry); });
}

bool Program::Call::replaces(const Operand& entry) const
{
    return std::any_of(replaced.begin(), replaced.end(),
                       [&](const Operand& output) { return output.sameTarget(entry); });
}

std::vector<std::string> Program::names() const
{
    std::set<std::string> names;
    const auto add = [&](const auto& items) {
        for (const auto& item : items)
            names.insert(item.name);
    };
    add(images);
    add(buffers);
    add(parameters);
    return {names.begin(), names.end()};
}

bool Program::isWritten(const Operand& entry) const
{
    return std::any_of(calls.begin(), calls.end(),
                       [&](const Call& call) { return !call.dropped && call.writes(entry); });
}

const Operand* Program::Call::firstInput(Operand::Kind kind) const
{
    const auto found =
        std::find_if(args.begin(), args.end(), [&](const Operand& e) { return e.kind == kind && !writes(e); });
    return found == args.end() ? nullptr : &*found;
}

std::optional<Operand> Program::find(const std::string& name) const
{
    for (const auto& [kind, index] :
         {std::pair(Kind::Image, indexOf(images, name)), std::pair(Kind::Buffer, indexOf(buffers, name)),
          std::pair(Kind::Parameter, indexOf(parameters, name))})
        if (index)
            return Operand{kind, *index, 0, {}, name, {}};
    return std::nullopt;
}

Operand Program::resolve(const std::string& entry, const Origin& origin) const
{
    Operand result;
    const std::size_t colon = entry.find(':');
    if (colon == 0)
        refuse(origin, "'{}' lacks a type before its colon", entry);
    result.prefix = colon == std::string::npos ? "" : entry.substr(0, colon);
    result.name = entry.substr(colon == std::string::npos ? 0 : colon + 1);
    result.origin = origin;

    const std::size_t dot = result.name.find('.');
    const std::string owner = result.name.substr(0, dot);
    const std::string member = dot == std::string::npos ? "" : result.name.substr(dot + 1);
    if (owner == "frame") {
        result.kind =
            memberOf(result, member, {{"number", Kind::FrameNumber}, {"time", Kind::FrameTime}, {"dt", Kind::FrameDt}});
        return result;
    }

    const std::optional<Operand> target = find(owner);
    if (!target) {
        const char* end = result.name.data() + result.name.size();
        const auto [stop, error] = std::from_chars(result.name.data(), end, result.literal);
        if (error != std::errc() || stop != end)
            refuse(origin, "'{}' is no image, buffer, parameter or number{}", result.name, suggest(owner, names()));
        if (long double whole = 0; result.name.find_first_not_of("-0123456789") == std::string::npos &&
                                   (std::istringstream(result.name) >> whole) && whole != result.literal)
            refuse(origin, "{}{}", result.name, tooManyDigits);
        return result;
    }

    result.index = target->index;
    if (dot == std::string::npos)
        result.kind = target->kind;
    else if (target->kind == Kind::Image)
        result.kind = memberOf(result, member,
                               {{"width", Kind::Width},
                                {"height", Kind::Height},
                                {"pitch", Kind::Pitch},
                                {"count", Kind::PixelCount},
                                {"projection", Kind::Projection},
                                {"inverse_projection", Kind::InverseProjection},
                                {"view", Kind::View}});
    else if (target->kind == Kind::Buffer)
        result.kind = memberOf(result, member, {{"count", Kind::ElementCount}});
    else
        result.kind = memberOf(result, member, {});
    if (result.isMatrix() && !images[result.index].hasCamera)
        refuse(origin, "'{}' needs the camera that renders '{}'; name it with setCamera", result.name, owner);
    return result;
}

} // namespace osgCuda::detail

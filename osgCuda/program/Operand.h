#pragma once

#include <osgCuda/Error.h>

#include <optional>
#include <variant>

namespace osgCuda::detail {

/// A place in a program's table of resources, and in every table that follows it.
enum class ResourceId : std::size_t {};

/// An entry of a pass's `args`, or a name in its pixel code, and what it means.
struct Operand
{
    struct Parameter
    {
        std::size_t index;
    };
    struct Literal
    {
        double number;
    };
    struct Property
    {
        enum Kind { Width, Height, Depth, Pitch, Count };
        ResourceId of;
        Kind kind;
    };
    enum class FrameValue { Number, Time, Dt };
    /// Of the camera that renders an image.
    struct Matrix
    {
        enum Kind { Projection, InverseProjection, View, InverseView };
        ResourceId of;
        Kind kind;
    };
    struct Iteration
    {
        std::optional<std::size_t> block; ///< None outside any repeat.
    };
    using Meaning = std::variant<Literal, ResourceId, Parameter, Property, FrameValue, Matrix, Iteration>;

    Meaning meaning;
    std::string name;        ///< Operands of one name mean the same.
    std::string prefix = {}; ///< "texture" of "texture:scene".
    Origin origin = {};
    std::string local = name; ///< As its pass spells it, which differs within a nested pipeline.

    /// Null if it means something else.
    template <class Kind> const Kind* as() const { return std::get_if<Kind>(&meaning); }
    template <class Kind> bool is() const { return std::holds_alternative<Kind>(meaning); }
    bool is(ResourceId id) const { return is<ResourceId>() && resource() == id; }
    /// For one that is a resource.
    ResourceId resource() const { return std::get<ResourceId>(meaning); }
};

bool isIdentifier(const std::string& name);

} // namespace osgCuda::detail

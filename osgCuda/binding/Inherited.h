#pragma once

#include <osgUtil/StateGraph>

#include <optional>

namespace osgCuda::detail {

/// Whether a value that is set further up replaces one that is set below.
inline bool overrides(unsigned above, unsigned below)
{
    return (above & osg::StateAttribute::OVERRIDE) != 0 && (below & osg::StateAttribute::PROTECTED) == 0;
}

/// Whether the mode is on at that place of a cull, if any StateSet sets it.
inline std::optional<bool> inheritedMode(const osgUtil::StateGraph* graph, GLenum mode)
{
    std::optional<unsigned> found;
    for (; graph != nullptr; graph = graph->_parent)
        if (const osg::StateSet* state = graph->getStateSet())
            if (const unsigned value = state->getMode(mode);
                value != osg::StateAttribute::INHERIT && (!found || overrides(value, *found)))
                found = value;
    return found ? std::optional((*found & osg::StateAttribute::ON) != 0) : std::nullopt;
}

/// The attribute that is in force there, or null.
template <class Attribute>
const Attribute* inheritedAttribute(const osgUtil::StateGraph* graph, osg::StateAttribute::Type type)
{
    const osg::StateSet::RefAttributePair* found = nullptr;
    for (; graph != nullptr; graph = graph->_parent)
        if (const osg::StateSet* state = graph->getStateSet())
            if (const auto* set = state->getAttributePair(type);
                set != nullptr && (found == nullptr || overrides(set->second, found->second)))
                found = set;
    return found != nullptr ? dynamic_cast<const Attribute*>(found->first.get()) : nullptr;
}

} // namespace osgCuda::detail

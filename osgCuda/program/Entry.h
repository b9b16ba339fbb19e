#pragma once

#include <osgCuda/Error.h>

#include <string>
#include <vector>

namespace osgCuda::detail {

/// What a pass gives to a parameter or a constant: a word, or a list for the members of a struct.
struct Entry
{
    std::string word;
    std::vector<Entry> members = {};

    bool isList() const { return !members.empty(); }
    /// Whether all its words say their types, so that the compiler need not.
    bool isTyped() const;
};

/// Throws Error.
Entry parseEntry(const std::string& text, const Origin& origin);

} // namespace osgCuda::detail

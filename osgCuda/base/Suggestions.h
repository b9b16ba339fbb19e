// What a misspelt name may have meant.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace osgCuda::detail {

template <class Map> std::vector<std::string> keysOf(const Map& map)
{
    std::vector<std::string> keys;
    keys.reserve(map.size());
    for (const auto& item : map)
        keys.push_back(item.first);
    return keys;
}

/// The one that takes the fewest edits to reach from `wrong`, if it is near enough to have been meant.
std::optional<std::string> nearest(const std::string& wrong, const std::vector<std::string>& names);
/// "; did you mean 'x'?" for the nearest of `names`, or nothing.
std::string hint(const std::string& wrong, const std::vector<std::string>& names);
/// The end of a message about an unknown name: "; did you mean 'b'? There are a, b, c"
std::string suggest(const std::string& wrong, const std::vector<std::string>& names);

} // namespace osgCuda::detail

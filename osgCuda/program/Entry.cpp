#include "program/Entry.h"

#include "base/Errors.h"

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>

namespace osgCuda::detail {

bool Entry::isTyped() const
{
    return isList() ? std::all_of(members.begin(), members.end(), [](const Entry& member) { return member.isTyped(); })
                    : word.find(':') != std::string::npos;
}

Entry parseEntry(const std::string& text, const Origin& origin)
{
    constexpr int deepest = 8;
    if (text.empty() || text.front() != '{')
        return {text};
    Entry list;
    std::size_t start = 1;
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
        if (depth > deepest || (depth == 0) != (at + 1 == text.size()))
            refuse(origin, "'{:.80}' is no list, or nests more than {} deep", text, deepest);
        if (depth == 0 || (depth == 1 && text[at] == ',')) {
            const std::string member = boost::trim_copy(text.substr(start, at - start));
            if (member.empty())
                refuse(origin, "a list for a struct lacks an entry");
            list.members.push_back(parseEntry(member, origin));
            start = at + 1;
        }
    }
    return list;
}

} // namespace osgCuda::detail

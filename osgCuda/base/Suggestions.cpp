#include "base/Suggestions.h"

#include "base/Errors.h"

#include <algorithm>
#include <numeric>

namespace osgCuda::detail {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours, whatever the case.
std::size_t editsBetween(const std::string& a, const std::string& b)
{
    const auto same = [&](std::size_t i, std::size_t j) { return (a[i - 1] | ' ') == (b[j - 1] | ' '); };
    std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    std::iota(edits[0].begin(), edits[0].end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        edits[i][0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            edits[i][j] =
                std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
                edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits.back().back();
}

} // namespace

std::optional<std::string> nearest(const std::string& wrong, const std::vector<std::string>& names)
{
    constexpr std::size_t longest = 64;
    std::optional<std::string> best;
    std::size_t fewest = wrong.size() / 2 + 1;
    for (const std::string& name : names)
        if (const std::size_t edits = editsBetween(wrong.substr(0, longest), name.substr(0, longest)); edits < fewest) {
            fewest = edits;
            best = name;
        }
    return best;
}

std::string hint(const std::string& wrong, const std::vector<std::string>& names)
{
    const std::optional<std::string> meant = nearest(wrong, names);
    return meant && *meant != wrong ? "; did you mean '" + *meant + "'?" : "";
}

std::string suggest(const std::string& wrong, const std::vector<std::string>& names)
{
    const std::optional<std::string> meant = nearest(wrong, names);
    return names.empty()
               ? "; there is none"
               : fmt::format("{}here are {}", meant ? "; did you mean '" + *meant + "'? T" : "; t", listed(names));
}

} // namespace osgCuda::detail

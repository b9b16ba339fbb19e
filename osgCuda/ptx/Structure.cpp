#include "ptx/Structure.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

// Conditions nest to keep values short-lived and to skip several blocks at once, but need not. Mesa runs what is
// nested more than 80 deep as if it were not.
constexpr std::size_t deepestCondition = 24;
constexpr std::size_t deepestLoop = 24;

using Indices = std::vector<std::size_t>;

/// A block, or a loop, of one level. Its numbers of other parts are in topological order.
struct Part
{
    Indices blocks;
    Indices entries; ///< The blocks that are named from outside it.
    std::size_t edgesIn = 0;
    std::size_t edgesOut = 0;
    bool isLoop = false;
    Meeting meeting = Meeting::None;
    std::optional<std::size_t> dominator;
    Indices dominated;
    std::size_t size = 1; ///< With all that it dominates.
};

/// The parts of a kernel, or of a loop's body, where an edge to one of the `entries` leaves the level.
class Level
{
public:
    Level(const Graph& graph, const Indices& blocks, const Indices& entries)
    {
        std::map<std::size_t, std::size_t> vertices;
        for (const std::size_t block : blocks)
            vertices.emplace(block, vertices.size());
        const auto isInside = [&](std::size_t block) {
            return vertices.count(block) > 0 && std::count(entries.begin(), entries.end(), block) == 0;
        };
        boost::adjacency_list<> edges(blocks.size());
        for (const std::size_t block : blocks)
            for (const std::size_t target : graph.blocks[block].targets)
                if (isInside(target))
                    boost::add_edge(vertices[block], vertices[target], edges);

        // Tarjan's algorithm numbers the components in reverse topological order.
        Indices components(blocks.size());
        parts.resize(boost::strong_components(edges, components.data()));
        const auto partOf = [&](std::size_t block) { return parts.size() - 1 - components[vertices[block]]; };
        for (const std::size_t block : blocks) {
            Part& part = parts[partOf(block)];
            part.blocks.push_back(block);
            if (!graph.blocks[block].code.empty())
                part.meeting = std::max(part.meeting, meetingOf(graph.blocks[block].code[0]));
        }
        for (const std::size_t block : entries)
            enter(partOf(block), block, std::nullopt);
        for (std::size_t from = 0; from < parts.size(); ++from)
            for (const std::size_t block : parts[from].blocks)
                for (const std::size_t target : graph.blocks[block].targets) {
                    const bool within = isInside(target) && partOf(target) == from;
                    parts[from].isLoop = parts[from].isLoop || within;
                    parts[from].edgesOut += within ? 0 : 1;
                    if (isInside(target) && !within)
                        enter(partOf(target), target, from);
                }
    }

    /// A topological order in which all that a part dominates follows it at once.
    Indices inOrder()
    {
        Indices stack;
        for (std::size_t i = parts.size(); i-- > 0;) {
            const std::optional<std::size_t> dominator = parts[i].dominator;
            (dominator ? parts[*dominator].dominated : stack).push_back(i);
            if (dominator)
                parts[*dominator].size += parts[i].size;
        }
        Indices order;
        while (!stack.empty()) {
            const Part& part = parts[order.emplace_back(stack.back())];
            stack.pop_back();
            stack.insert(stack.end(), part.dominated.begin(), part.dominated.end());
        }
        return order;
    }

    std::vector<Part> parts;

private:
    void enter(std::size_t index, std::size_t block, std::optional<std::size_t> from)
    {
        Part& part = parts[index];
        if (std::count(part.entries.begin(), part.entries.end(), block) == 0)
            part.entries.push_back(block);
        if (part.edgesIn++ == 0)
            part.dominator = from;
        while (part.dominator != from) {
            std::optional<std::size_t>& later = part.dominator > from ? part.dominator : from;
            later = parts[*later].dominator;
        }
    }
};

class Structurer
{
public:
    explicit Structurer(const Graph& graph) : _graph(graph) {}

    /// With `idlers`, there are threads that have named none of the entries. Returns false if loops nest too deep.
    bool addLevel(const Indices& blocks, const Indices& entries, bool idlers, std::size_t loops, std::size_t depth)
    {
        struct Condition
        {
            std::size_t end;     ///< The position in the order where it closes.
            std::size_t pending; ///< The edges from within it whose blocks are yet to come.
        };
        Level level(_graph, blocks, entries);
        const Indices order = level.inOrder();
        std::vector<Condition> open{{order.size() + 1, entries.size() + (idlers ? 1 : 0)}};
        const auto close = [&] {
            const std::size_t pending = open.back().pending;
            open.pop_back();
            open.back().pending += pending;
            statements.push_back({Statement::End});
        };

        for (std::size_t position = 0; position < order.size(); ++position) {
            const Part& part = level.parts[order[position]];
            const bool meets = part.meeting != Meeting::None;
            while (open.size() > 1 && meets)
                close();
            const bool byAll = open.back().pending == part.edgesIn;
            open.back().pending -= part.edgesIn;
            if (!byAll && !meets) {
                open.push_back({position + (depth + open.size() < deepestCondition ? part.size : 1), 0});
                statements.push_back({Statement::If, part.entries});
            }
            if (part.isLoop) {
                statements.push_back({Statement::Loop, part.entries, part.meeting});
                if (loops == deepestLoop || !addLevel(part.blocks, part.entries, meets, loops + 1, depth + open.size()))
                    return false;
                statements.push_back({Statement::End});
            } else {
                statements.push_back({meets ? Statement::Meet : Statement::Code, part.blocks, part.meeting, byAll});
            }
            open.back().pending += part.edgesOut;
            while (open.back().end == position + 1)
                close();
        }
        return true;
    }

    std::vector<Statement> statements;

private:
    const Graph& _graph;
};

} // namespace

std::optional<std::vector<Statement>> structure(const Graph& graph)
{
    Indices reachable;
    for (std::size_t i = 0; i < graph.blocks.size(); ++i) // The exit is empty, and needs no place.
        if (!graph.blocks[i].targets.empty())
            reachable.push_back(i);
    Structurer structurer(graph);
    if (!structurer.addLevel(reachable, {Graph::entry}, false, 0, 0))
        return std::nullopt;
    return std::move(structurer.statements);
}

} // namespace osgCuda::detail::ptx

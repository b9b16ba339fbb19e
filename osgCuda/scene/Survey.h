#pragma once

#include <osg/Group>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace osgCuda::detail {

/// Stands for the transforms on a path, which give all below them one matrix. 0 is for none.
using TransformKey = std::size_t;
TransformKey extended(TransformKey key, const osg::Transform& transform);

/// The names and transforms among a group's children in one frame, whether a camera sees them or not.
struct Survey
{
    Survey() = default;
    explicit Survey(osg::Group& group);

    /// Of the first node with each name, from its children's coordinates to the group's.
    std::map<std::string, osg::Matrixd> named;
    std::unordered_map<TransformKey, osg::Matrixd> transforms;
    bool hasUnnamed = false; ///< Some drawable has no name on its path.
};

/// The numbers of the `id` outputs of one node. Names get theirs in alphabetical order from 1, and keep them; those
/// that appear later follow. Several culls may use it at once.
class IdTable
{
public:
    struct Ids
    {
        std::map<std::string, unsigned> numbers;
        std::map<unsigned, std::string> names;
    };

    std::shared_ptr<const Ids> idsFor(const Survey& survey);

private:
    std::mutex _mutex;
    std::shared_ptr<const Ids> _ids = std::make_shared<Ids>();
};

/// Whether what is below a camera belongs to a picture of its own, or to a HUD, and so is no part of the world.
bool isApart(const osg::Camera& camera);

} // namespace osgCuda::detail

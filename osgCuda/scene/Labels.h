#pragma once

#include "scene/SurfaceCuller.h"

#include <osg/Image>

namespace osgCuda::detail {

/// How a camera saw its node's children in one frame.
struct Sighting
{
    osg::Matrixd view;
    osg::Matrixd projection;
    std::shared_ptr<const Survey> survey;
};

/// Numbers the drawables of one frame, so that those with one id and one motion have one label. 0 is for what got none.
class Labels
{
public:
    /// `ids` and `before` are null if ids or motion are not wanted. All must outlast it.
    Labels(const IdTable::Ids* ids, const Survey& now, const Survey* before);

    unsigned of(const SurfaceCuller::Lineage& lineage);
    std::size_t size() const { return _entries.size(); }
    /// Makes the image the table that the shaders read.
    void write(osg::Image& table, const Sighting& now, const Sighting& before) const;

private:
    using Entry = std::pair<unsigned, TransformKey>; ///< The id, and the transforms if they have moved.

    const IdTable::Ids* _ids;
    const Survey& _now;
    const Survey* _before;
    std::map<Entry, unsigned> _entries;
};

} // namespace osgCuda::detail

#pragma once

#include "model/Types.h"

#include <osg/PrimitiveSet>
#include <osg/TextureBuffer>

#include <map>
#include <memory>
#include <vector>

namespace osgCuda::detail {

/// What a node has bound to a buffer: an array or index list, perhaps of a TextureBuffer; or as a draw count, an array
/// of our own. Copies of a node share it, and geometries hold it weakly.
struct BoundArray
{
    osg::ref_ptr<osg::BufferData> data;
    osg::ref_ptr<osg::TextureBuffer> texture = {};
    std::vector<osg::ref_ptr<osg::PrimitiveSet>> counted = {}; ///< Empty unless it is a draw count.

    /// Of a TextureBuffer, what that has now, which may be null.
    osg::BufferData* current() const
    {
        return texture ? const_cast<osg::BufferData*>(texture->getBufferData()) : data.get();
    }
};

using BoundArrays = std::map<std::string, std::shared_ptr<const BoundArray>>;

} // namespace osgCuda::detail

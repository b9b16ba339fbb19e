#pragma once

#include <osg/BufferObject>
#include <osg/ValueObject>

namespace osgCuda::detail {

constexpr const char* readAtCount = "osgCuda.readAtCount";
/// Of a flat array: the numbers in each of a result's vectors, or the last of several extents of its .npy.
constexpr const char* lastExtent = "osgCuda.lastExtent";
/// Of an image with slices, since it may have just one.
constexpr const char* hasSlices = "osgCuda.hasSlices";

template <class Data> osg::ref_ptr<Data> markedAsRead(const osg::ref_ptr<Data>& data)
{
    data->setUserValue(readAtCount, data->getModifiedCount());
    return data;
}

/// Whether readImage() or readArray() made it, and it has not been dirtied since.
inline bool isAsRead(const osg::BufferData& data)
{
    unsigned count = 0;
    return data.getUserValue(readAtCount, count) && count == data.getModifiedCount();
}

/// For what was just read, and is handed on only as const. Draws then use it where it is, and need no copy.
template <class Data> osg::ref_ptr<const Data> frozen(const osg::ref_ptr<Data>& data)
{
    data->setDataVariance(osg::Object::STATIC);
    return data;
}

inline bool isFrozen(const osg::BufferData& data)
{
    return data.getDataVariance() == osg::Object::STATIC && isAsRead(data);
}

} // namespace osgCuda::detail

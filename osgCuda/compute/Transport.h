#pragma once

#include "compute/Device.h"
#include "pipeline/GlImage.h"

namespace osgCuda::detail {

/// One GL image as a device's array.
class Link
{
public:
    virtual ~Link() = default;

    /// Valid between Transport::acquire() and release().
    virtual Array& array() = 0;

    bool fromGl = false; ///< The kernels need what the texture holds.
    bool toGl = false;   ///< The texture needs what the kernels leave.
};

/// Brings GL's textures to a device and back. Used on the draw thread, with GL and the device current.
class Transport
{
public:
    virtual ~Transport() = default;

    /// Null if this transport does not take the image, which must then be staged.
    virtual std::unique_ptr<Link> link(const GlImage& image) = 0;

    /// One handover: all of a frame's links go in one call each way.
    virtual void acquire(const std::vector<Link*>& links) = 0;
    virtual void release(const std::vector<Link*>& links) = 0;

    /// In place of release() after a failure: waits for whatever did start, and gives GL its textures as they are.
    virtual void abandon() noexcept {}
};

} // namespace osgCuda::detail

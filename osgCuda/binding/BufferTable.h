#pragma once

#include "backend/Transport.h"
#include "gl/Buffer.h"
#include "plan/Plan.h"

#include <osg/BufferObject>

namespace osgCuda::detail {

/// The arrays and index lists that a node binds, and those that take its draw counts.
using BoundBuffers = std::map<std::string, osg::ref_ptr<osg::BufferData>>;

/// The GL object of data that has a buffer object, with what is dirty uploaded. It leaves GL's bindings as they are.
osg::GLBufferObject& compiledObjectOf(const osg::BufferData& data, unsigned contextID);

/// All of one runner's buffers that GL has: OSG's, which it follows from frame to frame, and its own for draws. For the
/// draw thread. Errors name the buffer.
class BufferTable
{
public:
    void adopt(const Program& program, const BoundBuffers& bound);

    /// Once in a frame. Returns whether it has dropped a link, since the storage has changed.
    bool refresh(unsigned contextID);

    /// Links the buffers that the plan has in GL, and no others. Returns those of OSG's whose links are new.
    std::vector<ResourceId> connect(Transport& transport, const Program& program, const Plan& plan);
    void disconnect();

    // Null or 0 for one that is not connected.
    Link* linkOf(const Resource& buffer) const;
    GLuint nameOf(const Resource& buffer) const;

private:
    struct Binding
    {
        osg::ref_ptr<osg::BufferData> data;
        Origin origin;
        std::size_t bytes = 0; ///< That the program expects of `data`.
        unsigned modifiedCount = 0;
        osg::ref_ptr<osg::GLBufferObject> object; ///< Held, so that no other takes its address.
        std::optional<gl::Buffer> own;            ///< Where there is no `data`.
        GlBuffer buffer;
        std::unique_ptr<Link> link; // Last, so that it is unregistered before the buffer goes.
    };

    static void refresh(const std::string& name, Binding& binding, unsigned contextID);

    std::map<std::string, Binding> _bindings;
};

} // namespace osgCuda::detail

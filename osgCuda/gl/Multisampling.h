#pragma once

#include <osg/GLExtensions>

namespace osgCuda::detail::gl {

/// OSG takes any function that it can link as supported, and libglvnd exports them all. So on other drivers than
/// NVIDIA's, it calls NVIDIA's function for multisampled renderbuffers, which does nothing, and renders unsampled.
/// Call this with the context current, before a camera's framebuffer is set up.
inline void mendMultisampling(unsigned contextID)
{
    osg::GLExtensions& extensions = *osg::GLExtensions::Get(contextID, true);
    if (extensions.glRenderbufferStorageMultisampleCoverageNV != nullptr &&
        !osg::isGLExtensionSupported(contextID, "GL_NV_framebuffer_multisample_coverage"))
        extensions.glRenderbufferStorageMultisampleCoverageNV = nullptr;
}

} // namespace osgCuda::detail::gl

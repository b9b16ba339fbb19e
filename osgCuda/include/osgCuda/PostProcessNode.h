#pragma once

#include <osgCuda/KernelNode.h>

namespace osgCuda {

/// Runs the pipeline on the images `scene`, `depth` and `stencil` of each view, and shows the result in their place.
/// While kernels compile, and after an error, the scene shows unprocessed.
///
/// Its scope decides when it runs: the render order, draw camera and once-a-frame settings of a KernelNode do not
/// apply.
class OSGCUDA_EXPORT PostProcessNode : public KernelNode
{
public:
    using Scope = Pipeline::Scene::Scope;

    PostProcessNode();
    PostProcessNode(const PostProcessNode& other, const osg::CopyOp& copy = osg::CopyOp::SHALLOW_COPY);
    META_Node(osgCuda, PostProcessNode)

    /// Scope::View processes all that the camera draws, and changes nothing else. By default the node renders its
    /// children alone, and writes their depth, so that its siblings compose with the result. The setting outlasts
    /// a new pipeline.
    void setScope(Scope scope);

    /// With Scope::Children, blends the result over what is behind it by its alpha, as for an effect over a sky box.
    /// Otherwise it is opaque.
    void setBlending(bool blend);

protected:
    ~PostProcessNode() override = default;
};

} // namespace osgCuda

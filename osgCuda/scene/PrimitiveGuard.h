#pragma once

#include "scene/BoundArray.h"

#include <osg/Geometry>

namespace osgCuda::detail {

/// Draws a geometry as OSG does, but for the primitive sets whose count or indices kernels write. It is changed only
/// while no draw of that geometry runs, as any DYNAMIC one is.
class PrimitiveGuard final : public osg::Drawable::DrawCallback
{
public:
    PrimitiveGuard() = default;
    PrimitiveGuard(const PrimitiveGuard& other, const osg::CopyOp& copy);
    META_Object(osgCuda, PrimitiveGuard)

        /// That of the geometry, which gets one if it has no draw callback. Throws Error if it has another.
        static PrimitiveGuard& on(osg::Geometry& geometry);

    /// A draw count counts for as long as a node binds it. Indices stay guarded, since GL keeps what kernels wrote.
    void add(const std::shared_ptr<const BoundArray>& bound);

    void drawImplementation(osg::RenderInfo& info, const osg::Drawable* drawable) const override;

private:
    /// Returns false if no kernel has a say in it.
    bool draw(osg::State& state, const osg::PrimitiveSet& set, unsigned vertices) const;

    std::vector<std::weak_ptr<const BoundArray>> _bound; ///< Draw counts.
    std::vector<osg::observer_ptr<const osg::BufferData>> _written;
};

} // namespace osgCuda::detail

#include "scene/Drawings.h"

#include "program/ForEachPipeline.h"
#include "runtime/ContextState.h"

#include <osg/Depth>
#include <osg/Material>
#include <osgUtil/CullVisitor>

namespace osgCuda::detail {
namespace {

constexpr GLenum depthClamp = 0x864F;

class Drawing final : public osg::Drawable
{
public:
    Drawing(const Snapshot& snapshot, std::size_t index) : _view(snapshot.view), _setup(snapshot.setup), _index(index)
    {
        const Pipeline::Draw& spec = _setup->program.draws[index].spec;
        setSupportsDisplayList(false);
        setInitialBound(spec.bound);
        osg::StateSet& state = *getOrCreateStateSet();
        const bool lit = spec.lighting.value_or(!spec.normals.empty());
        state.setMode(GL_LIGHTING, lit ? osg::StateAttribute::ON : osg::StateAttribute::OFF);
        if (lit) {
            const osg::ref_ptr<osg::Material> material = new osg::Material;
            material->setColorMode(osg::Material::AMBIENT_AND_DIFFUSE);
            state.setAttribute(material);
            state.setMode(GL_NORMALIZE, osg::StateAttribute::ON);
        }
        if (spec.bound.valid())
            return;
        // Near and far know nothing of it, and must not cut it.
        setCullingActive(false);
        state.setMode(depthClamp, osg::StateAttribute::ON);
    }

    /// At the far plane, where the depth buffer is clear, it must still pass.
    void passAtFarPlane(bool reversed)
    {
        if (!getInitialBound().valid() && std::exchange(_reversed, reversed) != reversed)
            getStateSet()->setAttribute(new osg::Depth(reversed ? osg::Depth::GEQUAL : osg::Depth::LEQUAL));
    }

    void accept(osg::NodeVisitor& visitor) override
    {
        if (osgUtil::CullVisitor* culler = visitor.asCullVisitor())
            passAtFarPlane(culler->getCurrentRenderStage()->getClearDepth() == 0);
        osg::Drawable::accept(visitor);
    }

    void drawImplementation(osg::RenderInfo& info) const override
    {
        drawBuffers(*info.getState(), _view, *_setup, _index);
    }

private:
    std::weak_ptr<const ViewKey> _view;
    std::shared_ptr<const Setup> _setup;
    std::size_t _index;
    std::optional<bool> _reversed;
};

} // namespace

/// Stands for a group's children without being their parent, which no cull may become.
class Drawings::Children final : public osg::Node
{
public:
    explicit Children(osg::Group& group) : _group(group) { setCullingActive(false); }

    osg::BoundingSphere computeBound() const override { return _group.getBound(); }
    void traverse(osg::NodeVisitor& visitor) override { _group.osg::Group::traverse(visitor); }

private:
    osg::Group& _group;
};

void Drawings::follow(const Snapshot& snapshot)
{
    if (std::exchange(_setup, snapshot.setup) == snapshot.setup)
        return;
    _all = nullptr;
    _drawables = _setup->program.draws.empty() ? nullptr : new osg::Group;
    for (std::size_t i = 0; i < _setup->program.draws.size(); ++i)
        _drawables->addChild(new Drawing(snapshot, i));
}

void Drawings::cull(osgUtil::CullVisitor& visitor) const
{
    if (_drawables)
        _drawables->accept(visitor);
}

osg::Group& Drawings::beside(osg::Group& node)
{
    if (!_drawables)
        return node;
    if (!_all) {
        _all = new osg::Group;
        _all->addChild(new Children(node));
        _all->addChild(_drawables);
    }
    _all->getChild(0)->dirtyBound();
    return *_all;
}

osg::BoundingBox boundOfDraws(const Pipeline& pipeline)
{
    osg::BoundingBox bound;
    forEachPipeline(pipeline, [&](const Pipeline& each) {
        for (const Pipeline::Draw& draw : each.draws)
            bound.expandBy(draw.bound);
    });
    return bound;
}

} // namespace osgCuda::detail

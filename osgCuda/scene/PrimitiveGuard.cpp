#include "scene/PrimitiveGuard.h"

#include "base/Errors.h"
#include "gl/VertexArrays.h"
#include "runtime/ContextState.h"

namespace osgCuda::detail {
namespace {

unsigned verticesIn(const osg::Geometry& geometry)
{
    osg::Geometry::ArrayList arrays;
    geometry.getArrayList(arrays);
    for (unsigned i = 0; i < geometry.getNumVertexAttribArrays(); ++i)
        if (geometry.getVertexAttribArray(i) != nullptr && gl::isPerInstance(i))
            arrays.erase(std::find(arrays.begin(), arrays.end(), geometry.getVertexAttribArray(i)));
    unsigned count = geometry.getVertexArray() != nullptr ? geometry.getVertexArray()->getNumElements() : ~0U;
    for (const osg::ref_ptr<osg::Array>& array : arrays)
        if (const auto binding = array->getBinding();
            binding == osg::Array::BIND_PER_VERTEX ||
            std::count(geometry.getTexCoordArrayList().begin(), geometry.getTexCoordArrayList().end(), array) > 0)
            count = std::min(count, array->getNumElements());
    return count;
}

} // namespace

PrimitiveGuard::PrimitiveGuard(const PrimitiveGuard& other, const osg::CopyOp& copy)
    : osg::Object(other, copy), DrawCallback(other, copy), _bound(other._bound), _written(other._written)
{
}

PrimitiveGuard& PrimitiveGuard::on(osg::Geometry& geometry)
{
    if (geometry.getDrawCallback() == nullptr)
        geometry.setDrawCallback(new PrimitiveGuard);
    auto* guard = dynamic_cast<PrimitiveGuard*>(geometry.getDrawCallback());
    if (guard == nullptr)
        refuse({}, "a geometry whose indices or draw count are bound cannot have a draw callback of its own");
    return *guard;
}

void PrimitiveGuard::add(const std::shared_ptr<const BoundArray>& bound)
{
    if (bound->counted.empty()) {
        const auto isKnown = [&](const auto& known) { return !known.valid() || known == bound->data.get(); };
        _written.erase(std::remove_if(_written.begin(), _written.end(), isKnown), _written.end());
        _written.emplace_back(bound->data.get());
        return;
    }
    const auto isSpent = [&](const auto& known) { return known.expired() || known.lock() == bound; };
    _bound.erase(std::remove_if(_bound.begin(), _bound.end(), isSpent), _bound.end());
    _bound.push_back(bound);
}

bool PrimitiveGuard::draw(osg::State& state, const osg::PrimitiveSet& set, unsigned vertices) const
{
    gl::Primitives primitives{set.getMode(), 0, set.getNumIndices(), vertices,
                              static_cast<GLuint>(std::max(set.getNumInstances(), 1))};
    const bool isWritten = std::count(_written.begin(), _written.end(), &set) > 0;
    for (const std::weak_ptr<const BoundArray>& weak : _bound)
        if (const std::shared_ptr<const BoundArray> bound = weak.lock();
            bound && std::count(bound->counted.begin(), bound->counted.end(), &set) > 0)
            primitives.countBuffer = compiledObjectOf(*bound->data, state.getContextID()).getGLObjectID();
    if (!isWritten && primitives.countBuffer == 0)
        return false;
    if (primitives.count == 0)
        return true;
    if (set.getDrawElements() == nullptr) {
        primitives.first = set.index(0);
    } else {
        const osg::GLBufferObject& indices = compiledObjectOf(set, state.getContextID());
        primitives.indexBuffer = indices.getGLObjectID();
        primitives.first = static_cast<GLuint>(indices.getOffset(set.getBufferIndex()));
        primitives.indexBytes = set.getTotalDataSize() / primitives.count;
    }
    drawGuarded(state, primitives);
    return true;
}

void PrimitiveGuard::drawImplementation(osg::RenderInfo& info, const osg::Drawable* drawable) const
{
    const osg::Geometry& geometry = *drawable->asGeometry();
    osg::State& state = *info.getState();
    if ((_bound.empty() && _written.empty()) || !geometry.getUseVertexBufferObjects() || errorOf(gl::loadFunctions))
        return geometry.drawImplementation(info);

    osg::VertexArrayState& arrays = *state.getCurrentVertexArrayState();
    arrays.setVertexBufferObjectSupported(true);
    geometry.drawVertexArraysImplementation(info);
    const unsigned vertices = verticesIn(geometry);
    for (unsigned i = 0; i < geometry.getNumPrimitiveSets(); ++i) {
        if (state.getAttributeDispatchers().active())
            state.getAttributeDispatchers().dispatch(i);
        if (!draw(state, *geometry.getPrimitiveSet(i), vertices))
            geometry.getPrimitiveSet(i)->draw(state, true);
    }
    if (!state.useVertexArrayObject(geometry.getUseVertexArrayObject())) {
        arrays.unbindVertexBufferObject();
        arrays.unbindElementBufferObject();
    }
}

} // namespace osgCuda::detail

#pragma once

#include <osg/State>
#include <osg/Texture>

namespace osgCuda::detail {

bool wantsMipmaps(const osg::Texture& texture);

/// OSG makes immutable storage, which for a texture without an image has one level unless told. This tells it, for an
/// output whose filter needs more, and again after each change of size. `given` is the count that it last set. It must
/// come before OSG allocates, which a viewer does before its first cull.
void reserveMipmaps(osg::Texture& texture, unsigned& given);

/// As texture.apply(), but the storage has the size of the texture's image. Throws Error.
void applyUnscaled(osg::Texture& texture, osg::State& state);

} // namespace osgCuda::detail

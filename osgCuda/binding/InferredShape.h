#pragma once

#include "model/Format.h"

#include <osg/Texture2D>

#include <mutex>
#include <vector>

namespace osgCuda::detail {

/// The size and format that we gave to a texture that lacked them. While it still has those, they follow the input.
///
/// Views may need the one texture in several shapes. Each then has its own GL object, which it puts into the texture
/// before it runs, while those of the other views are set aside here. Draw threads share this; hold `mutex` for all.
class InferredShape
{
public:
    using TextureObject = osg::Texture::TextureObject;

    std::recursive_mutex mutex;
    int width = 0;
    int height = 0;
    GLint internalFormat = 0;
    unsigned levels = 0; ///< For reserveMipmaps().

    bool lacksSize(const osg::Texture& texture) const;
    bool lacksFormat(const osg::Texture& texture) const;

    /// Sets what the texture lacks. It gets new storage when it is next applied in that context. Throws Error.
    void reshape(osg::Texture& texture, unsigned contextID, const Shape& shape);
    /// Puts a view's object back, if it was set aside and the texture can still take its shape.
    void restore(osg::Texture& texture, unsigned contextID, const TextureObject& object, const Shape& shape);
    /// Releases the objects that no view refers to any more.
    void prune(unsigned contextID);

private:
    void give(osg::Texture& texture, const Shape& shape);
    void setAside(osg::Texture& texture, unsigned contextID);

    /// With their contextIDs. OSG frees a texture object with its context only if some texture owns it.
    std::vector<std::pair<unsigned, osg::ref_ptr<osg::Texture2D>>> _owners;
};

bool hasImage(const osg::Texture& texture);

/// Returns false for a kind of texture that cannot be sized by two numbers.
bool setSize(osg::Texture& texture, int width, int height);

} // namespace osgCuda::detail

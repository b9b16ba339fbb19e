#include "binding/ImageTracker.h"

#include "base/Errors.h"
#include "gl/Formats.h"

#include <osg/Texture2D>
#include <osg/TextureRectangle>

namespace osgCuda::detail {
namespace {

/// Where OSG keeps these, each kind of texture has its own setter.
bool setSize(osg::Texture& texture, int width, int height)
{
    if (auto* plain = dynamic_cast<osg::Texture2D*>(&texture))
        plain->setTextureSize(width, height);
    else if (auto* rectangle = dynamic_cast<osg::TextureRectangle*>(&texture))
        rectangle->setTextureSize(width, height);
    else
        return false;
    return true;
}

bool hasImage(const osg::Texture& texture)
{
    return texture.getNumImages() > 0 && texture.getImage(0) != nullptr && texture.getImage(0)->data() != nullptr;
}

bool lacksSize(const osg::Texture& texture, const InferredShape& inferred)
{
    const std::pair size(texture.getTextureWidth(), texture.getTextureHeight());
    return !hasImage(texture) &&
           (size.first == 0 || size.second == 0 || size == std::pair(inferred.width, inferred.height));
}

bool lacksFormat(const osg::Texture& texture, const InferredShape& inferred)
{
    return !hasImage(texture) &&
           (texture.getInternalFormat() == 0 || texture.getInternalFormat() == inferred.internalFormat);
}

/// RenderStage has no getter for this.
struct StageAccess : osgUtil::RenderStage
{
    static bool wasDrawn(const osgUtil::RenderStage& stage) { return stage.*(&StageAccess::_stageDrawnThisFrame); }
};

} // namespace

ImageTracker::ImageTracker(BoundImage source, bool written) : _source(std::move(source)), _written(written)
{
    if (!_source.texture)
        return;
    const GLenum target = _source.texture->getTextureTarget();
    const bool layered = target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_CUBE_MAP;
    if (!layered && target != GL_TEXTURE_2D && target != GL_TEXTURE_RECTANGLE && target != GL_TEXTURE_2D_MULTISAMPLE)
        refuse({},
               "it is an osg::{}; use a Texture2D, TextureRectangle or Texture2DMultisample, a layer of a "
               "Texture2DArray, or a face of a TextureCubeMap",
               _source.texture->className());
    if (_source.layer < 0 || (!layered && _source.layer != 0) || (target == GL_TEXTURE_CUBE_MAP && _source.layer > 5))
        refuse({}, "an osg::{} has no layer {}", _source.texture->className(), _source.layer);
}

bool ImageTracker::refresh(osg::State& state, const Snapshot& snapshot)
{
    if (_source.buffer) {
        const gl::Region region = regionOfCamera(state, snapshot);
        _vanished = region.width < 1 || region.height < 1;
        return take(_vanished ? GlImage{} : _capture.take(region));
    }

    const bool changed = refreshTexture(state);
    _vanished = !_written && _texture.shape.empty() && (_vanished || !_image.shape.empty());
    if (_texture.target == GL_TEXTURE_2D_MULTISAMPLE && !_texture.shape.empty())
        return take(_capture.take(_texture));
    _image = _texture;
    return changed;
}

bool ImageTracker::take(const GlImage& captured)
{
    const bool changed = captured.shape != _image.shape || captured.internalFormat != _image.internalFormat;
    _image = captured;
    return changed;
}

bool ImageTracker::imagesChanged()
{
    const osg::Texture& texture = *_source.texture;
    _images.resize(texture.getNumImages());
    bool changed = false;
    for (unsigned i = 0; i < _images.size(); ++i)
        if (const osg::Image* image = texture.getImage(i)) { // OSG may drop an image after its upload.
            changed = changed || _images[i] != std::pair(image, image->getModifiedCount());
            _images[i] = {image, image->getModifiedCount()};
        }
    return changed;
}

bool ImageTracker::refreshTexture(osg::State& state)
{
    const osg::Texture& texture = *_source.texture;
    const osg::Texture::FilterMode filter = texture.getFilter(osg::Texture::MIN_FILTER);
    const bool wantsMipmaps = filter != osg::Texture::LINEAR && filter != osg::Texture::NEAREST;
    const bool uploads = imagesChanged() || hasSubload(texture);
    if (_object && _object == texture.getTextureObject(state.getContextID()) && !uploads &&
        wantsMipmaps == _wantsMipmaps)
        return false;

    // OSG may specify the storage anew at each upload, under the same name.
    const bool wasUnsteady = _storageMayMove;
    _storageMayMove = _storageMayMove || (uploads && _object.valid());
    _wantsMipmaps = wantsMipmaps;
    const GlImage before = _texture;
    adopt(state);
    return _storageMayMove != wasUnsteady || before.shape != _texture.shape ||
           before.internalFormat != _texture.internalFormat || (!_storageMayMove && before.storage != _texture.storage);
}

void ImageTracker::adopt(osg::State& state)
{
    osg::Texture& texture = *_source.texture;
    const GLenum target = texture.getTextureTarget();
    const gl::Binding restore(target, 0);
    const std::lock_guard lock(_source.inferred->mutex);
    // Only GL can tell what a format becomes, and the plan needs that before it can give a size.
    if (_written && !hasImage(texture) && texture.getTextureWidth() == 0 && texture.getInternalFormat() != 0 &&
        setSize(texture, 1, 1))
        _source.inferred->width = _source.inferred->height = 1;
    texture.apply(state);

    const osg::ref_ptr<osg::Texture::TextureObject> previous = _object;
    _object = nullptr;
    _texture = {};
    const osg::ref_ptr<osg::Texture::TextureObject> object = texture.getTextureObject(state.getContextID());
    if (!object)
        return;
    GlImage image;
    image.name = object->id();
    image.target = target;
    image.layer = _source.layer;
    image.aspect = _source.aspect;
    image.storage = {object.get(), _wantsMipmaps};
    _texture = gl::describe(image);
    if (_texture.shape.empty() && !hasImage(texture) && (target == GL_TEXTURE_2D || target == GL_TEXTURE_RECTANGLE)) {
        // For some sized formats, OSG's allocation fails unless the application also gave a source format.
        glGetError();
        gl::allocate(target, texture.getTextureWidth(), texture.getTextureHeight(),
                     static_cast<GLenum>(texture.getInternalFormat()));
        _texture = gl::describe(image);
    }
    if (_texture.shape.empty())
        fail("GL cannot allocate {}x{} in the internal format {:#x}", texture.getTextureWidth(),
             texture.getTextureHeight(), texture.getInternalFormat());

    // Adding levels moves the storage, so it comes before any registration.
    const bool filterable = _texture.aspect == Aspect::Colour && !_texture.compressed &&
                            !isInteger(_texture.shape.format.element) && target != GL_TEXTURE_RECTANGLE &&
                            target != GL_TEXTURE_2D_MULTISAMPLE;
    if (_wantsMipmaps && filterable && !gl::hasMipmaps(_texture))
        gl::generateMipmaps(_texture);
    _hasMipmaps = _wantsMipmaps && filterable && gl::hasMipmaps(_texture);

    // OSG's pool hands a released object to the next texture of the same profile, which specifies new storage under
    // the old name. With a profile that nothing asks for, the object can only be deleted, and that we notice.
    const osg::Texture::TextureProfile profile = object->_profile;
    if (!hasImage(texture) && !hasSubload(texture) && object->_set != nullptr)
        object->setAllocated(profile._numMipmapLevels, profile._internalFormat, profile._width, profile._height,
                             profile._depth, -1);
    _object = object;
}

void ImageTracker::supply(osg::State& state, const Shape& shape)
{
    if (!_source.texture || (!_image.shape.empty() && _image.shape == shape))
        return;
    osg::Texture& texture = *_source.texture;
    {
        InferredShape& inferred = *_source.inferred;
        const std::lock_guard lock(inferred.mutex);
        const bool resize =
            lacksSize(texture, inferred) &&
            (shape.width != inferred.width || shape.height != inferred.height || texture.getTextureWidth() == 0);
        const auto format = static_cast<GLint>(gl::internalFormatOf(shape.format));
        const bool reformat = lacksFormat(texture, inferred) && format != texture.getInternalFormat();
        if (format == 0 && lacksFormat(texture, inferred))
            refuse({}, "GL has no textures of {}", formatName(shape.format));
        if (resize && !setSize(texture, shape.width, shape.height))
            refuse({}, "it has no size; give an osg::{} one with setTextureSize", texture.className());
        if (resize)
            std::tie(inferred.width, inferred.height) = std::pair(shape.width, shape.height);
        if (reformat) {
            texture.setInternalFormat(inferred.internalFormat = format);
            texture.setSourceFormat(pixelFormatOf(shape.format));
            texture.setSourceType(dataTypeOf(shape.format.element));
        }
        if (reformat && isInteger(shape.format.element)) { // Any other filter would make it read as black.
            texture.setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
            texture.setFilter(osg::Texture::MAG_FILTER, osg::Texture::NEAREST);
        }
        if (resize || reformat || _object)
            texture.dirtyTextureObject();
    }
    refreshTexture(state);
    _image = _texture;
    if (_image.shape != shape)
        fail("it needs to be {}x{} {}, but GL made it {}x{} {}; give it a size and a format yourself", shape.width,
             shape.height, formatName(shape.format), _image.shape.width, _image.shape.height,
             formatName(_image.shape.format));
}

TextureFacts ImageTracker::facts() const
{
    TextureFacts facts{_image.shape.width, _image.shape.height, _image.shape.format, {}};
    if (_source.buffer || _texture.target == GL_TEXTURE_2D_MULTISAMPLE || _image.aspect != Aspect::Colour ||
        _image.compressed) {
        facts.whyReadOnly = "camera buffers, depth, stencil, and compressed or multisampled textures can only be read; "
                            "write a colour texture";
        return facts;
    }

    const osg::Texture& texture = *_source.texture;
    const std::lock_guard lock(_source.inferred->mutex);
    if (_image.shape.empty())
        facts = {texture.getTextureWidth(), texture.getTextureHeight(), std::nullopt, {}};
    if (_written && lacksSize(texture, *_source.inferred))
        facts.width = facts.height = 0;
    if (_written && lacksFormat(texture, *_source.inferred))
        facts.format.reset();
    return facts;
}

gl::Region ImageTracker::regionOfCamera(osg::State& state, const Snapshot& snapshot) const
{
    const std::optional<CameraLog::Record> record = _source.camera->find(snapshot.frameNumber, snapshot.culler);
    osg::ref_ptr<osgUtil::RenderStage> stage;
    if (!record || !record->stage.lock(stage) || stage->getViewport() == nullptr)
        refuse({}, "its camera has not been drawn");
    if (record->frameNumber == snapshot.frameNumber && !StageAccess::wasDrawn(*stage))
        refuse({},
               "the node runs before that camera draws; use setRenderOrder(osg::Camera::POST_RENDER) or setDrawCamera");

    const osg::Camera::BufferComponent buffer = *_source.buffer;
    const osg::Viewport& viewport = *stage->getViewport();
    gl::Region region;
    region.framebuffer = state.getGraphicsContext() != nullptr ? state.getGraphicsContext()->getDefaultFboId() : 0;
    if (const osg::FrameBufferObject* fbo = stage->getFrameBufferObject())
        region.framebuffer = fbo->getHandle(state.getContextID());
    region.aspect = buffer >= osg::Camera::COLOR_BUFFER     ? Aspect::Colour
                    : buffer == osg::Camera::STENCIL_BUFFER ? Aspect::Stencil
                                                            : Aspect::Depth;
    region.colourBuffer += static_cast<GLenum>(std::max(buffer - osg::Camera::COLOR_BUFFER0, 0));
    region.x = static_cast<int>(viewport.x());
    region.y = static_cast<int>(viewport.y());
    region.width = static_cast<int>(viewport.width());
    region.height = static_cast<int>(viewport.height());
    return region;
}

} // namespace osgCuda::detail

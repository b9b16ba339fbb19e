#include "gl/Glew.h"

#include "gl/Scopes.h"

#include "gl/Textures.h"

namespace osgCuda::detail::gl {

namespace {

template <class Number> using Settings = std::initializer_list<std::pair<GLenum, Number>>;

const Settings<GLint> packed{{GL_PACK_ALIGNMENT, 1},      {GL_UNPACK_ALIGNMENT, 1},   {GL_PACK_ROW_LENGTH, 0},
                             {GL_UNPACK_ROW_LENGTH, 0},   {GL_PACK_SKIP_ROWS, 0},     {GL_UNPACK_SKIP_ROWS, 0},
                             {GL_PACK_SKIP_PIXELS, 0},    {GL_UNPACK_SKIP_PIXELS, 0}, {GL_PACK_IMAGE_HEIGHT, 0},
                             {GL_UNPACK_IMAGE_HEIGHT, 0}, {GL_PACK_SKIP_IMAGES, 0},   {GL_UNPACK_SKIP_IMAGES, 0},
                             {GL_PACK_SWAP_BYTES, 0},     {GL_UNPACK_SWAP_BYTES, 0}};

const Settings<GLfloat> unscaled{{GL_RED_SCALE, 1},   {GL_GREEN_SCALE, 1}, {GL_BLUE_SCALE, 1},  {GL_ALPHA_SCALE, 1},
                                 {GL_DEPTH_SCALE, 1}, {GL_RED_BIAS, 0},    {GL_GREEN_BIAS, 0},  {GL_BLUE_BIAS, 0},
                                 {GL_ALPHA_BIAS, 0},  {GL_DEPTH_BIAS, 0},  {GL_INDEX_SHIFT, 0}, {GL_INDEX_OFFSET, 0},
                                 {GL_MAP_COLOR, 0},   {GL_MAP_STENCIL, 0}};

void turn(GLenum capability, bool on)
{
    (on ? glEnable : glDisable)(capability);
}

Switches::List disturbances()
{
    Switches::List all;
    for (const GLenum capability :
         {GL_CULL_FACE, GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH, GL_RASTERIZER_DISCARD, GL_DITHER,
          GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK})
        all.emplace_back(capability, false);
    for (GLenum plane = GL_CLIP_DISTANCE0; plane < GL_CLIP_DISTANCE0 + 8; ++plane)
        all.emplace_back(plane, false);
    if (!isCoreProfile())
        all.insert(all.end(), {{GL_ALPHA_TEST, false}, {GL_POLYGON_STIPPLE, false}});
    return all;
}

} // namespace

Switches::Switches(const List& wanted)
{
    for (const auto& [capability, on] : wanted)
        if (isEnabled(capability) != on) {
            _previous.emplace_back(capability, !on);
            turn(capability, on);
        }
}

Switches::~Switches()
{
    for (const auto& [capability, on] : _previous)
        turn(capability, on);
}

PackedTransfers::PackedTransfers(GLuint buffer)
    : _pack(GL_PIXEL_PACK_BUFFER, buffer), _unpack(GL_PIXEL_UNPACK_BUFFER, buffer)
{
    for (const auto& [name, value] : packed)
        if (const GLint previous = integer(name); previous != value) {
            _store.emplace_back(name, previous);
            glPixelStorei(name, value);
        }
    if (isCoreProfile())
        return;
    for (const auto& [name, value] : unscaled)
        if (GLfloat previous = 0; glGetFloatv(name, &previous), previous != value) {
            _transfer.emplace_back(name, previous);
            glPixelTransferf(name, value);
        }
}

PackedTransfers::~PackedTransfers()
{
    for (const auto& [name, value] : _store)
        glPixelStorei(name, value);
    for (const auto& [name, value] : _transfer)
        glPixelTransferf(name, value);
}

PlainTexture::PlainTexture(const GlImage& image) : _target(image.target), _texture(image.name)
{
    const Binding binding(_target, _texture);
    set(GL_TEXTURE_SWIZZLE_RGBA, {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA});
    set(GL_TEXTURE_BASE_LEVEL, {0});
    if (image.aspect != Aspect::Colour) {
        set(GL_DEPTH_STENCIL_TEXTURE_MODE, {image.aspect == Aspect::Depth ? GL_DEPTH_COMPONENT : GL_STENCIL_INDEX});
        return;
    }
    // Stores vanish if the texture's own filters leave it incomplete, as OSG's defaults do with integers.
    if (isInteger(image.stored.element))
        set(GL_TEXTURE_MAG_FILTER, {GL_NEAREST});
    if (isInteger(image.stored.element) || (get(GL_TEXTURE_MIN_FILTER)[0] > GL_LINEAR && !hasMipmaps(image)))
        set(GL_TEXTURE_MIN_FILTER, {GL_NEAREST});
}

PlainTexture::~PlainTexture()
{
    if (_changes == 0)
        return;
    const Binding binding(_target, _texture);
    for (std::size_t i = 0; i < _changes; ++i)
        glTexParameteriv(_target, _previous.at(i).first, _previous.at(i).second.data());
}

PlainTexture::Value PlainTexture::get(GLenum name) const
{
    Value value{};
    glGetTexParameteriv(_target, name, value.data());
    return value;
}

void PlainTexture::set(GLenum name, const Value& value)
{
    if (const Value previous = get(name); previous != value) {
        _previous.at(_changes++) = {name, previous};
        glTexParameteriv(_target, name, value.data());
    }
}

PlainDraw::PlainDraw() : _switches(disturbances())
{
    // osg::State never unbinds a sampler, but leaves a default one, whose filter needs mipmaps.
    const auto active = static_cast<GLenum>(integer(GL_ACTIVE_TEXTURE));
    for (GLuint unit = 0; unit < _samplers.size(); ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        _samplers.at(unit) = static_cast<GLuint>(integer(GL_SAMPLER_BINDING));
        glBindSampler(unit, 0);
    }
    glActiveTexture(active);

    constexpr GLuint drawBuffers = 8; // What every GL 3 has.
    for (GLuint i = 1; i < drawBuffers && integer(GL_DRAW_BUFFER0 + i) != GL_NONE; ++i) {
        glGetBooleani_v(GL_COLOR_WRITEMASK, i, _masks.emplace_back().data());
        glColorMaski(i, GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    }
    if (version() >= 45 && integer(GL_CLIP_ORIGIN) == GL_UPPER_LEFT) {
        _flippedDepthMode = static_cast<GLenum>(integer(GL_CLIP_DEPTH_MODE));
        glClipControl(GL_LOWER_LEFT, *_flippedDepthMode);
    }
}

PlainDraw::~PlainDraw()
{
    if (_flippedDepthMode)
        glClipControl(GL_UPPER_LEFT, *_flippedDepthMode);
    for (GLuint i = 0; i < _masks.size(); ++i)
        glColorMaski(i + 1, _masks[i][0], _masks[i][1], _masks[i][2], _masks[i][3]);
    for (GLuint unit = 0; unit < _samplers.size(); ++unit)
        glBindSampler(unit, _samplers.at(unit));
}

} // namespace osgCuda::detail::gl

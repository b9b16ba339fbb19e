#include "runtime/TextureSlot.h"

#include "pipeline/Errors.h"

namespace osgCuda::detail {
namespace {

/// OSGCUDA_STAGING acts as a driver that refuses every texture would: for tests, and to rule zero copy out as a cause.
std::optional<gl::Staging::Route> forcedRoute()
{
    const char* variable = std::getenv("OSGCUDA_STAGING");
    const std::string route = variable != nullptr ? variable : "";
    if (route.empty())
        return std::nullopt;
    if (route != "shader" && route != "pbo")
        refuse({}, "OSGCUDA_STAGING is '", route, "'; it can be shader or pbo");
    return route == "pbo" ? gl::Staging::Route::PixelBuffer : gl::Staging::Route::Auto;
}

} // namespace

template <class Work> auto TextureSlot::named(Work work) const
{
    try {
        return work();
    } catch (const Error& error) {
        throw Error(error.kind(), text("image '", _name, "': ", error.what()), _origin);
    }
}

TextureSlot::TextureSlot(std::string name, Origin origin, const Source& source, bool written)
    : _name(std::move(name)), _origin(std::move(origin)), _written(written)
{
    named([&] { _reader.emplace(source, written); });
}

bool TextureSlot::refresh(osg::State& state, const Snapshot& snapshot)
{
    const bool changed = named([&] { return _reader->refresh(state, snapshot); });
    if (changed && !(_staging && _staging->fits(image())))
        disconnect();
    return changed;
}

void TextureSlot::supply(osg::State& state, const Shape& shape)
{
    if (image().shape != shape)
        disconnect();
    named([&] { _reader->supply(state, shape); });
}

bool TextureSlot::connect(Transport& transport)
{
    return named([&] {
        if (_link)
            return false;
        const std::optional<gl::Staging::Route> forced = forcedRoute();
        if (!image().needsStaging && !_reader->isUnsteady() && !forced)
            _link = transport.link(image());
        if (!_link) {
            _staging.emplace(image(), forced.value_or(gl::Staging::Route::Auto));
            _link = transport.link(_staging->image());
        }
        if (!_link)
            fail("CUDA registers neither its texture nor a copy of it; try the cuda-copy backend");
        return true;
    });
}

void TextureSlot::disconnect()
{
    _link.reset();
    _staging.reset();
}

void TextureSlot::addTo(Written& written) const
{
    if (_link->toGl)
        written.emplace_back(_reader->original(), linked().storage);
}

bool TextureSlot::needsFromGl(const Written& written) const
{
    return std::any_of(written.begin(), written.end(), [&](const auto& write) {
        return write.first == _reader->original() && write.second != linked().storage;
    });
}

void TextureSlot::beforeKernels()
{
    if (_staging && _link->fromGl)
        _staging->copyIn(image());
}

void TextureSlot::afterKernels()
{
    if (_staging && _link->toGl)
        _staging->copyOut(image());
    if (_link->toGl && _reader->hasMipmaps())
        gl::generateMipmaps(image());
}

} // namespace osgCuda::detail

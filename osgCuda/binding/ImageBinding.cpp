#include "binding/ImageBinding.h"

#include "base/Errors.h"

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
        refuse({}, "OSGCUDA_STAGING is '{}'; it can be shader or pbo", route);
    return route == "pbo" ? gl::Staging::Route::PixelBuffer : gl::Staging::Route::Auto;
}

} // namespace

template <class Work> auto ImageBinding::named(Work work) const
{
    try {
        return work();
    } catch (const Error& error) {
        throw Error(error.kind(), fmt::format("image '{}': {}", _name, error.what()), _origin);
    }
}

ImageBinding::ImageBinding(std::string name, Origin origin, const BoundImage& source, bool written)
    : _name(std::move(name)), _origin(std::move(origin)), _written(written)
{
    named([&] { _tracker.emplace(source, written); });
}

bool ImageBinding::refresh(osg::State& state, const CullId& cull)
{
    const bool changed = named([&] { return _tracker->refresh(state, cull); });
    if (changed && !(_staging && _staging->fits(image())))
        disconnect();
    return changed;
}

void ImageBinding::supply(osg::State& state, const Shape& shape)
{
    if (image().shape != shape)
        disconnect();
    named([&] { _tracker->supply(state, shape); });
}

bool ImageBinding::connect(Transport& transport)
{
    return named([&] {
        if (_link)
            return false;
        const std::optional<gl::Staging::Route> forced = forcedRoute();
        if (!image().needsStaging && !_tracker->storageMayMove() && !forced)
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

void ImageBinding::disconnect()
{
    _link.reset();
    _staging.reset();
}

void ImageBinding::addTo(Written& written) const
{
    if (_link->toGl)
        written.emplace_back(_tracker->original(), std::pair(linked().storage, image().shape.kind));
}

bool ImageBinding::needsFromGl(const Written& written) const
{
    return std::any_of(written.begin(), written.end(), [&](const auto& write) {
        return write.first == _tracker->original() && write.second != std::pair(linked().storage, image().shape.kind);
    });
}

void ImageBinding::beforeKernels()
{
    if (_staging && _link->fromGl)
        _staging->copyIn(image());
}

void ImageBinding::afterKernels()
{
    if (_staging && _link->toGl)
        _staging->copyOut(image());
    if (_link->toGl && _tracker->hasMipmaps())
        gl::generateMipmaps(image());
}

} // namespace osgCuda::detail

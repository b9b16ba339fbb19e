#include "backend/gl/GlBackend.h"
#include "backend/gl/Storage.h"
#include "gl/Formats.h"
#include "gl/Scopes.h"

namespace osgCuda::detail {
namespace {

/// What the links to one texture share.
struct TextureInUse
{
    TextureInUse() { ++counters().registrations; }

    std::optional<gl::PlainTexture> plain; ///< While kernels run.
    Tally tally{counters().liveRegistrations};
};

struct InPlaceLink final : Link
{
    InPlaceLink(const GlImage& image, std::shared_ptr<TextureInUse> shared)
        : view(image.shape, image), texture(std::move(shared))
    {
    }
    Array& array() override { return view; }

    GlArray view;
    std::shared_ptr<TextureInUse> texture;
};

class InPlace final : public Transport
{
public:
    std::unique_ptr<Link> link(const GlImage& image) override
    {
        if ((image.target != GL_TEXTURE_2D && image.shape.isFlat()) ||
            image.internalFormat != gl::internalFormatOf(gl::carrierOf(image.shape.format)))
            return nullptr;
        return std::make_unique<InPlaceLink>(
            image, _textures.share(image.storage, [] { return std::make_shared<TextureInUse>(); }));
    }

    void acquire(const std::vector<Link*>& links) override
    {
        for (Link* link : links) {
            const auto& own = static_cast<InPlaceLink&>(*link);
            if (!own.texture->plain)
                own.texture->plain.emplace(own.view.image());
            _acquired.push_back(own.texture.get());
        }
    }

    void release(const std::vector<Link*>& /*links*/) override
    {
        for (TextureInUse* texture : _acquired)
            texture->plain.reset();
        _acquired.clear();
    }

private:
    Shared<GlImage::Storage, TextureInUse> _textures;
    std::vector<TextureInUse*> _acquired;
};

} // namespace

std::unique_ptr<Transport> makeInPlace(const std::shared_ptr<Device>& /*device*/)
{
    return std::make_unique<InPlace>();
}

} // namespace osgCuda::detail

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
    explicit InPlaceLink(const GlBuffer& buffer)
        : view({}, {}), numbers{std::make_shared<GlAllocation>(buffer), 0, buffer.bytes}
    {
    }

    Array& array() override { return view; }
    const Memory& memory() override { return numbers; }

    GlArray view;
    std::shared_ptr<TextureInUse> texture; ///< Null for a buffer.
    Memory numbers;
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

    std::unique_ptr<Link> link(const GlBuffer& buffer) override { return std::make_unique<InPlaceLink>(buffer); }

    void acquire(const std::vector<Link*>& links) override
    {
        for (Link* link : links) {
            const auto& own = static_cast<InPlaceLink&>(*link);
            if (!own.texture) {
                gl::followDraws();
                continue;
            }
            if (!own.texture->plain)
                own.texture->plain.emplace(own.view.image());
            _acquired.push_back(own.texture.get());
        }
    }

    void release(const std::vector<Link*>& links) override
    {
        if (std::any_of(links.begin(), links.end(), [](Link* link) { return static_cast<bool>(link->memory()); }))
            gl::showToDraws();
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

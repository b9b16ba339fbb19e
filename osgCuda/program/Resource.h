#pragma once

#include "model/HostBuffer.h"
#include "program/Operand.h"

#include <osgCuda/Pipeline.h>

#include <memory>
#include <variant>

namespace osgCuda::detail {

/// One item for each resource.
template <class Item> class ResourceTable
{
public:
    ResourceTable() = default;
    explicit ResourceTable(std::size_t size) : _items(size) {}

    Item& operator[](ResourceId id) { return _items[static_cast<std::size_t>(id)]; }
    const Item& operator[](ResourceId id) const { return _items[static_cast<std::size_t>(id)]; }
    /// The item gets the id that is the size before.
    Item& add(Item item) { return _items.emplace_back(std::move(item)); }

    std::size_t size() const { return _items.size(); }
    auto begin() { return _items.begin(); }
    auto end() { return _items.end(); }
    auto begin() const { return _items.begin(); }
    auto end() const { return _items.end(); }
    bool operator==(const ResourceTable& other) const { return _items == other._items; }
    bool operator!=(const ResourceTable& other) const { return _items != other._items; }

private:
    std::vector<Item> _items;
};

enum class Lifetime {
    Transient,  ///< Starts each frame from its initial content.
    Persistent, ///< Keeps what the last frame left.
    Imported,   ///< Its content is GL's.
};

/// An image's first content, which nothing changes any more.
struct ImageData
{
    osg::ref_ptr<const osg::Image> pixels;
    Shape shape; ///< That they are converted to.
};

struct ImageDescription
{
    Pipeline::Image spec;
    std::optional<Format> format;
    std::optional<ImageData> data;
    bool hasCamera = false;
    Shape shape;                                     ///< Empty until the program is specialized.
    std::array<std::optional<Operand>, 3> size = {}; ///< What its sides follow.
    std::optional<ResourceId> like = {};             ///< Stands in for the frame, in what it does not declare.
    ImageKind kind = ImageKind::Flat;
};

struct BufferDescription
{
    Pipeline::Buffer spec;
    Type type;
    std::size_t count = 0; ///< One that follows something is known once the program is specialized.
    PixelBits initial{};   ///< 16 bytes that repeat.
    std::optional<Operand> countFrom = {};
    std::optional<ResourceId> length = {};
};

/// An image or a buffer.
struct Resource
{
    ResourceId id;
    std::string name;
    Lifetime lifetime;
    std::variant<ImageDescription, BufferDescription> description;
    bool used = false;     ///< Its content is needed.
    bool measured = false; ///< Its size is needed.
    bool isFed = false;    ///< Another node gives its size and initial content.
    bool isDrawn = false;  ///< GL needs this buffer, for a draw or as a draw count.

    /// Null if it is the other kind.
    const ImageDescription* image() const { return std::get_if<ImageDescription>(&description); }
    const BufferDescription* buffer() const { return std::get_if<BufferDescription>(&description); }

    bool isImported() const { return lifetime == Lifetime::Imported; }
    /// Whether it starts with content that somebody has asked for.
    bool hasContent() const
    {
        return isImported() || isFed ||
               std::visit([](const auto& d) { return d.spec.data || d.spec.initial; }, description);
    }
    const Origin& origin() const { return buffer() != nullptr ? buffer()->spec.origin : image()->spec.origin; }
    /// Of pixels or elements.
    std::size_t count() const { return buffer() != nullptr ? buffer()->count : image()->shape.count(); }
    std::size_t bytes() const { return buffer() != nullptr ? count() * buffer()->type.bytes : image()->shape.bytes(); }
};

/// What its sides, or its count, follow.
inline std::array<std::optional<Operand>, 3> sizesOf(const Resource& resource)
{
    return resource.image() != nullptr ? resource.image()->size
                                       : std::array<std::optional<Operand>, 3>{resource.buffer()->countFrom};
}

} // namespace osgCuda::detail

// Images and arrays as files: pictures through osgDB, and .npy.
#include <osgCuda/Files.h>

#include "base/Errors.h"
#include "base/ReadFile.h"
#include "files/DataFiles.h"
#include "files/Npy.h"
#include "platform/Files.h"
#include "program/KernelSource.h"

#include <osg/ValueObject>
#include <osgDB/FileNameUtils>
#include <osgDB/FileUtils>
#include <osgDB/Registry>

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

namespace osgCuda {
namespace {

using namespace detail;

// How a .npy's numbers are taken.
constexpr std::array<std::pair<Scalar, Element>, 8> elements{{{Scalar::Uint8, Element::Unorm8},
                                                              {Scalar::Uint16, Element::Unorm16},
                                                              {Scalar::Half, Element::Half},
                                                              {Scalar::Float, Element::Float},
                                                              {Scalar::Int8, Element::Int8},
                                                              {Scalar::Int16, Element::Int16},
                                                              {Scalar::Int32, Element::Int32},
                                                              {Scalar::Uint32, Element::Uint32}}};

bool isNpy(const std::string& file)
{
    return osgDB::getLowerCaseFileExtension(file) == "npy";
}

std::string locate(const std::string& file)
{
    std::string path = osgDB::findDataFile(file);
    if (path.empty())
        refuse({file, 0}, "no such file");
    return path;
}

osg::ref_ptr<osg::Image> imageOf(Npy array, const Origin& origin)
{
    const std::size_t channels = array.shape.size() == 3 ? array.shape[2] : 1;
    const auto fits = [](std::size_t side) { return side >= 1 && side <= maxImageSide; };
    if (array.shape.size() < 2 || array.shape.size() > 3 || channels < 1 || channels > 4 || !fits(array.shape[0]) ||
        !fits(array.shape[1]))
        refuse(origin, "the shape ({}) is no image's: (height, width) or (height, width, 1 to 4 channels)",
               listed(array.shape));
    if (array.scalar == Scalar::Double || array.scalar == Scalar::Bool) {
        array.bytes = toBytes(*toOsgArray(numberType(array.scalar), array.bytes.data(), array.bytes.size()),
                              numberType(Scalar::Float), origin);
        array.scalar = Scalar::Float;
    }
    const auto* found =
        std::find_if(elements.begin(), elements.end(), [&](const auto& e) { return e.first == array.scalar; });
    if (found == elements.end())
        refuse(origin, "images have no 64-bit integers; save it as int32 or uint32");

    constexpr std::array<Layout, 4> layouts{Layout::R, Layout::RG, Layout::RGB, Layout::RGBA};
    auto* data = new unsigned char[array.bytes.size()];
    const std::size_t pitch = array.bytes.size() / array.shape[0];
    for (std::size_t y = 0; y < array.shape[0]; ++y)
        std::memcpy(data + y * pitch, &array.bytes[(array.shape[0] - 1 - y) * pitch], pitch);
    return adoptPixels(
        {static_cast<int>(array.shape[1]), static_cast<int>(array.shape[0]), {found->second, layouts.at(channels - 1)}},
        data);
}

Npy npyOf(const HostImage& image)
{
    const auto [width, height, format] = image.shape;
    const auto* found = std::find_if(elements.begin(), elements.end(), [element = format.element](const auto& e) {
        return dataTypeOf(e.second) == dataTypeOf(element);
    });
    Npy array{found->first, {static_cast<std::size_t>(height), static_cast<std::size_t>(width)}, {}};
    const int channels = visibleChannels(format.layout);
    if (channels > 1)
        array.shape.push_back(static_cast<std::size_t>(channels));
    for (auto y = static_cast<std::size_t>(height); y-- > 0;)
        for (std::size_t at = 0; at < image.shape.pitch(); at += static_cast<std::size_t>(pixelBytes(format))) {
            const unsigned char* pixel = &image.bytes[y * image.shape.pitch() + at];
            array.bytes.insert(array.bytes.end(), pixel,
                               pixel + std::ptrdiff_t{channels} * elementBytes(format.element));
        }
    return array;
}

/// The nearest that a kind of picture holds. Of the common kinds, only PNG takes 16 bits.
HostImage pictureOf(HostImage image, const std::string& extension)
{
    const Format from = image.shape.format;
    const bool deep = extension == "png" && (from.element == Element::Unorm16 || from.element == Element::Uint16);
    const bool floats = extension == "exr";
    const bool keepsAlpha = extension != "jpg" && extension != "jpeg" && extension != "bmp" && extension != "ppm";
    if (isInteger(from.element)) // As a PostProcessNode shows them.
        image = convert(image, {deep ? Element::Uint16 : Element::Uint8, from.layout});
    if (isInteger(from.element))
        image.shape.format.element = deep ? Element::Unorm16 : Element::Unorm8;
    const bool grey = storedChannels(from.layout) == 1;
    if (grey)
        image.shape.format.layout = Layout::Luminance;
    const bool alpha = keepsAlpha && (from.layout == Layout::RGBA || from.layout == Layout::LuminanceAlpha);
    const Layout layout = alpha                                                ? Layout::RGBA
                          : grey && (extension == "png" || extension == "pgm") ? Layout::Luminance
                                                                               : Layout::RGB;
    return convert(image, {floats ? Element::Float : deep ? Element::Unorm16 : Element::Unorm8, layout});
}

/// Without its gamma chunk, which osgDB's plugin would apply to the values.
std::string withoutGamma(std::string png)
{
    for (std::size_t at = 8, size = 0; at + 12 <= png.size(); at += size) {
        std::uint32_t length = 0;
        std::memcpy(&length, &png[at], sizeof length);
        size = std::size_t{ntohl(length)} + 12;
        for (const char* chunk : {"gAMA", "sRGB", "iCCP"})
            if (size > 0 && png.compare(at + 4, 4, chunk) == 0)
                png.erase(at, std::exchange(size, 0));
    }
    return png;
}

osg::ref_ptr<osg::Image> readPicture(const std::string& path, const Origin& origin)
{
    osgDB::Registry& registry = *osgDB::Registry::instance();
    const osgDB::ReaderWriter* png =
        osgDB::getLowerCaseFileExtension(path) == "png" ? registry.getReaderWriterForExtension("png") : nullptr;
    std::istringstream stream(png != nullptr ? withoutGamma(readFile(path, {})) : "");
    osgDB::ReaderWriter::ReadResult result =
        png != nullptr ? png->readImage(stream) : registry.readImage(path, nullptr);
    if (!result.validImage())
        refuse(origin, "osgDB cannot read it as a picture: {}", result.statusMessage());
    if (std::max(result.getImage()->s(), result.getImage()->t()) > maxImageSide)
        refuse(origin, "an image has at most {} pixels a side", maxImageSide);
    return result.getImage();
}

constexpr const char* readAtCount = "osgCuda.readAtCount";

template <class Data> osg::ref_ptr<Data> markedAsRead(osg::ref_ptr<Data> data)
{
    data->setUserValue(readAtCount, data->getModifiedCount());
    return data;
}

} // namespace

bool detail::isAsRead(const osg::BufferData& data)
{
    unsigned count = 0;
    return data.getUserValue(readAtCount, count) && count == data.getModifiedCount();
}

osg::ref_ptr<osg::Image> detail::imageFromNpy(const std::string& content, const Origin& origin)
{
    return imageOf(parseNpy(content, origin), origin);
}

osg::ref_ptr<osg::Array> detail::arrayFromNpy(const std::string& content, const Origin& origin)
{
    const Npy array = parseNpy(content, origin);
    return toOsgArray(numberType(array.scalar), array.bytes.data(), array.bytes.size());
}

std::string detail::toNpy(const HostImage& image)
{
    return formatNpy(npyOf(image));
}

std::string detail::toNpy(const osg::Array& array)
{
    const Type type = elementTypeOf(array);
    Npy npy{
        type.scalar == Scalar::None ? Scalar::Uint8 : type.scalar, {array.getNumElements()}, toBytes(array, type, {})};
    if (type.lanes != 1)
        npy.shape.push_back(type.lanes != 0 ? type.lanes : type.bytes);
    return formatNpy(npy);
}

osg::ref_ptr<osg::Image> readImage(const std::string& file)
{
    const std::string path = locate(file);
    const osg::ref_ptr<osg::Image> image =
        isNpy(file) ? imageFromNpy(readFile(path, {}), {file, 0}) : readPicture(path, {file, 0});
    image->setFileName(path);
    return markedAsRead(image);
}

osg::ref_ptr<osg::Array> readArray(const std::string& file)
{
    const std::string path = locate(file);
    const osg::ref_ptr<osg::Array> array = arrayFromNpy(readFile(path, {}), {file, 0});
    array->setName(path);
    return markedAsRead(array);
}

void writeImage(const osg::Image& image, const std::string& file)
{
    const HostImage host = toHostImage(image, {file, 0});
    if (isNpy(file))
        return writeBytes(file, toNpy(host));

    const std::string extension = osgDB::getLowerCaseFileExtension(file);
    const osgDB::ReaderWriter* writer =
        extension.empty() ? nullptr : osgDB::Registry::instance()->getReaderWriterForExtension(extension);
    if (writer == nullptr)
        refuse({file, 0}, "osgDB has no plugin for pictures that end in '.{}'; use .png or .npy", extension);
    const HostImage picture = pictureOf(host, extension);
    const osg::ref_ptr<osg::Image> converted = toOsgImage(picture.shape, picture.bytes.data());
    // Through a stream where the plugin can, since plugins do not notice a full disk.
    if (std::ostringstream stream; writer->writeImage(*converted, stream).success())
        return writeBytes(file, stream.str());
    if (const auto result = writer->writeImage(*converted, file); !result.success())
        refuse({file, 0}, "osgDB cannot write such a picture ({}); use .png or .npy", result.statusMessage());
}

void writeArray(const osg::Array& array, const std::string& file)
{
    if (!isNpy(file))
        refuse({file, 0}, "a buffer can only be written as .npy");
    writeBytes(file, toNpy(array));
}

} // namespace osgCuda

#include "files/Pictures.h"

#include "base/Errors.h"
#include "model/HostImage.h"
#include "platform/Files.h"
#include "platform/SharedLibrary.h"

#include <osgDB/FileNameUtils>
#include <osgDB/Registry>

#include <mutex>
#include <set>
#include <sstream>

namespace osgCuda::detail {

namespace {

/// Null if it is not installed.
const osgDB::ReaderWriter* openImageIo()
{
    osgDB::Registry& registry = *osgDB::Registry::instance();
    // It is installed beside this library, where osgDB may not look.
    static std::once_flag tried;
    std::call_once(tried, [&] { registry.loadLibrary(ownFolder() / registry.createLibraryNameForExtension("oiio")); });
    return registry.getReaderWriterForExtension("oiio");
}

bool isAmong(const std::string& extension, const std::set<std::string>& some)
{
    return some.count(extension) > 0;
}

/// The nearest that a kind of picture holds. Of osgDB's own writers, only PNG's is trusted with more than RGB8 and
/// RGBA8.
osg::ref_ptr<const osg::Image> pictureOf(const osg::Image& source, const std::string& extension, bool rich,
                                         const Origin& origin)
{
    if (!shapeOf(source, origin).isFlat())
        refuse(origin, "a volume, array or cube map can only be written as .npy");
    const auto [element, layout] = shapeOf(source, origin).format;
    const bool tiff = rich && isAmong(extension, {"tif", "tiff"});
    const bool floats = extension == "exr" || (rich && isAmong(extension, {"hdr", "rgbe", "pfm"}));
    const bool deep = extension == "png" && (element == Element::Unorm16 || element == Element::Uint16);
    const bool exact = tiff || (rich && extension == "exr" && (element == Element::Half || element == Element::Uint32));
    const Element stored = exact ? element : floats ? Element::Float : deep ? Element::Unorm16 : Element::Unorm8;

    const bool alpha = (layout == Layout::RGBA || layout == Layout::LuminanceAlpha) &&
                       !isAmong(extension, {"jpg", "jpeg", "bmp", "ppm", "pgm", "pnm", "pfm", "hdr", "rgbe"});
    // Converting a frame to what it is would take half as long as compressing it.
    if (element == Element::Unorm8 && stored == element && source.getPixelFormat() == (alpha ? GL_RGBA : GL_RGB) &&
        source.getOrigin() == osg::Image::BOTTOM_LEFT &&
        source.getRowStepInBytes() == static_cast<unsigned>(source.s()) * (alpha ? 4 : 3)) {
        const osg::ref_ptr<osg::Image> view = new osg::Image; // The caller's own may have no reference to spare.
        view->setImage(source.s(), source.t(), 1, source.getInternalTextureFormat(), source.getPixelFormat(),
                       GL_UNSIGNED_BYTE, const_cast<unsigned char*>(source.data()), osg::Image::NO_DELETE);
        return view;
    }

    // Integers are written as a PostProcessNode shows them: as the byte that they are.
    const bool asBytes = isInteger(element) && stored == Element::Unorm8;
    HostImage image = toHostImage(source, origin, Format{asBytes ? Element::Uint8 : element, layout});
    const bool grey = storedChannels(layout) == 1;
    image.shape.format = {asBytes ? Element::Unorm8
                          : deep  ? Element::Unorm16
                                  : element,
                          grey ? Layout::Luminance : layout};

    const bool keepsGrey = extension == "png" || tiff || (rich && isAmong(extension, {"pgm", "pnm", "exr"}));
    image = convert(image, {stored, alpha ? Layout::RGBA : grey && keepsGrey ? Layout::Luminance : Layout::RGB});
    return toOsgImage(image.shape, image.bytes.data());
}

} // namespace

osg::ref_ptr<const osg::Image> asPng(const osg::Image& image, const Origin& origin)
{
    return pictureOf(image, "png", true, origin);
}

osg::ref_ptr<osg::Image> readPicture(const std::string& path, const Origin& origin)
{
    const osgDB::ReaderWriter* preferred = openImageIo();
    osgDB::ReaderWriter::ReadResult result;
    if (preferred != nullptr)
        result = preferred->readImage(path + ".oiio");
    if (result.notHandled()) {
        const osg::ref_ptr<osgDB::Options> bottomRowFirst = new osgDB::Options("dds_flip");
        result = osgDB::Registry::instance()->readImage(path, bottomRowFirst);
    }
    if (result.status() == osgDB::ReaderWriter::ReadResult::INSUFFICIENT_MEMORY_TO_LOAD)
        throw Error(Error::Kind::Runtime, "out of memory", origin);
    if (!result.validImage())
        refuse(origin, "cannot read it as a picture: {}{}",
               result.message().empty() ? "it is damaged, or of an unknown format" : result.message(),
               preferred != nullptr ? "" : " (osgCuda's plugin for OpenImageIO, which reads more, does not load)");
    if (std::max(result.getImage()->s(), result.getImage()->t()) > maxImageSide)
        refuse(origin, "an image has at most {} pixels a side", maxImageSide);
    return result.getImage();
}

void writePicture(const osg::Image& image, const std::string& file)
{
    // Through a stream where a plugin can, since plugins do not notice a full disk.
    const std::string extension = osgDB::getLowerCaseFileExtension(file);
    const Origin origin{file, 0};
    if (const osgDB::ReaderWriter* preferred = openImageIo()) {
        std::ostringstream stream;
        const osg::ref_ptr<osgDB::Options> options = new osgDB::Options;
        options->setPluginStringData("oiio", extension);
        const auto result = preferred->writeImage(*pictureOf(image, extension, true, origin), stream, options);
        if (result.success())
            return writeBytes(file, stream.str());
        if (!result.notHandled())
            refuse(origin, "cannot write such a picture ({}); use .png or .npy", result.message());
    }
    const osgDB::ReaderWriter* writer =
        extension.empty() ? nullptr : osgDB::Registry::instance()->getReaderWriterForExtension(extension);
    if (writer == nullptr)
        refuse(origin, "osgDB has no plugin for pictures that end in '.{}'; use .png or .npy", extension);
    const osg::ref_ptr<const osg::Image> picture = pictureOf(image, extension, false, origin);
    if (std::ostringstream stream; writer->writeImage(*picture, stream).success())
        return writeBytes(file, stream.str());
    if (const auto result = writer->writeImage(*picture, file); !result.success())
        refuse(origin, "osgDB cannot write such a picture ({}); use .png or .npy", result.statusMessage());
}

} // namespace osgCuda::detail

// Pictures through OpenImageIO, for names that end in ".oiio", as "photo.jpg.oiio" does for photo.jpg. It claims no
// real extension, so loading it changes nothing in how the application's own textures are read.
#include "Corrections.h"
#include "base/ReadFile.h"
#include "model/Format.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imagebuf.h>
#include <OpenImageIO/imageio.h>
#include <osg/Texture>
#include <osgDB/FileNameUtils>
#include <osgDB/Registry>

#include <algorithm>
#include <array>

namespace {

using OIIO::stride_t;
using OIIO::TypeDesc;
using Result = osgDB::ReaderWriter::ReadResult;

struct SampleType
{
    TypeDesc::BASETYPE own;
    GLenum gl;
    bool integer; ///< Else normalized or floating. A .npy's are taken the same way.
};

constexpr std::array<SampleType, 8> sampleTypes{{{TypeDesc::FLOAT, GL_FLOAT, false},
                                                 {TypeDesc::HALF, GL_HALF_FLOAT, false},
                                                 {TypeDesc::UINT8, GL_UNSIGNED_BYTE, false},
                                                 {TypeDesc::UINT16, GL_UNSIGNED_SHORT, false},
                                                 {TypeDesc::INT8, GL_BYTE, true},
                                                 {TypeDesc::INT16, GL_SHORT, true},
                                                 {TypeDesc::UINT32, GL_UNSIGNED_INT, true},
                                                 {TypeDesc::INT32, GL_INT, true}}};

/// Float for any other.
template <class Matches> SampleType sampleType(Matches matches)
{
    const auto* found = std::find_if(sampleTypes.begin(), sampleTypes.end(), matches);
    return found != sampleTypes.end() ? *found : sampleTypes.front();
}

/// Where the pixels of a file go in an image, which has its bottom row first.
struct Placement
{
    /// By EXIF's numbers for the orientation.
    Placement(int orientation, int fileWidth, int fileHeight, stride_t pixel)
    {
        const bool turned = orientation >= 5 && orientation <= 8;
        width = turned ? fileHeight : fileWidth;
        height = turned ? fileWidth : fileHeight;
        const bool fromRight = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
        const bool fromBottom = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
        const stride_t across = fromRight ? -pixel : pixel;
        const stride_t down = (fromBottom ? pixel : -pixel) * width;
        first = (fromRight ? pixel * (width - 1) : 0) + (fromBottom ? 0 : pixel * width * (height - 1));
        alongRow = turned ? down : across;
        alongColumn = turned ? across : down;
    }

    int width;
    int height;
    stride_t first;
    stride_t alongRow;
    stride_t alongColumn;
};

osg::ref_ptr<osg::Image> allocate(const Placement& placement, int channels, bool hasAlpha, SampleType type)
{
    constexpr std::array<GLenum, 4> plain{GL_LUMINANCE, GL_RG, GL_RGB, GL_RGBA};
    constexpr std::array<GLenum, 4> integers{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    GLenum format = (type.integer ? integers : plain).at(static_cast<std::size_t>(channels - 1));
    format = format == GL_RG && hasAlpha ? GL_LUMINANCE_ALPHA : format;
    osg::ref_ptr<osg::Image> image = new osg::Image;
    // osg::Image cannot count the channels of GL_RG_INTEGER, so there only the internal format says "integer".
    image->allocateImage(placement.width, placement.height, 1, format == GL_RG_INTEGER ? GL_RG : format, type.gl);
    image->setInternalTextureFormat(static_cast<GLint>(format));
    return image;
}

Result damaged(const std::string& why)
{
    return {"it is cut off, damaged or no picture" + (why.empty() ? "" : " (" + why.substr(0, why.find('\n')) + ")")};
}

Result decode(const std::string& file, OIIO::ImageInput& input)
{
    const OIIO::ImageSpec spec = input.spec();
    // An EXR may store less or more than its picture.
    const OIIO::ROI area = input.format_name() == std::string("openexr") ? spec.roi_full() : spec.roi();
    const int channels = spec.nchannels > 4 && spec.alpha_channel != 3 ? 3 : std::min(spec.nchannels, 4);
    const SampleType type = sampleType([&](SampleType t) { return t.own == spec.format.basetype; });
    const auto pixel = static_cast<stride_t>(TypeDesc(type.own).size()) * channels;
    if (spec.deep || spec.depth > 1 || channels < 1 || area.width() < 1 || area.height() < 1)
        return {"it is no flat picture"};
    if (std::max(area.width(), area.height()) > osgCuda::detail::maxImageSide)
        return {"an image has at most " + std::to_string(osgCuda::detail::maxImageSide) + " pixels a side"};
    if (std::max(area.npixels(), spec.image_pixels()) * pixel > osgCuda::detail::maxDataBytes)
        return {"its pixels would take more than the limit of " + std::to_string(osgCuda::detail::maxDataBytes >> 20U) +
                " MiB"};

    std::optional<OIIO::ImageBuf> stored = readCorrectly(file, input);
    if (!stored && area != spec.roi()) {
        OIIO::ImageSpec kept = spec;
        kept.nchannels = channels;
        kept.set_format(type.own);
        if (!input.read_image(0, 0, 0, channels, type.own, stored.emplace(kept).localpixels()))
            stored->clear();
    }
    const Placement placement((stored ? stored->spec() : spec).get_int_attribute("Orientation", 1), area.width(),
                              area.height(), pixel);
    const osg::ref_ptr<osg::Image> image = allocate(placement, channels, spec.alpha_channel == 1, type);
    unsigned char* first = image->data() + placement.first;
    const bool whole =
        stored ? stored->initialized() &&
                     stored->get_pixels(area, type.own, first, placement.alongRow, placement.alongColumn)
               : input.read_image(0, 0, 0, channels, type.own, first, placement.alongRow, placement.alongColumn);
    if (!whole || input.has_error()) // JPEG's reader only notes that the file ended.
        return damaged(input.geterror());
    return image.get();
}

bool isKnown(const std::string& extension)
{
    // "bmp:bmp,dib;cineon:cin;..."
    std::string list = OIIO::get_string_attribute("extension_list");
    std::replace_if(
        list.begin(), list.end(), [](char c) { return c == ':' || c == ';'; }, ',');
    return (list + ",").find("," + extension + ",") != std::string::npos;
}

class OpenImageIo final : public osgDB::ReaderWriter
{
public:
    OpenImageIo() { supportsExtension("oiio", "Any picture that OpenImageIO reads, after its own name"); }

    const char* className() const override { return "osgCuda's OpenImageIO reader and writer"; }

    ReadResult readImage(const std::string& name, const Options* /*options*/) const override
    try {
        if (!acceptsExtension(osgDB::getLowerCaseFileExtension(name)))
            return ReadResult::FILE_NOT_HANDLED;
        const std::string file = osgDB::getNameLessExtension(name);
        OIIO::ImageSpec asStored;
        asStored.attribute("oiio:UnassociatedAlpha", 1);
        if (const auto input = OIIO::ImageInput::open(file, &asStored)) {
            input->threads(1);
            return decode(file, *input);
        }
        const std::string why = OIIO::geterror();
        // osgDB reads a DDS of floats, which OpenImageIO does not.
        const std::string extension = osgDB::getLowerCaseFileExtension(file);
        if (!isKnown(extension) || extension == "dds")
            return ReadResult::FILE_NOT_HANDLED;
        return damaged(why);
    } catch (const std::bad_alloc&) {
        return ReadResult::INSUFFICIENT_MEMORY_TO_LOAD;
    }

    /// The options' string "oiio" is the format's extension. The image has its bottom row first.
    WriteResult writeImage(const osg::Image& image, std::ostream& stream, const Options* options) const override
    {
        const std::string extension = options != nullptr ? options->getPluginStringData("oiio") : "";
        if (extension == "webp")
            return (stream << encodeWebP(image)).tellp() > 0 ? WriteResult::FILE_SAVED
                                                             : WriteResult("WebP has at most 16383 pixels a side");
        OIIO::Filesystem::IOVecOutput memory; // Outlives the writer.
        const auto output = isKnown(extension) ? OIIO::ImageOutput::create(extension) : nullptr;
        OIIO::geterror(); // One that is never fetched is printed at exit.
        if (!output || output->supports("ioproxy") == 0 || !output->set_ioproxy(&memory))
            return WriteResult::FILE_NOT_HANDLED;

        const TypeDesc type = sampleType([&](SampleType t) { return t.gl == image.getDataType(); }).own;
        OIIO::ImageSpec spec(image.s(), image.t(),
                             static_cast<int>(osg::Image::computeNumComponents(image.getPixelFormat())), type);
        spec.attribute("oiio:UnassociatedAlpha", 1);
        if (output->format_name() == std::string("jpeg"))
            spec.attribute("compression", "jpeg:100");
        // These would hold the time, and so differ from run to run. Exif spells an unknown one so.
        if (const std::string format = output->format_name(); format == "tiff" || format == "openexr")
            spec.attribute("DateTime", "    :  :     :  :  ");
        spec.attribute("png:filter",
                       16); // Sub alone: trying all five on each row takes twice as long, for about the same size.
        output->threads(1);
        if (!output->open("picture." + extension, spec) ||
            !output->write_image(type, image.data(0, static_cast<unsigned>(image.t() - 1)), OIIO::AutoStride,
                                 -static_cast<stride_t>(image.getRowStepInBytes())) ||
            !output->close())
            return {output->geterror()};
        stream.write(reinterpret_cast<const char*>(memory.buffer().data()),
                     static_cast<std::streamsize>(memory.buffer().size()));
        return WriteResult::FILE_SAVED;
    }
};

} // namespace

REGISTER_OSGPLUGIN(oiio, OpenImageIo)

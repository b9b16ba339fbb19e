#include "Corrections.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/fmath.h>
#include <OpenImageIO/tiffutils.h>
#include <tiffio.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <regex>

namespace {

using OIIO::ImageBuf;
using OIIO::ImageSpec;

/// It would multiply colours by alpha, and find EXIF only behind a prefix that the format does not have.
std::optional<ImageBuf> readWebP(const std::string& file, ImageSpec spec)
{
    std::vector<std::uint8_t> bytes(OIIO::Filesystem::file_size(file));
    const WebPData data{bytes.data(), OIIO::Filesystem::read_bytes(file, bytes.data(), bytes.size())};
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> parts(WebPDemux(&data), WebPDemuxDelete);
    if (!parts || (WebPDemuxGetI(parts.get(), WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG) != 0)
        return std::nullopt;
    if (WebPChunkIterator exif{}; WebPDemuxGetChunk(parts.get(), "EXIF", 1, &exif) != 0)
        OIIO::decode_exif(OIIO::cspan<std::uint8_t>(exif.chunk.bytes, static_cast<std::ptrdiff_t>(exif.chunk.size)),
                          spec);
    ImageBuf pixels(spec);
    const auto decode = spec.nchannels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (decode(data.bytes, data.size, static_cast<std::uint8_t*>(pixels.localpixels()), spec.image_bytes(),
               static_cast<int>(spec.scanline_bytes())) == nullptr)
        return ImageBuf();
    return pixels;
}

/// It would take a missing BitsPerSample for 8, where it means 1.
std::optional<ImageBuf> readBilevelTiff(const std::string& file, const ImageSpec& spec)
{
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(file.c_str(), "r"), TIFFClose);
    if (std::uint16_t bits = 0; !tiff || TIFFGetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, &bits) != 0)
        return std::nullopt;
    std::vector<std::uint32_t> rgba(spec.image_pixels());
    if (TIFFReadRGBAImageOriented(tiff.get(), spec.width, spec.height, rgba.data(),
                                  spec.get_int_attribute("Orientation", 1), 1) == 0)
        return ImageBuf();
    ImageBuf pixels(spec);
    pixels.set_pixels(spec.roi(), OIIO::TypeUInt8, rgba.data(), sizeof rgba[0]);
    return pixels;
}

/// Its scaling would overflow, and take 1 from the upper half of the values. Only some versions tell the range.
std::optional<ImageBuf> readDeepPnm(const std::string& file, const ImageSpec& spec)
{
    static const std::regex fullRange(R"(^P[2356](?:(?:\s|#[^\n]*\n)+\d+\b){2}(?:\s|#[^\n]*\n)+65535(?:\r\n|\s))");
    std::string start(4096, '\0');
    OIIO::Filesystem::read_bytes(file, start.data(), start.size());
    std::smatch header;
    if (!std::regex_search(start, header, fullRange))
        return std::nullopt;
    ImageBuf pixels(spec);
    auto* samples = static_cast<std::uint16_t*>(pixels.localpixels());
    const std::size_t size = spec.image_bytes();
    if (start[1] < '5') { // The samples are text.
        std::ifstream text(file);
        text.seekg(header.length());
        std::for_each(samples, samples + size / 2, [&](std::uint16_t& sample) { text >> sample; });
        return text ? std::optional(std::move(pixels)) : std::nullopt;
    }
    if (OIIO::Filesystem::read_bytes(file, samples, size, static_cast<std::size_t>(header.length())) != size)
        return ImageBuf();
    OIIO::swap_endian(samples, static_cast<int>(size / 2));
    return pixels;
}

} // namespace

std::optional<ImageBuf> readCorrectly(const std::string& file, const OIIO::ImageInput& input)
{
    const std::string format = input.format_name();
    const ImageSpec& spec = input.spec();
    if (format == "webp")
        return readWebP(file, spec);
    if (format == "tiff" && spec.nchannels == 1 && spec.format == OIIO::TypeUInt8)
        return readBilevelTiff(file, spec);
    return format == "pnm" ? readDeepPnm(file, spec) : std::nullopt;
}

std::string encodeWebP(const osg::Image& image)
{
    const auto encode = image.getPixelFormat() == GL_RGBA ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB;
    std::uint8_t* bytes = nullptr;
    const std::size_t size = encode(image.data(0, static_cast<unsigned>(image.t() - 1)), image.s(), image.t(),
                                    -static_cast<int>(image.getRowStepInBytes()), &bytes);
    const std::unique_ptr<std::uint8_t, decltype(&WebPFree)> owner(bytes, WebPFree);
    return {bytes, bytes + size};
}

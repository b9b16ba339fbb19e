// FFmpeg does not decode animated WebP.
#include "Ffmpeg.h"

#include <webp/demux.h>

#include <cstring>
#include <fstream>

namespace {

class WebPDecoder final : public Decoder
{
public:
    explicit WebPDecoder(const std::string& file)
    {
        std::ifstream stream(file, std::ios::binary);
        _content.assign(std::istreambuf_iterator<char>(stream), {});
        const WebPData data{reinterpret_cast<const std::uint8_t*>(_content.data()), _content.size()};
        _decoder.reset(WebPAnimDecoderNew(&data, nullptr));
        WebPIterator first{};
        if (!_decoder || WebPAnimDecoderGetInfo(_decoder.get(), &_info) == 0 ||
            WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(_decoder.get()), 1, &first) == 0)
            throw std::invalid_argument("it is cut off or damaged");
        frames = _info.frame_count;
        fps = 1000.0 / (first.duration > 0 ? first.duration : 100);
        WebPDemuxReleaseIterator(&first);
    }

    osg::ref_ptr<osg::Image> next(bool /*wanted*/) override
    {
        std::uint8_t* pixels = nullptr;
        int time = 0;
        if (WebPAnimDecoderGetNext(_decoder.get(), &pixels, &time) == 0)
            throw std::invalid_argument("it is cut off or damaged");
        osg::ref_ptr<osg::Image> image = new osg::Image;
        image->allocateImage(static_cast<int>(_info.canvas_width), static_cast<int>(_info.canvas_height), 1, GL_RGBA,
                             GL_UNSIGNED_BYTE);
        std::memcpy(image->data(), pixels, image->getTotalSizeInBytes());
        image->flipVertical();
        return image;
    }

private:
    std::string _content;
    std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> _decoder{nullptr, WebPAnimDecoderDelete};
    WebPAnimInfo _info{};
};

} // namespace

bool isAnimatedWebP(const std::string& file)
{
    const std::string start = startOf(file);
    WebPBitstreamFeatures features{};
    return WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(start.data()), start.size(), &features) ==
               VP8_STATUS_OK &&
           features.has_animation != 0;
}

std::unique_ptr<Decoder> openWebP(const std::string& file)
{
    return std::make_unique<WebPDecoder>(file);
}

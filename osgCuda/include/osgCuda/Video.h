#pragma once

#include <osgCuda/Error.h>

#include <osg/Image>

#include <memory>

/// Through FFmpeg, in a plugin of ours that is loaded at the first use. All of this throws Error, naming the file and
/// the cause. An object is for one thread at a time.
namespace osgCuda {

namespace detail {
struct Decoder;
struct Encoder;
} // namespace detail

/// Whether the name is that of a video, or the file is a GIF, PNG or WebP with several frames.
OSGCUDA_EXPORT bool isVideo(const std::string& file);

/// The frames of a video or an animated picture, for KernelNode::setImage().
class OSGCUDA_EXPORT VideoReader
{
public:
    /// Counts the frames, and refuses a file that is cut off.
    explicit VideoReader(const std::string& file);
    ~VideoReader();

    unsigned frames() const;
    double fps() const;
    /// Counted from 0. Any but the next is slow. Grey, RGB or RGBA, with 16 bits if the file has more than 8.
    osg::ref_ptr<const osg::Image> read(unsigned frame);

private:
    std::string _file;
    std::unique_ptr<detail::Decoder> _decoder;
    unsigned _next = 0;
};

/// Writes .mkv and .avi without loss, and .mp4, .mov and .webm for any player.
class OSGCUDA_EXPORT VideoWriter
{
public:
    /// Whether the name's extension is that of a video.
    static bool takes(const std::string& file);

    VideoWriter(const std::string& file, double fps);
    ~VideoWriter();

    /// With its values as a PNG would hold them. All must have one size.
    void write(const osg::Image& image);
    /// The file is whole only after this.
    void finish();

private:
    std::string _file;
    std::unique_ptr<detail::Encoder> _encoder;
};

} // namespace osgCuda

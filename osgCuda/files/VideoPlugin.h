// What the plugin for FFmpeg exports, as osgcuda_video. It throws std::invalid_argument for a fault of the input, and
// another std::exception for one of the machine.
#pragma once

#include <osg/Image>

#include <memory>

namespace osgCuda::detail {

struct Decoder
{
    virtual ~Decoder() = default;
    /// The bottom row comes first. With `wanted` false, it passes over a frame and returns null.
    virtual osg::ref_ptr<osg::Image> next(bool wanted) = 0;

    unsigned frames = 0;
    double fps = 0;
};

struct Encoder
{
    virtual ~Encoder() = default;
    /// Grey, RGB or RGBA, of 8 or 16 bits.
    virtual void write(const osg::Image& image) = 0;
    virtual void finish() = 0;
};

struct VideoPlugin
{
    bool (*isAnimation)(const std::string& file);
    std::unique_ptr<Decoder> (*open)(const std::string& file);
    std::unique_ptr<Encoder> (*create)(const std::string& file, double fps);
};

} // namespace osgCuda::detail

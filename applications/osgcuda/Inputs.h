#pragma once

#include "FilePattern.h"
#include "Job.h"

#include <osgCuda/Video>

#include <deque>
#include <future>

/// What --input gives: files that stay, and sequences and videos, which other threads read some frames ahead.
/// Everything here throws osgCuda::Error.
class Inputs
{
public:
    /// Gives the job the first frame, the count and the rate that it leaves to its inputs. With `loop`, they start over
    /// at their end.
    Inputs(Job& job, bool loop);

    /// Fills in the first frame's.
    void start(osgCuda::Pipeline& pipeline);
    /// Gives the node the next frame's.
    void advance(osgCuda::KernelNode& node);

private:
    struct Item
    {
        osg::ref_ptr<const osg::Image> image = {};
        osg::ref_ptr<const osg::Array> array = {};
        std::optional<osgCuda::CameraInfo> camera = {};
    };

    struct Clip
    {
        enum class Kind { Image, Buffer, Camera };

        std::string assignment;
        std::string name;
        std::string file;
        FilePattern pattern;
        Kind kind = Kind::Image;
        bool moves = false;
        bool loops = false;
        bool hasSlices = false;
        unsigned first = 0; ///< Its frames' numbers,
        unsigned end = 0;   ///< which have no gap up to here.
        bool hasGap = false;
        std::shared_ptr<osgCuda::VideoReader> video = {};
        std::vector<std::string> images = {}; ///< That a camera goes with.
        std::pair<int, int> size = {};
        Item current = {};
        unsigned next = 0; ///< The frame to ask for.
        std::deque<std::shared_future<Item>> ahead = {};

        unsigned numberFor(unsigned frame) const { return loops ? first + (frame - first) % (end - first) : frame; }
        Item read(unsigned frame) const;
    };

    void survey(Clip& clip) const;
    void readAhead(Clip& clip) const;
    void take(Clip& clip) const;

    Job& _job;
    bool _loop;
    unsigned _frame = 0;
    std::deque<Clip> _clips;
};

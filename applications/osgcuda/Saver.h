#pragma once

#include "OutputFiles.h"
#include "Session.h"

#include <list>

/// A picture, or a .npy.
void writeData(const osg::BufferData& data, const std::string& file);

/// What -o and --save write. Sequences and videos are encoded on other threads, some frames behind. Everything here
/// throws osgCuda::Error, which may be that of an earlier frame.
class Saver
{
public:
    /// The files must outlast it.
    Saver(const Job& job, OutputFiles& files);

    Saver(const Saver&) = delete;
    Saver& operator=(const Saver&) = delete;
    /// Waits for the threads, and ignores their errors.
    ~Saver();

    std::vector<std::string> names() const;
    /// Whether it saves what that frame shows.
    bool savesFrame(unsigned frame) const;
    void save(Session& session, unsigned frame);
    /// Waits for the rest.
    void finish();

private:
    struct Output
    {
        std::string name;
        FilePattern pattern;
        std::optional<OutputFiles::Draft> draft = {}; ///< Of a video, as the next two are.
        std::unique_ptr<osgCuda::VideoWriter> video = {};
        std::shared_future<void> latest = {};
    };

    bool isDue(const Output& output, unsigned frame) const
    {
        return output.video || output.pattern.isNumbered() || frame == _job.last();
    }
    /// Waits first, while too much is under way.
    std::shared_future<void> behind(std::size_t bytes, std::function<void()> work);
    void waitForOldest();

    const Job& _job;
    OutputFiles& _files;
    std::list<Output> _outputs;
    std::deque<std::pair<std::shared_future<void>, std::size_t>> _underWay;
    std::size_t _bytes = 0;
};

#include "live/FileWatch.h"

#include "base/Errors.h"
#include "files/PipelineReader.h"
#include "program/Includes.h"
#include "program/KernelFiles.h"
#include "program/Program.h"

#include <osgDB/FileUtils>

namespace osgCuda::detail {

namespace fs = std::filesystem;

FileWatch::Stamp FileWatch::stampOf(const fs::path& file)
{
    std::error_code absent; // That has a stamp too.
    return {fs::last_write_time(file, absent), fs::file_size(file, absent)};
}

void FileWatch::add(const fs::path& file)
{
    if (!file.empty())
        _stamps.try_emplace(file, stampOf(file));
}

void FileWatch::add(const Pipeline& pipeline)
{
    add(pipeline.origin.file);
    const auto addPath = [&](const Pipeline::Viewpoint& viewpoint) {
        add(viewpoint.path ? viewpoint.path->getName() : "");
    };
    addPath(pipeline.scene.viewpoint);
    for (const auto& camera : pipeline.cameras)
        addPath(camera.second.viewpoint);
    for (const auto& image : pipeline.images)
        add(image.second.data ? image.second.data->getFileName() : "");
    for (const auto& buffer : pipeline.buffers)
        add(buffer.second.data ? buffer.second.data->getName() : "");

    KernelFiles files;
    for (const Pass& each : pipeline.passes) {
        const Pass::Spec& pass = each.spec();
        if (pass.pipeline) {
            add(*pass.pipeline);
            continue;
        }
        if (const std::string path = osgDB::findDataFile(pass.source); !path.empty())
            add(path);
        else if (!pass.source.empty())
            for (const fs::path& place :
                 {fs::path(pass.source), fs::path(pass.origin.file).parent_path() / pass.source})
                add(place);
        // What cannot be read has no includes, and is reported when the pipeline is checked.
        errorOf([&] {
            const Includes includes = findIncludes(loadSource(pass, files));
            for (const auto& file : includes.found)
                add(file.first);
            for (const fs::path& file : includes.absent)
                add(file);
        });
    }
}

void FileWatch::addNamedIn(const std::string& file)
{
    for (const std::string& place : placesNamedIn(file))
        add(fs::path(place));
}

bool FileWatch::isDue()
{
    const auto now = std::chrono::steady_clock::now();
    if (_due || now < _nextLook)
        return _due;
    _nextLook = now + std::chrono::milliseconds(100);
    bool moving = false;
    for (auto& [file, stamp] : _stamps) {
        const Stamp fresh = stampOf(file);
        moving = std::exchange(stamp, fresh) != fresh || moving;
    }
    _due = _changed && !moving;
    _changed = _changed || moving;
    return _due;
}

} // namespace osgCuda::detail

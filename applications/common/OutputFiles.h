#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

/// A file name that may hold the frame's number, as in "out%04d.png".
class FilePattern
{
public:
    /// Throws osgCuda::Error if the file's folder does not exist, before any work is spent on it.
    explicit FilePattern(const std::string& pattern);

    bool isNumbered() const { return _width >= 0; }
    std::string forFrame(unsigned frame) const;

private:
    std::string _before;
    std::string _after;
    int _width = -1;
};

/// Files that appear all together or not at all: each is written under another name, until commit().
class OutputFiles
{
public:
    /// From now on, Ctrl-C only leaves a mark for checkForInterrupt().
    OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;
    ~OutputFiles();

    /// `writer` gets the name to write to, which has the file's extension. Throws osgCuda::Error.
    void write(const std::string& file, const std::function<void(const std::string&)>& writer);
    void commit();
    /// Throws osgCuda::Error after a Ctrl-C.
    static void checkForInterrupt();

private:
    std::map<std::filesystem::path, std::filesystem::path> _drafts;
};

#pragma once

#include <set>
#include <string>

/// A file name that may hold the frame's number, as in "out%04d.png".
class FilePattern
{
public:
    explicit FilePattern(const std::string& pattern);
    /// The same. It throws osgCuda::Error if the file's folder does not exist, before any work is spent on it.
    static FilePattern forOutput(const std::string& pattern, unsigned firstFrame = 0);

    bool isNumbered() const { return _width >= 0; }
    std::string forFrame(unsigned frame) const;
    /// The frames whose files exist.
    std::set<unsigned> existing() const;

private:
    std::string _before;
    std::string _after;
    int _width = -1;
};

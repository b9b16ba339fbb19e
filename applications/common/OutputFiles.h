#pragma once

#include "platform/Drafts.h"

#include <functional>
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

/// The files of a run, which Ctrl-C leaves as they were.
class OutputFiles : private osgCuda::detail::Drafts
{
public:
    /// From now on, Ctrl-C only leaves a mark for checkForInterrupt().
    OutputFiles();

    using Drafts::write;
    void commit();

    /// Throws osgCuda::Error after a Ctrl-C.
    static void checkForInterrupt();
};

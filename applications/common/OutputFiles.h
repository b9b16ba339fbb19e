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

/// The files of a run, which Ctrl-C, a closed terminal or a closed pipe leave as they were. One at a time.
class OutputFiles : private osgCuda::detail::Drafts
{
public:
    static constexpr const char* interruption = "interrupted; no file was changed";

    /// From now on, those signals only leave a mark for checkForInterrupt().
    OutputFiles();
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;
    ~OutputFiles();

    using Drafts::write;
    void commit();

    static bool wasInterrupted();
    /// Throws osgCuda::Error if so.
    static void checkForInterrupt();
    /// For a process that ends without its destructors.
    static void discardAll();
};

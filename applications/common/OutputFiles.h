#pragma once

#include "FilePattern.h"
#include "platform/Drafts.h"

#include <functional>
#include <string>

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

    using Drafts::add;
    using Drafts::Draft;
    using Drafts::write;
    void commit();

    static bool wasInterrupted();
    /// Throws osgCuda::Error if so.
    static void checkForInterrupt();
    /// For a process that ends without its destructors.
    static void discardAll();
};

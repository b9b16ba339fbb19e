// What the readers of a pipeline's parts share. All throw Error.
#pragma once

#include "files/PipelineReader.h"
#include "files/Toml.h"

#include <filesystem>

namespace osgCuda::detail {

constexpr long long largestCount = 1LL << 40U;

/// Calls `read`, and puts the place of the field that named a file before any error in that file.
template <class Read> auto at(const Field& field, const Read& read)
{
    try {
        return read();
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), field.origin());
    }
}

/// Numbers, a boolean, or a name.
Setting settingOf(const Field& field);
/// With forward slashes.
std::string fileNameOf(const Field& field);

/// Where the files that one pipeline names are.
struct Places
{
    const PipelineText& text;
    std::filesystem::path folder;
    const osgDB::Options* options;

    /// Beside the pipeline, or where osgDB finds it. Otherwise the name as it is, for whoever opens it to report.
    std::string pathOf(const Field& field) const;
    /// The content of a file that is not on disk, or null.
    const std::string* attached(const Field& field) const;
};

} // namespace osgCuda::detail

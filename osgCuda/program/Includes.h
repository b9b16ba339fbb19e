#pragma once

#include "program/KernelSource.h"

#include <filesystem>
#include <set>

namespace osgCuda::detail {

/// Every file that an #include could mean, whether or not a compiler would take it: NVRTC does not tell what it read,
/// and this way a new file that shadows an old one counts too.
struct Includes
{
    std::map<std::filesystem::path, std::string> found; ///< With their content.
    std::set<std::filesystem::path> absent;
    bool complete = true; ///< Not if a macro names an include, which only a preprocessor could follow.
};

/// With spaces in their place.
std::string withoutComments(std::string code);

/// Looks in the source's include folders, the first of which is its own.
Includes findIncludes(const KernelSource& source);

/// Whether one of the words is in its text, or in that of its includes.
bool mentions(const KernelSource& source, std::initializer_list<const char*> words);

/// For a compiler that should not read files by itself: the headers that a source finds in its folders, by new names,
/// with each #include of one changed to that. Those for which `isBuiltIn` holds stay as they are.
std::map<std::string, std::string> embedIncludes(KernelSource& source, bool (*isBuiltIn)(const std::string& name));

} // namespace osgCuda::detail

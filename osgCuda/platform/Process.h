#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace osgCuda::detail {

/// The executable that a name means on PATH, or empty.
std::filesystem::path findProgram(const std::string& name);

struct Outcome
{
    bool succeeded;
    std::string output;
};

/// Runs a program in the C locale. Its words reach it as they are. Throws Error if it cannot start or is killed.
Outcome runProgram(const std::vector<std::string>& words);

} // namespace osgCuda::detail

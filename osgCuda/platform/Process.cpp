#include "platform/Process.h"

#include "base/Errors.h"
#include "base/ReadFile.h"
#include "platform/Files.h"

// A full fork of a process that holds a GPU is slow, and runs its drivers' handlers. Boost does not see glibc's vfork.
#define BOOST_POSIX_HAS_VFORK 1
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>

#include <fstream>

namespace osgCuda::detail {

std::filesystem::path findProgram(const std::string& name)
{
    const std::filesystem::path file = name;
    const std::filesystem::path found =
        (file.has_parent_path() ? boost::process::search_path(file.filename().string(), {file.parent_path().string()})
                                : boost::process::search_path(name))
            .string();
    return found.empty() || std::filesystem::is_directory(found) ? "" : std::filesystem::absolute(found);
}

Outcome runProgram(const std::vector<std::string>& words)
{
    // An application that ignores SIGCHLD, or reaps all children, takes the status away. So a shell notes it down.
    const TemporaryFolder folder("osgcuda-run-");
    std::vector<std::string> arguments{"-c", R"(LC_ALL=C "$@" </dev/null >"$0/output" 2>&1; echo $? >"$0/status")",
                                       folder.path()};
    arguments.insert(arguments.end(), words.begin(), words.end());
    boost::process::child shell(boost::process::exe = "/bin/sh", boost::process::args = arguments,
                                boost::process::posix::use_vfork);
    std::error_code ignored; // Whatever went wrong shows as a missing status.
    shell.wait(ignored);
    shell.detach();

    int status = -1;
    std::ifstream(folder.path() / "status") >> status;
    const std::string output = status < 0 ? "" : readFile(folder.path() / "output", {});
    if (status < 0 || status >= 126)
        fail("{} did not run to its end (status {}) {}", words.front(), status, output);
    return {status == 0, output};
}

} // namespace osgCuda::detail

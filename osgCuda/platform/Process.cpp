#include "platform/Process.h"

#include "base/Errors.h"
#include "base/ReadFile.h"
#include "platform/Files.h"

#include <boost/process/search_path.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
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
    std::vector<std::string> arguments{
        "sh", "-c", R"(LC_ALL=C "$@" </dev/null >"$0/output" 2>&1; echo $? >"$0/status")", folder.path()};
    arguments.insert(arguments.end(), words.begin(), words.end());
    std::vector<char*> pointers(arguments.size() + 1);
    std::transform(arguments.begin(), arguments.end(), pointers.begin(), [](std::string& word) { return word.data(); });
    // A fork of a process that holds a GPU is slow, and runs its drivers' handlers. Failure shows as a missing status.
    if (pid_t shell = 0; posix_spawn(&shell, "/bin/sh", nullptr, nullptr, pointers.data(), environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(shell, nullptr, 0));

    int status = -1;
    std::ifstream(folder.path() / "status") >> status;
    const std::string output = status < 0 ? "" : readFile(folder.path() / "output", {});
    if (status < 0 || status >= 126)
        fail("{} did not run to its end (status {}) {}", words.front(), status, output);
    return {status == 0, output};
}

} // namespace osgCuda::detail

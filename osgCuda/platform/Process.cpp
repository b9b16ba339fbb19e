#include "platform/Process.h"

#include "base/Errors.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

namespace osgCuda::detail {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder(const std::string& prefix)
{
    std::error_code error;
    const fs::path base = fs::temp_directory_path(error);
    std::string name = fs::absolute(error ? "/tmp" : base) / (prefix + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
        fail("cannot make the folder {}: {}; set TMPDIR", name, std::generic_category().message(errno));
    _path = name;
}

TemporaryFolder::~TemporaryFolder()
{
    std::error_code ignored;
    fs::remove_all(_path, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const
{
    const fs::path file = _path / name;
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
        fail("cannot write {}: {}", file.string(), std::generic_category().message(errno));
    return file;
}

fs::path findProgram(const std::string& name)
{
    const auto runs = [](const fs::path& file) {
        std::error_code ignored;
        return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
    };
    if (name.find('/') != std::string::npos)
        return runs(name) ? fs::absolute(name) : fs::path();
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');)
        if (runs(fs::path(folder) / name))
            return fs::absolute(fs::path(folder) / name);
    return {};
}

std::string runProgram(const std::vector<std::string>& words)
{
    std::vector<const char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words)
        arguments.push_back(word.c_str());
    arguments.push_back(nullptr);

    std::vector<const char*> environment{"LC_ALL=C"};
    for (char** variable = environ; *variable != nullptr; ++variable)
        if (std::strncmp(*variable, "LC_ALL=", 7) != 0)
            environment.push_back(*variable);
    environment.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        fail("cannot start {}: {}", words.front(), std::generic_category().message(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments.front(), &actions, nullptr, const_cast<char**>(arguments.data()),
                                  const_cast<char**>(environment.data()));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    std::string output;
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], chunk.data(), chunk.size()))) > 0;)
        output.append(chunk.data(), static_cast<std::size_t>(count));
    close(ends[0]);
    if (error != 0)
        fail("cannot start {}: {}", words.front(), std::generic_category().message(error));
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return output;
}

} // namespace osgCuda::detail

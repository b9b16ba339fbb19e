// Files, programs and messages, for every test.
#pragma once

#include <osgCuda/Backend>
#include <osgCuda/Error>

#include <osg/Image>
#include <osg/Notify>

#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

using Bytes = std::vector<unsigned char>;

/// What OSGCUDA_BACKEND names.
osgCuda::Backend backendUnderTest();

bool testsCuda();
/// Whether OSGCUDA_REQUIRE_GPU is on.
bool requiresGpu();

/// Whether OSGCUDA_WAIT is on.
bool waitsForEveryPass();

std::filesystem::path programFolder();
/// For OSG_LIBRARY_PATH: the build's plugin, and what the variable has already.
std::string pluginPath();
std::string dataFile(const std::string& name);
std::string contentOf(const std::string& file);

Bytes randomBytes(std::size_t count, unsigned seed = 1);

osg::ref_ptr<osg::Image> makeImage(int width, int height, GLenum format, GLenum type, const void* pixels);

template <class T> std::vector<T> valuesOf(const osg::BufferData& data)
{
    std::vector<T> values(data.getTotalDataSize() / sizeof(T));
    std::memcpy(static_cast<void*>(values.data()), data.getDataPointer(), values.size() * sizeof(T));
    return values;
}

/// The message of the Error that `work` throws.
template <class Work> std::string errorFrom(const Work& work)
{
    try {
        work();
    } catch (const osgCuda::Error& error) {
        return error.what();
    }
    return "no error";
}

/// A temporary folder. Its name has a space, a quote and an accent, so that every test meets such paths.
class Folder
{
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::string operator/(const std::string& name) const { return _path / name; }
    /// Returns the file's path.
    std::string write(const std::string& name, const std::string& content) const;
    std::vector<std::string> names(const std::string& below = "") const;

private:
    std::filesystem::path _path;
};

/// Sets an environment variable for a scope.
class Variable
{
public:
    Variable(std::string name, const std::string& value);
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable();

private:
    std::string _name;
    std::optional<std::string> _previous;
};

inline const std::vector<std::string> none;

/// Collects what goes to osg::notify during a scope.
class Messages
{
public:
    Messages();
    Messages(const Messages&) = delete;
    Messages& operator=(const Messages&) = delete;
    ~Messages();

    std::vector<std::string> all() const;

private:
    class Handler;
    osg::ref_ptr<Handler> _handler;
    osg::ref_ptr<osg::NotifyHandler> _previous;
};

/// A running program, which is ended with the scope.
class Process
{
public:
    /// The program is one of the build's, or else on PATH.
    explicit Process(std::vector<std::string> words);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    void signal(int number) const;
    /// The exit status, or 128 plus the signal.
    int wait();
    std::string out() const { return contentOf(_folder / "out"); }
    std::string err() const { return contentOf(_folder / "err"); }

private:
    Folder _folder;
    int _id = 0;
};

struct Ran
{
    int status;
    std::string out;
    std::string err;
};

Ran run(std::vector<std::string> words);

/// Polls for at most 30 seconds.
bool eventually(const std::function<bool()>& condition);

#include "platform/LoadedCode.h"

#include "base/Errors.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace osgCuda::detail {

LoadedCode::LoadedCode(const std::string& bytes) : _file(memfd_create("osgcuda-kernel", MFD_CLOEXEC))
{
    const bool written = write(_file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
    _library = written ? dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
    if (_library == nullptr) {
        const std::string reason = written ? dlerror() : std::generic_category().message(errno);
        close(_file);
        fail("cannot load the compiled kernel: {}", reason);
    }
}

LoadedCode::~LoadedCode()
{
    dlclose(_library);
    // The loader knows libraries by path. If it keeps this one, the descriptor's number must never name another.
    if (void* kept = dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD))
        dlclose(kept);
    else
        close(_file);
}

std::string LoadedCode::path() const
{
    return fmt::format("/proc/self/fd/{}", _file);
}

const void* LoadedCode::find(const char* name) const
{
    return dlsym(_library, name);
}

} // namespace osgCuda::detail

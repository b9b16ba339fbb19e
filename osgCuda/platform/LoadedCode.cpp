#include "platform/LoadedCode.h"

#include "base/Errors.h"

#include <dlfcn.h>
#include <link.h>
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
    link_map* map = nullptr;
    dlinfo(_library, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    _base = map->l_addr;
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(bytes.data());
    const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(bytes.data() + header->e_phoff);
    for (const auto* segment = segments; segment != segments + header->e_phnum; ++segment)
        if (segment->p_type == PT_TLS)
            _threadBytes = segment->p_memsz;
        else if (segment->p_type == PT_GNU_RELRO || (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) == 0))
            _constants.emplace_back(_base + segment->p_vaddr, segment->p_memsz);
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

LoadedCode::Block LoadedCode::threadData() const
{
    void* data = nullptr;
    dlinfo(_library, RTLD_DI_TLS_DATA, static_cast<void*>(&data));
    return {reinterpret_cast<std::uintptr_t>(data), _threadBytes};
}

const void* LoadedCode::find(const char* name) const
{
    return dlsym(_library, name);
}

} // namespace osgCuda::detail

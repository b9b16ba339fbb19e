#include "platform/SharedLibrary.h"

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <dlfcn.h>

namespace osgCuda::detail {

std::filesystem::path ownFolder()
{
    return boost::dll::this_line_location().parent_path().string();
}

SharedLibrary::SharedLibrary(const std::vector<std::string>& files, const char* missing)
    : _library(std::make_shared<boost::dll::shared_library>())
{
    namespace mode = boost::dll::load_mode;
    boost::dll::fs::error_code ignored;
    for (const std::string& file : files)
        if (!_library->is_loaded())
            _library->load(file, mode::rtld_now | mode::search_system_folders | static_cast<mode::type>(RTLD_NODELETE),
                           ignored);
    if (!_library->is_loaded())
        fail("{}", missing);
}

std::filesystem::path SharedLibrary::file() const
{
    return std::filesystem::weakly_canonical(_library->location().string());
}

void* SharedLibrary::find(const char* name) const
{
    return _library->has(name) ? &_library->get<char>(name) : nullptr;
}

} // namespace osgCuda::detail

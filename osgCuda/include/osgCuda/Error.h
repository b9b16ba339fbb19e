#pragma once

#include <osgCuda/Export.h>

#include <stdexcept>
#include <string>

namespace osgCuda {

/// The place in a user's file, C++ or .osgcuda, that declared something. Messages start with it.
struct Origin
{
    std::string file;
    int line = 0;

    /// As a default argument, the caller's place.
    static Origin here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }
};

/// What went wrong; what() reads "file:line: cause". Functions throw it, nodes keep it.
class OSGCUDA_EXPORT Error : public std::runtime_error
{
public:
    enum class Kind {
        Input,  ///< A pipeline, kernel, argument or file is wrong.
        Runtime ///< The machine could not run it, or a kernel failed while running.
    };

    Error(Kind kind, const std::string& cause, const Origin& origin = {});

    Kind kind() const { return _kind; }

private:
    Kind _kind;
};

} // namespace osgCuda

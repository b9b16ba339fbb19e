#pragma once

#include <osgCuda/Error.h>

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace osgCuda::detail {

/// One unit for a compiler, with everything that passes want from it. Passes that name the same file and options
/// share one, and so share its __device__ variables.
struct KernelSource
{
    /// A kernel or a __constant__ variable, and the place that asked for it.
    struct Symbol
    {
        std::string name;
        Origin origin;
        // Of a kernel:
        /// The members of structs and the constants whose types its pass needs, as C++ with @ for its parameters.
        std::vector<std::string> moreTypes = {};
        std::set<std::size_t> structSizes = {}; ///< The counts of members that those mention.
        /// To choose an overload: for each entry "" if it is a value, "*" if a resource, or a buffer's type.
        std::vector<std::string> hints = {};

        bool operator==(const Symbol& o) const
        {
            return std::tie(name, moreTypes, hints) == std::tie(o.name, o.moreTypes, o.hints);
        }
    };

    std::string code;
    Origin origin;            ///< Of the code's first line.
    bool precompiled = false; ///< PTX, cubin or fatbin.
    std::map<std::string, std::string> defines;
    std::vector<std::string> includeDirs;
    std::vector<Symbol> kernels;
    std::vector<Symbol> constants;
    std::vector<std::string> names = {}; ///< What a misspelt identifier in generated code may have meant.
    unsigned long revision = 0;          ///< Of the pipeline. With a new one, the includes may have changed.
    bool checked = false;                ///< Its compiler is to add checks, if that is how its backend gets them.
    bool thorough = false;               ///< Also the slow ones, which a kernel without pointers can mostly do without.

    bool sameUnit(const KernelSource& o) const
    {
        return std::tie(code, origin.file, defines, includeDirs, checked) ==
               std::tie(o.code, o.origin.file, o.defines, o.includeDirs, o.checked);
    }

    bool operator==(const KernelSource& o) const
    {
        return sameUnit(o) && kernels == o.kernels && constants == o.constants && revision == o.revision &&
               thorough == o.thorough;
    }
};

/// A kernel as C++ can name it: "blur(float*, int)" is one of several overloads.
std::string expressionOf(const std::string& kernel);

/// A #line directive on a line of its own, so that a compiler reports what follows at `origin`.
std::string lineDirective(const Origin& origin);

} // namespace osgCuda::detail

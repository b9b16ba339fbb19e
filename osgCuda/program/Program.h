#pragma once

#include "program/Call.h"
#include "program/KernelSource.h"
#include "program/OwnNames.h"

#include <set>

namespace osgCuda::detail {

/// What is checked while kernels run.
struct Checks
{
    bool on = false;
    bool strict = false;
    bool thorough = false; ///< See KernelSource.
    double timeLimit = 10; ///< In seconds, for one thread; 0 for none.
};

/// A pipeline that has been checked, with its names resolved and its files read. It knows no sizes of textures and
/// no kernel signatures yet; a Planner adds those. Immutable once made, and so shared between threads.
struct Program
{
    struct Parameter
    {
        std::string name;
        std::size_t size = 0; ///< As Value::size().
    };

    struct Result
    {
        std::string name;
        ResourceId resource;
    };

    ResourceTable<Resource> resources;
    std::vector<Parameter> parameters;
    std::vector<KernelSource> sources;
    std::vector<Call> calls;
    std::vector<Result> results;
    std::optional<ResourceId> display; ///< The image for a PostProcessNode's texture; none shows the scene's own.
    Format sceneFormat;
    Checks checks;
    unsigned long revision = 0;
    bool evolves = false; ///< Its result can change from frame to frame with nothing else changing.

    Operand add(const std::string& name, Lifetime lifetime, decltype(Resource::description) description);
    /// Sets `used` and `measured` of each resource.
    void markUse();

    const Resource& operator[](ResourceId id) const { return resources[id]; }
    /// Null if the operand is something else.
    const ImageDescription* imageOf(const Operand& operand) const;
    const BufferDescription* bufferOf(const Operand& operand) const;
    /// The first image among the arguments that the call only reads, or null.
    const Operand* firstInputImage(const Call& call) const;
    /// By a pass that is not dropped.
    bool isWritten(ResourceId resource) const;
    /// The number of an operand that does not change from frame to frame, once the program is specialized.
    std::optional<double> fixedNumber(const Operand& operand) const;

    /// Of all resources and parameters.
    std::vector<std::string> names() const;
    /// The resource or parameter of that name.
    std::optional<Operand> find(const std::string& name) const;
    /// Throws Error at `origin`, listing the names that exist.
    Operand resolve(const std::string& entry, const Origin& origin) const;
};

} // namespace osgCuda::detail

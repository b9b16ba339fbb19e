#pragma once

#include "program/Block.h"
#include "program/Call.h"
#include "program/CameraOutput.h"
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
        Value value = {};     ///< As the program was made.
    };

    struct Result
    {
        std::string name;
        ResourceId resource;
    };

    /// Of the pipeline or of a nested one.
    struct Camera
    {
        std::string name;
        Pipeline::Camera spec; ///< Its settings name the program's parameters.
        Format format;
        std::map<CameraOutput, ResourceId> outputs = {};
        bool isWanted = false;   ///< For an output, a size or a matrix.
        bool feedsDraws = false; ///< A pass before the Split uses it.
    };

    struct Draw
    {
        enum Role { Vertices, Colors, Normals, Texcoords, Indices, Roles };

        Pipeline::Draw spec;
        std::array<std::optional<ResourceId>, Roles> buffers = {};
        std::vector<Operand> grid = {};
        Operand pointSize = {};
    };

    /// A nested pipeline, for messages.
    struct Inclusion
    {
        Origin origin;
        std::set<std::string> files; ///< Its own, its kernels', and those of pipelines within it.
    };

    ResourceTable<Resource> resources;
    std::vector<Parameter> parameters;
    std::map<std::string, Operand> aliases; ///< What "lens.result" is bound to, or "cloud.length" means.
    std::vector<KernelSource> sources;
    std::vector<Call> calls;
    std::vector<Block> blocks; ///< Each after the one that it is in.
    std::vector<Position> order;
    std::vector<Camera> cameras;
    std::vector<Draw> draws;
    std::vector<Inclusion> inclusions; ///< The innermost first.
    std::vector<Result> results;
    std::vector<Result> cameraResults;   ///< Images whose CameraInfo is a result.
    std::vector<Result> exports;         ///< What other nodes take.
    std::optional<ResourceId> display;   ///< The image for a PostProcessNode's texture; none shows the scene's own.
    std::optional<ResourceId> lastImage; ///< What is shown unless the pipeline names another.
    Pipeline::Viewpoint viewpoint;       ///< The scene's, resolved.
    Origin sceneOrigin;
    Format sceneFormat;
    Checks checks;
    unsigned long revision = 0;
    bool evolves = false; ///< Its result can change from frame to frame with nothing else changing.
    bool isSplit = false; ///< Its order has a Split.

    Operand add(const std::string& name, Lifetime lifetime, decltype(Resource::description) description);
    /// Sets `used` and `measured` of each resource.
    void markUse();

    const Resource& operator[](ResourceId id) const { return resources[id]; }
    /// Null if the operand is something else.
    const ImageDescription* imageOf(const Operand& operand) const;
    const BufferDescription* bufferOf(const Operand& operand) const;
    /// Whether it is a buffer of one uint.
    bool isCounter(const Operand& operand) const;
    /// Throws Error if it is a volume, array or cube map. `taker` continues with "takes only 2D images".
    void requireFlat(const Operand& operand, const std::string& taker) const;
    /// The first image among the arguments that the call only reads, or null.
    const Operand* firstInputImage(const Call& call) const;
    /// By a swap, or a pass that is not dropped.
    bool isWritten(ResourceId resource) const;
    bool isSwapped(ResourceId resource) const;
    bool isCameraOutput(ResourceId image) const;
    bool hasResults() const { return !results.empty() || !cameraResults.empty(); }
    /// The number of an operand that does not change from frame to frame, once the program is specialized.
    std::optional<double> fixedNumber(const Operand& operand) const;

    /// Of all resources and parameters that a scope has.
    std::vector<std::string> names(const Scope& scope = {}) const;
    /// The resource or parameter of that name, or what it is bound to.
    std::optional<Operand> find(const std::string& name, const Scope& scope = {}) const;
    /// Throws Error at `origin`, listing the names that exist.
    Operand resolve(const std::string& entry, const Origin& origin, const Scope& scope = {}) const;
    /// The same, for an image or buffer.
    Operand resolveResource(const std::string& name, const Origin& origin, const Scope& scope = {}) const;
    /// The error, with the places that include the file in which it is.
    Error withInclusions(const Error& error) const;
};

} // namespace osgCuda::detail

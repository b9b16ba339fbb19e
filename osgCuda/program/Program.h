#pragma once

#include "model/HostBuffer.h"
#include "program/KernelSource.h"

#include <osgCuda/Pipeline.h>
#include <osgCuda/kernels/Texel.h>

#include <set>

namespace osgCuda::detail {

/// What an entry of `args` means.
struct Operand
{
    enum class Kind {
        Image,
        Buffer,
        Parameter,
        Literal,
        Width,
        Height,
        Pitch,
        PixelCount,
        ElementCount,
        FrameNumber,
        FrameTime,
        FrameDt,
        Projection,
        InverseProjection,
        View
    };

    Kind kind = Kind::Literal;
    std::size_t index = 0; ///< Of the image, buffer or parameter.
    double literal = 0;
    std::string prefix; ///< "texture" of "texture:scene".
    std::string name;   ///< The rest.
    Origin origin;

    bool isResource() const { return kind == Kind::Image || kind == Kind::Buffer; }
    bool isMatrix() const { return kind >= Kind::Projection; }
    bool sameTarget(const Operand& other) const { return kind == other.kind && index == other.index; }
};

/// The kernel files of one revision of a pipeline's passes. They are read once, however often the rest changes.
struct KernelFiles
{
    unsigned long revision = 0; ///< Unique in the process.
    std::map<std::string, KernelSource> byName;
};

/// The image that a PostProcessNode shows in place of one that cannot live in its texture.
inline const std::string displayCopy = "osgcuda_display";

/// What a node adds to its pipeline.
struct Environment
{
    std::set<std::string> textures; ///< Images that GL provides.
    std::set<std::string> cameras;  ///< Images that have matrices.
    std::vector<std::string> results;
    bool displays = false;  ///< A PostProcessNode: one image must end in a texture.
    std::string shown = {}; ///< That image in place of the pipeline's choice, if there is one of this name.
};

/// A pipeline that has been checked, with its names resolved and its files read. It knows no sizes of textures and
/// no kernel signatures yet; specialize() and a Plan add those. Immutable once made, and so shared between threads.
struct Program
{
    struct Image
    {
        std::string name;
        Pipeline::Image spec;
        std::optional<Format> format;
        std::optional<HostImage> data;
        bool bound = false; ///< Its content is a GL texture's.
        bool hasCamera = false;
        bool used = false;     ///< Its pixels are needed.
        bool measured = false; ///< Its size is needed.
    };

    struct Buffer
    {
        std::string name;
        Pipeline::Buffer spec;
        Type type;
        std::size_t count = 0;
        PixelBits initial{}; ///< 16 bytes that repeat.

        std::size_t bytes() const { return count * type.bytes; }
    };

    struct Parameter
    {
        std::string name;
        std::size_t size = 0; ///< As Value::size().
    };

    struct Call
    {
        Pass::Spec pass;
        std::string label;      ///< "pass 2 (sobel)", for messages.
        std::size_t number = 0; ///< Among the pipeline's passes, from 0.
        std::size_t source = 0; ///< Of a kernel.
        std::size_t kernel = 0; ///< Within the source.
        std::vector<Operand> args;
        std::vector<Operand> outputs;
        std::optional<Operand> over;
        std::vector<Operand> grid;
        std::vector<std::pair<std::size_t, Operand>> constants; ///< The source's constant, and the buffer for it.
        std::vector<Operand> replaced;                          ///< The outputs that it writes whole and does not read.
        bool generated = false; ///< Our own kernel, which may take an Output just to read it.
        bool dropped = false;   ///< Checked but not run, since nobody uses what it writes.

        bool isCallback() const { return pass.kind == Pass::Spec::Kind::Callback; }
        bool writes(const Operand& entry) const;
        bool replaces(const Operand& entry) const;
        /// The first entry of that kind among the arguments that the pass only reads.
        const Operand* firstInput(Operand::Kind kind) const;
    };

    std::vector<Image> images;
    std::vector<Buffer> buffers;
    std::vector<Parameter> parameters;
    std::vector<KernelSource> sources;
    std::vector<Call> calls;
    std::vector<Operand> results;
    std::optional<std::size_t> display; ///< The image for a PostProcessNode's texture; none shows the scene's own.
    Format sceneFormat;
    unsigned long revision = 0;
    bool evolves = false; ///< Its result can change from frame to frame with nothing else changing.

    Operand imageEntry(std::size_t index) const { return {Operand::Kind::Image, index, 0, {}, images[index].name, {}}; }
    /// Of all images, buffers and parameters.
    std::vector<std::string> names() const;
    /// By a pass that is not dropped.
    bool isWritten(const Operand& entry) const;
    /// The image, buffer or parameter of that name.
    std::optional<Operand> find(const std::string& name) const;

    /// Throws Error at `origin`, listing the names that exist.
    Operand resolve(const std::string& entry, const Origin& origin) const;
};

/// Throws Error. Reads the kernels' files, but compiles nothing.
Program makeProgram(const Pipeline& pipeline, const Environment& environment, KernelFiles& files);

/// Sets `used` and `measured` of each image.
void markUse(Program& program);

/// The place of one of a pass's keys.
Origin originOf(const Pass::Spec& pass, const std::string& key);

bool isIdentifier(const std::string& name);

} // namespace osgCuda::detail

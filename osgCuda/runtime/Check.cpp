#include "runtime/Check.h"

#include "backend/BackendInstance.h"
#include "backend/Cache.h"
#include "backend/gl/GlBackend.h"
#include "gl/Formats.h"
#include "plan/Planner.h"
#include "program/MakeProgram.h"

#include <climits>

namespace osgCuda::detail {
namespace {

bool isDepth(const Program& program, ResourceId image)
{
    return std::any_of(program.cameras.begin(), program.cameras.end(), [&](const Program::Camera& camera) {
        const auto is = [&](CameraOutput output) {
            return camera.outputs.count(output) > 0 && camera.outputs.at(output) == image;
        };
        return is(CameraOutput::Depth) || is(CameraOutput::Stencil);
    });
}

/// A PostProcessNode's `own` images are not the application's.
TextureFacts factsOf(const Program& program, const Resource& image, bool own, const PlanInputs& inputs)
{
    if (const ImageDescription& rendered = *image.image(); program.isCameraOutput(image.id))
        return {rendered.spec.width > 0 ? rendered.spec.width : inputs.width,
                rendered.spec.width > 0 ? rendered.spec.height : inputs.height, rendered.format,
                isDepth(program, image.id) ? "depth and stencil can only be read" : "",
                rendered.kind == ImageKind::Cube ? 6 : 1};
    if (own && (image.name == "depth" || image.name == "stencil"))
        return {inputs.width, inputs.height, Format{image.name == "depth" ? Element::Float : Element::Uint8, Layout::R},
                "depth and stencil can only be read"};
    // A PostProcessNode's scene follows the pipeline's format, which may be the very thing that changed.
    TextureFacts facts = own ? TextureFacts{} : inputs.textures.at(image.name);
    if (!own && program.isWritten(image.id))
        return facts;
    if (facts.width == 0)
        std::tie(facts.width, facts.height) = std::pair(inputs.width, inputs.height);
    facts.format = facts.format.value_or(image.image()->format.value_or(program.sceneFormat));
    return facts;
}

/// What the application has said of a texture, which GL may yet overrule.
TextureFacts declaredFacts(const BoundImage& source)
{
    TextureFacts facts;
    if (source.aspect == Aspect::Stencil)
        facts.format = Format{Element::Uint8, Layout::R};
    if (!source.texture)
        return facts;
    const osg::Texture& texture = *source.texture;
    const Shape size = sizeOf(source);
    std::tie(facts.width, facts.height, facts.depth) =
        std::tuple(size.width, size.height, size.isFlat() ? 1 : size.depth);
    if (!facts.format && texture.getInternalFormatMode() == osg::Texture::USE_USER_DEFINED_FORMAT)
        facts.format = gl::formatOf(static_cast<GLenum>(texture.getInternalFormat()));
    return facts;
}

/// All that can be known without a device.
KernelFacts factsOf(const Program& program, const Call& call, const std::vector<Binary>& binaries)
{
    KernelFacts kernel;
    kernel.hasSignature = !call.isCallback() && !program.sources[call.source].precompiled;
    kernel.hasEffects = !call.isCallback() && binaries[call.source].hasEffects;
    if (kernel.hasSignature)
        kernel.signature = parseSignature(binaries[call.source].signatures[call.kernel]);
    return kernel;
}

Checked checkProgram(const Setup& setup, const Values& values, const std::vector<std::string>& bound,
                     const PlanInputs& inputs)
{
    checkValues(setup.program, values.parameters);
    ResourceTable<TextureFacts> textures(setup.program.resources.size());
    for (const Resource& image : setup.program.resources)
        if (image.isImported() && image.image() != nullptr)
            textures[image.id] =
                factsOf(setup.program, image, std::count(bound.begin(), bound.end(), image.name) == 0, inputs);
        else if (image.isFed)
            textures[image.id] =
                inputs.textures.count(image.name) > 0
                    ? inputs.textures.at(image.name)
                    : TextureFacts{image.buffer() != nullptr
                                       ? static_cast<int>(std::clamp<std::size_t>(image.count(), 1, INT_MAX))
                                       : 0,
                                   0,
                                   {},
                                   {}};

    const Backend backend = setup.settings.backend;
    Planner planner(inputs.traits != nullptr ? *inputs.traits : infoOf(applyEnvironment(backend)).traits);
    planner.start(setup.program, chooseShapes(setup.program, textures, inputs.width, inputs.height, values.parameters));

    // It keeps the sources of every round, since the draw's planner will take the same rounds.
    const auto compiled = std::make_shared<Compilation>();
    std::vector<Binary> all;
    std::vector<Binary> binaries; // Of the last round.
    const std::optional<Plan> plan = planner.plan([&](const Program& program) {
        binaries.clear();
        if (!program.sources.empty()) {
            const std::shared_ptr<const Compiler> compiler =
                inputs.compiler ? inputs.compiler : compilerForChecking(backend);
            compiled->compiler = compiler->identity();
            binaries = compileAll(*compiler, program.sources);
        }
        compiled->sources.insert(compiled->sources.end(), program.sources.begin(), program.sources.end());
        all.insert(all.end(), binaries.begin(), binaries.end());
        std::vector<KernelFacts> kernels;
        kernels.reserve(program.calls.size());
        for (const Call& call : program.calls)
            kernels.push_back(factsOf(program, call, binaries));
        return kernels;
    });
    compiled->binaries = finished(std::move(all));
    checkParameters(*plan, values.parameters);
    if (applyEnvironment(backend) == Backend::Gl)
        checkTranslation(planner.program(), *plan, binaries);
    return {compiled, plan->warnings};
}

} // namespace

PlanInputs addDeclaredTextures(const BoundImages& images, PlanInputs inputs)
{
    for (const auto& [name, image] : images)
        if (inputs.textures.count(name) == 0)
            inputs.textures[name] = declaredFacts(image);
    return inputs;
}

Checked check(const Setup& setup, const Values& values, const std::vector<std::string>& bound, const PlanInputs& inputs)
{
    if (setup.error)
        throw Error(*setup.error);
    try {
        return checkProgram(setup, values, bound, inputs);
    } catch (const Error& error) {
        throw setup.program.withInclusions(error);
    }
}

} // namespace osgCuda::detail

#include "runtime/Check.h"

#include "backend/BackendInstance.h"
#include "backend/Cache.h"
#include "gl/Formats.h"
#include "plan/Arguments.h"
#include "plan/Specialize.h"
#include "program/FilterSettings.h"

namespace osgCuda::detail {
namespace {

TextureFacts factsOf(std::size_t index, const Setup& setup, const PlanInputs& sight)
{
    const Program& program = setup.program;
    const Program::Image& image = program.images[index];
    const bool own = setup.sources.count(image.name) == 0;
    if (own && (image.name == "depth" || image.name == "stencil"))
        return {sight.width, sight.height, Format{image.name == "depth" ? Element::Float : Element::Uint8, Layout::R},
                "depth and stencil can only be read"};
    // A PostProcessNode's scene follows the pipeline's format, which may be the very thing that changed.
    TextureFacts facts = own ? TextureFacts{} : sight.textures.at(image.name);
    if (!own && program.isWritten(program.imageEntry(index)))
        return facts;
    if (facts.width == 0)
        std::tie(facts.width, facts.height) = std::pair(sight.width, sight.height);
    facts.format = facts.format.value_or(image.format.value_or(program.sceneFormat));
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
    const osg::Image* image = texture.getNumImages() > 0 ? texture.getImage(0) : nullptr;
    facts.width = image != nullptr ? image->s() : texture.getTextureWidth();
    facts.height = image != nullptr ? image->t() : texture.getTextureHeight();
    if (!facts.format && texture.getInternalFormatMode() == osg::Texture::USE_USER_DEFINED_FORMAT)
        facts.format = gl::formatOf(static_cast<GLenum>(texture.getInternalFormat()));
    return facts;
}

} // namespace

PlanInputs addDeclaredTextures(const Setup& setup, PlanInputs sight)
{
    for (const auto& [name, source] : setup.sources)
        if (sight.textures.count(name) == 0)
            sight.textures[name] = declaredFacts(source);
    return sight;
}

std::shared_ptr<const Compilation> check(const Setup& setup, const Values& values, const PlanInputs& sight)
{
    if (setup.error)
        throw Error(*setup.error);
    checkSettings(setup.program, values.parameters);
    std::vector<TextureFacts> textures;
    for (std::size_t i = 0; i < setup.program.images.size(); ++i)
        textures.push_back(factsOf(i, setup, sight));
    const bool onCpu = sight.compiler ? sight.onCpu : applyEnvironment(setup.settings.backend) == Backend::Cpu;
    std::vector<Shape> shapes = chooseShapes(setup.program, textures, sight.width, sight.height);
    const Program program = specialize(setup.program, shapes, onCpu);

    std::promise<std::vector<Binary>> promise;
    auto compiled = std::make_shared<Compilation>(Compilation{program.sources, promise.get_future().share(), {}});
    if (program.sources.empty()) {
        promise.set_value({});
    } else {
        const std::shared_ptr<const Compiler> compiler =
            sight.compiler ? sight.compiler : compilerForChecking(setup.settings.backend);
        compiled->compiler = compiler->identity();
        promise.set_value(compileAll(*compiler, program.sources));
    }
    std::vector<KernelFacts> kernels;
    for (const Program::Call& call : program.calls) {
        KernelFacts& kernel = kernels.emplace_back();
        kernel.hasSignature = !call.isCallback() && !program.sources[call.source].precompiled;
        if (kernel.hasSignature)
            kernel.signature = parseSignature(compiled->binaries.get()[call.source].signatures[call.kernel]);
    }

    const Plan plan = makePlan(program, shapes, kernels, onCpu);
    std::array<double, 8> scratch{};
    for (const Launch& launch : plan.launches)
        for (const Argument& argument : launch.arguments)
            if (argument.entry.kind == Operand::Kind::Parameter && argument.type.kind == TypeKind::Number)
                storeValue(values.parameters[argument.entry.index], argument, scratch.data());
    return compiled;
}

} // namespace osgCuda::detail

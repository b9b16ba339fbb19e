#include "scene/Check.h"

#include "compute/Cache.h"
#include "pipeline/Arguments.h"
#include "pipeline/Filters.h"
#include "pipeline/Specialize.h"
#include "runtime/Engine.h"

namespace osgCuda::detail {
namespace {

TextureFacts factsOf(const Program::Image& image, const Setup& setup, const Sight& sight)
{
    const bool own = setup.sources.count(image.name) == 0;
    const auto seen = sight.textures.find(image.name);
    // A PostProcessNode's scene follows the pipeline's format, which may be the very thing that changed.
    if (seen != sight.textures.end() && !own)
        return seen->second;
    const bool plane = own && (image.name == "depth" || image.name == "stencil");
    const Format format = plane ? Format{image.name == "depth" ? Element::Float : Element::Uint8, Layout::R}
                                : image.format.value_or(setup.program.sceneFormat);
    return {sight.width, sight.height, format, plane ? "depth and stencil can only be read" : ""};
}

} // namespace

std::shared_ptr<const Compilation> check(const Setup& setup, const Values& values, const Sight& sight)
{
    if (setup.error)
        throw Error(*setup.error);
    checkSettings(setup.program, values.parameters);
    std::vector<TextureFacts> textures;
    for (const Program::Image& image : setup.program.images)
        textures.push_back(factsOf(image, setup, sight));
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
            if (argument.entry.kind == Entry::Kind::Parameter && argument.type.kind == TypeKind::Number)
                storeValue(values.parameters[argument.entry.index], argument, scratch.data());
    return compiled;
}

} // namespace osgCuda::detail

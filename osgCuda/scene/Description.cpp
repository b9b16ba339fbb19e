#include "scene/Description.h"

#include "compute/Cache.h"
#include "pipeline/Arguments.h"
#include "pipeline/Errors.h"
#include "pipeline/Filters.h"
#include "pipeline/Specialize.h"
#include "runtime/Engine.h"
#include "scene/CameraHooks.h"

#include <atomic>

namespace osgCuda::detail {
namespace {

void checkDistinct(const Sources& sources, const Origin& origin)
{
    for (auto a = sources.begin(); a != sources.end(); ++a)
        for (auto b = std::next(a); b != sources.end(); ++b)
            if (a->second.texture && a->second.sameImage(b->second))
                refuse({origin.file, 0}, "'", a->first, "' and '", b->first,
                       "' are bound to the same texture; use one name for both");
}

Setup makeSetup(const Description& description, KernelFiles& files)
{
    Setup setup{description.loadError, {}, description.sources, description.settings};
    const char* wait = std::getenv("OSGCUDA_WAIT");
    setup.settings.waitForKernels = setup.settings.waitForKernels || (wait != nullptr && std::string(wait) == "1");

    Environment environment{{}, {}, description.results, description.displays};
    if (description.displays)
        environment.textures = environment.cameras = {"scene", "depth", "stencil"};
    for (auto& [name, source] : setup.sources) {
        environment.textures.insert(name);
        environment.cameras.erase(name);
        if (const auto camera = description.cameras.find(name); camera != description.cameras.end()) {
            source.camera = camera->second->log();
            environment.cameras.insert(name);
        }
    }
    try {
        checkDistinct(setup.sources, description.pipeline.origin);
        if (!setup.error)
            setup.program = makeProgram(description.pipeline, environment, files);
    } catch (const Error& error) {
        setup.error = error;
    } catch (const std::exception& exception) {
        setup.error = Error(Error::Kind::Runtime, exception.what(), description.pipeline.origin);
    }
    return setup;
}

} // namespace

void Publisher::invalidatePasses()
{
    static std::atomic<unsigned long> revisions{0};
    _files = {++revisions, {}};
}

void Publisher::refresh(const Description& description)
{
    noticeArrays(description);
    if (!_setup) {
        _setup = std::make_shared<Setup>(makeSetup(description, _files));
        _valuesStale = true;
    }
    if (!std::exchange(_valuesStale, false))
        return;
    try {
        _values = std::make_shared<Values>(makeValues(description));
    } catch (const Error& error) {
        _setup = std::make_shared<Setup>(Setup{error, {}, {}, {}});
        _values = std::make_shared<Values>();
    }
}

void Publisher::noticeArrays(const Description& description)
{
    for (auto it = _copies.begin(); it != _copies.end();)
        it = description.pipeline.buffers.count(it->first) == 0 ? _copies.erase(it) : std::next(it);
    for (const auto& [name, buffer] : description.pipeline.buffers) {
        const osg::Array* array = buffer.data;
        if (array == nullptr)
            continue;
        Copy& copy = _copies[name];
        if (copy.array == array && copy.modifiedCount == array->getModifiedCount() &&
            copy.size == array->getNumElements())
            continue;
        // New numbers change only the values, unless the old ones were the error.
        if (!copy.array || copy.size != array->getNumElements() || copy.array->getType() != array->getType() ||
            (_setup && _setup->error))
            invalidateSetup();
        invalidateValues();
        copy = {array, array->getModifiedCount(), array->getNumElements(), Scalar::None, nullptr};
    }
}

Values Publisher::makeValues(const Description& description)
{
    Values values;
    values.resets = description.resets;
    for (const Program::Parameter& parameter : _setup->program.parameters)
        values.parameters.push_back(description.pipeline.parameters.at(parameter.name).value);
    for (const Program::Buffer& buffer : _setup->program.buffers) {
        std::shared_ptr<const Bytes>& bytes = values.buffers.emplace_back();
        if (!buffer.spec.data)
            continue;
        Copy& copy = _copies.at(buffer.name);
        if (!copy.bytes || copy.scalar != buffer.type.scalar)
            copy.bytes = std::make_shared<Bytes>(toBytes(*copy.array, buffer.type, buffer.spec.origin));
        copy.scalar = buffer.type.scalar;
        bytes = copy.bytes;
    }
    return values;
}

void check(const Setup& setup, const Values& values)
{
    if (setup.error)
        throw Error(*setup.error);
    checkSettings(setup.program, values.parameters);
    constexpr int width = 1280;
    constexpr int height = 720;
    std::vector<TextureFacts> textures;
    for (const Program::Image& image : setup.program.images) {
        const bool plane = setup.sources.count(image.name) == 0 && (image.name == "depth" || image.name == "stencil");
        const Format format = plane ? Format{image.name == "depth" ? Element::Float : Element::Uint8, Layout::R}
                                    : image.format.value_or(setup.program.sceneFormat);
        textures.push_back({width, height, format, plane ? "depth and stencil can only be read" : ""});
    }
    const bool onCpu = applyEnvironment(setup.settings.backend) == Backend::Cpu;
    std::vector<Shape> shapes = chooseShapes(setup.program, textures, width, height);
    const Program program = specialize(setup.program, shapes, onCpu);

    const std::vector<Binary> binaries =
        program.sources.empty() ? std::vector<Binary>()
                                : compileAll(*compilerForChecking(setup.settings.backend), program.sources);
    std::vector<KernelFacts> kernels;
    for (const Program::Call& call : program.calls) {
        KernelFacts& kernel = kernels.emplace_back();
        kernel.hasSignature = !call.isCallback() && !program.sources[call.source].precompiled;
        if (kernel.hasSignature)
            kernel.signature = parseSignature(binaries[call.source].signatures[call.kernel]);
    }

    const Plan plan = makePlan(program, shapes, kernels, onCpu);
    std::array<double, 8> scratch{};
    for (const Launch& launch : plan.launches)
        for (const Argument& argument : launch.arguments)
            if (argument.entry.kind == Entry::Kind::Parameter && argument.type.kind == TypeKind::Number)
                storeValue(values.parameters[argument.entry.index], argument, scratch.data());
}

} // namespace osgCuda::detail

#include "scene/SnapshotBuilder.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "model/Provenance.h"
#include "program/MakeProgram.h"
#include "program/Nesting.h"
#include "program/Warnings.h"
#include "scene/CameraHooks.h"
#include "scene/Geometries.h"
#include "scene/NodeState.h"

#include <atomic>

namespace osgCuda::detail {
namespace {

void checkDistinct(const BoundImages& sources, const Origin& origin)
{
    for (auto a = sources.begin(); a != sources.end(); ++a)
        for (auto b = std::next(a); b != sources.end(); ++b)
            if (a->second.texture && (a->second.sameImage(b->second) ||
                                      (a->second.texture == b->second.texture && a->second.kind() != b->second.kind())))
                refuse({origin.file, 0}, "'{}' and '{}' are bound to the same texture; use one name for both", a->first,
                       b->first);
}

BoundImages withCameras(const NodeConfig& config)
{
    BoundImages images = config.images;
    for (const auto& [name, watch] : config.cameras)
        if (const auto image = images.find(name); image != images.end())
            image->second.camera = watch->log();
    return images;
}

/// Numbers that a draw can read while the application changes its array.
std::shared_ptr<const void> contentOf(const osg::ref_ptr<const osg::Array>& array, const BufferDescription& buffer)
{
    if (isFrozen(*array) && elementTypeOf(*array).scalar == buffer.type.scalar)
        return {std::make_shared<osg::ref_ptr<const osg::Array>>(array), array->getDataPointer()};
    const auto bytes = std::make_shared<Bytes>(toBytes(*array, buffer.type, buffer.spec.origin));
    return {bytes, bytes->data()};
}

Checks checksFor(const Settings& settings)
{
    const char* named = std::getenv("OSGCUDA_CHECKED");
    const bool on =
        named != nullptr && *named != '\0' ? std::string(named) != "0" : settings.checked.value_or(settings.reloads);
    return {on || settings.strict, settings.strict, settings.strict || settings.timeLimit > 0.0,
            settings.timeLimit.value_or(Checks().timeLimit)};
}

Environment texturesOf(const NodeConfig& config)
{
    Environment environment{{}, {}, {}, config.displays};
    if (config.displays)
        environment.textures = environment.cameras = {"scene", "depth", "stencil"};
    for (const std::string& name : keysOf(config.images)) {
        environment.textures.insert(name);
        environment.kinds[name] = config.images.at(name).kind();
        environment.cameras.erase(name);
        if (config.cameras.count(name) > 0)
            environment.cameras.insert(name);
    }
    return environment;
}

void addArrays(const NodeConfig& config, Setup& setup, Environment& environment)
{
    const Origin origin{config.pipeline.origin.file, 0};
    for (const auto& [name, bound] : config.arrays) {
        osg::BufferData* data = bound->current();
        if (data == nullptr)
            refuse(origin, "the TextureBuffer of '{}' has no data", name);
        for (const auto& [other, known] : setup.buffers)
            if (known == data)
                refuse(origin, "'{}' and '{}' are bound to the same array; use one name for both", other, name);
        const Type type = elementTypeOf(*data, origin);
        environment.arrays[name] = {type, data->getTotalDataSize() / type.bytes};
        setup.buffers[name] = data;
    }
    for (const auto& [name, bound] : config.drawCounts) {
        for (const osg::ref_ptr<osg::PrimitiveSet>& set : bound->counted)
            if (set->getType() != osg::PrimitiveSet::DrawArraysPrimitiveType &&
                (set->getType() < osg::PrimitiveSet::DrawElementsUBytePrimitiveType ||
                 set->getType() > osg::PrimitiveSet::DrawElementsUIntPrimitiveType))
                refuse(origin, "the draw count '{}' takes a DrawArrays or DrawElements, and no osg::{}", name,
                       set->className());
        if (!setup.buffers.emplace(name, bound->data).second)
            refuse(origin, "'{}' cannot be both an array and a draw count", name);
        environment.drawCounts.insert(name);
    }
}

/// A source's configuration does not change during a cull, so it can tell what kind of thing it feeds.
void addInputs(const NodeConfig& config, Setup& setup, Environment& environment)
{
    for (const auto& [name, input] : config.inputs) {
        osg::ref_ptr<KernelNode> source;
        if (!input.source.lock(source))
            refuse(input.origin, "the node that feeds '{}' has been deleted", name);
        setup.inputs[name] = {stateOf(*source).feedback, *input.output, input.origin};
        Program theirs;
        // The source reports its own mistakes.
        errorOf([&] {
            Setup unused;
            Environment bound = texturesOf(stateOf(*source).config);
            addArrays(stateOf(*source).config, unused, bound);
            flatten(theirs, source->getPipeline(), bound);
        });
        const std::optional<Operand> output = theirs.find(*input.output);
        std::optional<Pipeline::Buffer>& declared = environment.inputs[name];
        if (output && theirs.imageOf(*output) != nullptr)
            environment.kinds[name] = theirs.imageOf(*output)->kind;
        if (const BufferDescription* buffer = output ? theirs.bufferOf(*output) : nullptr) {
            declared.emplace().origin = input.origin;
            declared->type = buffer->type.scalar != Scalar::None ? numberTypeName(buffer->type) : "struct";
            declared->stride = buffer->type.scalar != Scalar::None ? 0 : buffer->type.bytes;
            declared->count = std::max<std::size_t>(buffer->count, 1);
        } else if (!output && config.pipeline.buffers.count(name) > 0) { // It may be passed on from a third node.
            declared = config.pipeline.buffers.at(name);
        }
    }
}

Setup makeSetup(const NodeConfig& config, KernelFiles& files)
{
    Setup setup{config.loadError, {}, config.settings};
    const char* wait = std::getenv("OSGCUDA_WAIT");
    setup.settings.waitForKernels = setup.settings.waitForKernels || (wait != nullptr && std::string(wait) == "1");

    Environment environment = texturesOf(config);
    environment.results = config.results;
    environment.shown = config.shown;
    environment.checks = checksFor(config.settings);
    environment.shownAs = config.shownAs;
    for (const std::weak_ptr<const std::string>& each : config.exports)
        if (const auto name = each.lock())
            environment.exports.insert(*name);
    setup.feedsOthers = !environment.exports.empty();
    try {
        addInputs(config, setup, environment);
        addArrays(config, setup, environment);
        checkDistinct(config.images, config.pipeline.origin);
        if (!setup.error)
            setup.program = makeProgram(config.pipeline, environment, files);
    } catch (const Error& error) {
        setup.error = error;
    } catch (const std::exception& exception) {
        setup.error = Error(Error::Kind::Runtime, exception.what(), config.pipeline.origin);
    }
    return setup;
}

} // namespace

void SnapshotBuilder::invalidatePasses()
{
    static std::atomic<unsigned long> revisions{0};
    _files = {++revisions, {}};
    _compiled = nullptr;
}

void SnapshotBuilder::adoptPasses(const SnapshotBuilder& tried, std::shared_ptr<const Compilation> compiled)
{
    _files = tried._files;

    _compiled = std::move(compiled);
}

void SnapshotBuilder::invalidateBuffer(const std::string& name)
{
    if (const auto copy = _copies.find(name); copy != _copies.end())
        copy->second.modifiedCount.reset();
}

bool SnapshotBuilder::hasParameter(const std::string& name, std::size_t size) const
{
    const std::optional<Operand> known = _setup ? _setup->program.find(name) : std::nullopt;
    return known && known->name == name && known->is<Operand::Parameter>() &&
           _setup->program.parameters[known->as<Operand::Parameter>()->index].size == size;
}

void SnapshotBuilder::refresh(const NodeConfig& config, NodeStatus& status)
{
    copyDirtyArrays(config);
    _arraySizes.resize(config.arrays.size());
    auto known = _arraySizes.begin();
    for (const auto& array : config.arrays) {
        const osg::BufferData* data = array.second->current();
        if (const std::pair size(data, data != nullptr ? data->getTotalDataSize() : 0);
            std::exchange(*known++, size) != size)
            invalidateSetup();
    }
    std::vector<unsigned long> sources;
    for (const auto& input : config.inputs) {
        osg::ref_ptr<KernelNode> source;
        sources.push_back(input.second.source.lock(source) ? stateOf(*source).builder._files.revision : 0);
    }
    if (std::exchange(_sourceRevisions, sources) != sources)
        invalidateSetup();
    // Other textures under the same names need the same program, unless they make or mend a mistake.
    if (_setup && !_images && (_setup->error || errorOf([&] { checkDistinct(config.images, {}); })))
        invalidateSetup();
    if (!_setup || !_images)
        _images = std::make_shared<BoundImages>(withCameras(config));
    if (!_setup) {
        Setup setup = makeSetup(config, _files);
        setup.compiled = _compiled;
        for (const std::string& warning : warningsOf(setup.program, keysOf(config.images), keysOf(config.cameras)))
            status.warn(warning);
        if (const Pipeline::Scene& scene = config.pipeline.scene;
            scene.scope == Pipeline::Scene::Scope::View && (scene.clear || scene.samples > 1))
            status.warn("with scope = \"view\", the camera draws the scene, so `clear` and `samples` have no effect");
        _setup = std::make_shared<Setup>(std::move(setup));
        _valuesStale = true;
    }
    if (!std::exchange(_valuesStale, false))
        return;
    try {
        _values = std::make_shared<Values>(makeValues(config));
    } catch (const Error& error) {
        _setup = std::make_shared<Setup>(Setup{error, {}, {}});
        _images = std::make_shared<BoundImages>(*_images);
        _values = std::make_shared<Values>();
    }
}

void SnapshotBuilder::copyDirtyArrays(const NodeConfig& config)
{
    for (auto it = _copies.begin(); it != _copies.end();)
        it = config.pipeline.buffers.count(it->first) == 0 &&
                     !(it->second.isNested && _setup && _setup->program.find(it->first))
                 ? _copies.erase(it)
                 : std::next(it);
    for (const auto& [name, buffer] : config.pipeline.buffers) {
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

Values SnapshotBuilder::makeValues(const NodeConfig& config)
{
    Values values;
    values.resets = config.resets;
    for (const Program::Parameter& parameter : _setup->program.parameters) {
        const auto set = config.pipeline.parameters.find(parameter.name);
        values.parameters.push_back(set != config.pipeline.parameters.end() ? set->second.value : parameter.value);
    }
    for (const Resource& resource : _setup->program.resources) {
        if (const ImageDescription* image = resource.image(); image != nullptr && image->data) {
            const auto own = config.pipeline.images.find(resource.name);
            const Pipeline::Image& latest =
                own != config.pipeline.images.end() && own->second.data ? own->second : image->spec;
            if (latest.data != image->spec.data)
                values.images[resource.id] = latest.data;
            if (const auto tensor = config.tensors.find(resource.name); tensor != config.tensors.end())
                values.tensors.emplace(resource.id, tensor->second);
            if (latest.camera)
                values.cameras[resource.id] = *latest.camera;
        }
        if (resource.buffer() == nullptr || !resource.buffer()->spec.data)
            continue;
        const BufferDescription& buffer = *resource.buffer();
        // A nested pipeline's arrays are not watched.
        Copy& copy = _copies.try_emplace(resource.name, Copy{{}, {}, 0, Scalar::None, nullptr, true}).first->second;
        if (copy.isNested && copy.array != buffer.spec.data)
            copy = {buffer.spec.data, {}, 0, Scalar::None, nullptr, true};
        if (!copy.bytes || copy.scalar != buffer.type.scalar)
            copy.bytes = contentOf(copy.array, buffer);
        copy.scalar = buffer.type.scalar;
        values.buffers[resource.id] = copy.bytes;
    }
    return values;
}

} // namespace osgCuda::detail

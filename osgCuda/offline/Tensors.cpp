#include "offline/Tensors.h"

#include "backend/Backends.h"
#include "model/Conversion.h"
#include "model/HostBuffer.h"
#include "program/Declarations.h"
#include "runtime/Feedback.h"
#include "scene/NodeState.h"

namespace osgCuda::detail {

using Axes = std::vector<std::int64_t>;

/// A device of its own, since results outlive the renderer's. On CUDA, all devices of one GPU share their memory.
class Copier
{
public:
    explicit Copier(int gpu) : _device(infoOf(gpu < 0 ? Backend::Cpu : Backend::Cuda).open(gpu)) {}

    int gpu() const { return _device->gpu(); }

    Memory pack(const Strided& from)
    {
        const std::lock_guard lock(_mutex);
        const DeviceScope scope(*_device);
        Memory to = _packed->lend(*_device, std::size_t{packedCount(from)} * from.unit);
        _device->pack(to, from);
        return to;
    }

    osg::ref_ptr<osg::BufferData> toHost(const Download::Item& item)
    {
        const std::lock_guard lock(_mutex);
        const DeviceScope scope(*_device);
        const Memory host = _pinned->lend(*_device, item.memory.bytes);
        _device->download(host, item.memory);
        _device->wait();
        return item.toOsg(host);
    }

private:
    std::mutex _mutex;
    std::shared_ptr<Device> _device;
    std::shared_ptr<MemoryPool> _packed = std::make_shared<MemoryPool>(&Device::allocate, MemoryPool::few);
    std::shared_ptr<MemoryPool> _pinned = std::make_shared<MemoryPool>(&Device::allocateHost, 1);
};

namespace {

/// With the rows of each slice the other way round, and whole pixels as units where they are aligned.
Strided flipped(const void* first, const Shape& shape, const std::array<long long, 4>& strides, unsigned lanes)
{
    const auto channels = static_cast<unsigned>(visibleChannels(shape.format.layout));
    const auto unit = static_cast<unsigned>(elementBytes(shape.format.element));
    Strided view{static_cast<const char*>(first) + (shape.height - 1) * strides[1],
                 {strides[0], -strides[1], strides[2], strides[3]},
                 {static_cast<unsigned>(shape.depth), static_cast<unsigned>(shape.height),
                  static_cast<unsigned>(shape.width), channels},
                 unit,
                 lanes,
                 encodeExactly({1, 1, 1, 1}, shape.format)};
    const auto addresses = reinterpret_cast<std::intptr_t>(first) | strides[0] | strides[1] | strides[2];
    if (channels != 3 && strides[3] == unit && addresses % (std::intptr_t{unit} * channels) == 0) {
        view.unit *= channels;
        view.lanes = view.extents[3] = 1;
    }
    return view;
}

KeptResult keptResult(const std::shared_ptr<Copier>& copier, const Download::Item& item)
{
    Tensor layout{nullptr, copier->gpu(), 0, {}};
    Strided view{};
    if (item.shape) {
        const Shape& shape = *item.shape;
        const int channels = visibleChannels(shape.format.layout);
        const auto pitch = static_cast<long long>(shape.pitch());
        view = flipped(item.memory.address(), shape,
                       {pitch * shape.height, pitch, pixelBytes(shape.format), elementBytes(shape.format.element)},
                       static_cast<unsigned>(channels));
        layout.type = dataTypeOf(shape.format.element);
        layout.shape = {shape.height, shape.width};
        if (channels > 1)
            layout.shape.push_back(channels);
        if (!shape.isFlat())
            layout.shape.insert(layout.shape.begin(), shape.depth);
    } else {
        const osg::ref_ptr<osg::Array> like = toOsgArray(item.type, nullptr, 0);
        layout.type = like->getDataType();
        layout.shape = {static_cast<std::int64_t>(item.memory.bytes / like->getElementSize())};
        // Its block ends on a whole unit.
        const auto units = static_cast<unsigned>((item.memory.bytes + sizeof(PixelBits) - 1) / sizeof(PixelBits));
        view = {static_cast<const char*>(item.memory.address()),
                {0, 0, sizeof(PixelBits), 0},
                {1, 1, units, 1},
                sizeof(PixelBits),
                1,
                {}};
    }
    const auto toTensor = [copier, view, layout, source = item.memory] {
        const Memory packed = copier->pack(view);
        return Tensor{packed.address(), layout.gpu, layout.type, layout.shape, {}, packed.allocation};
    };
    return {layout, toTensor, [copier, item] { return copier->toHost(item); }};
}

} // namespace

struct Tensors::State
{
    struct Input
    {
        Axes axes;
        Shape shape;
    };

    Renderer& renderer;
    NodeState& node;
    std::map<std::string, Input> inputs = {};
    std::shared_ptr<Copier> copier = {};

    /// For the device of the last frame.
    const std::shared_ptr<Copier>& currentCopier()
    {
        if (const int gpu = node.feedback->status.planInputs().gpu; !copier || copier->gpu() != gpu)
            copier = std::make_shared<Copier>(gpu);
        return copier;
    }
};

Tensors::Tensors(Renderer& renderer, const std::set<Backend>& backends)
    : _state(new State{renderer, stateOf(renderer.node())})
{
    _state->node.config.settings.keepingResults = backends;
    _state->node.builder.invalidateSetup();
}

Tensors::~Tensors() = default;

void Tensors::setInput(const std::string& name, const Renderer::Numbers& numbers)
{
    _state->renderer.setInput(name, numbers);
    NodeConfig& config = _state->node.config;
    config.tensors.erase(name);
    _state->inputs.erase(name);
    const auto image = config.pipeline.images.find(name);
    if (image == config.pipeline.images.end())
        return;
    Program scratch;
    const ResourceId id = declareImage(scratch, name, image->second, {}).resource();
    const Shape shape = scratch[id].image()->data->shape;
    if (shape.format == shapeOf(*image->second.data, {}).format)
        _state->inputs[name] = {Axes(numbers.shape.begin(), numbers.shape.end()), shape};
}

bool Tensors::setInput(const std::string& name, const Tensor& tensor)
{
    NodeState& node = _state->node;
    const auto known = _state->inputs.find(name);
    if (known == _state->inputs.end() ||
        node.config.settings.keepingResults.count(node.feedback->status.backend()) == 0)
        return false;
    const auto& [axes, shape] = known->second;
    const int unit = elementBytes(shape.format.element);
    if (tensor.shape != axes || tensor.type != dataTypeOf(shape.format.element) ||
        reinterpret_cast<std::intptr_t>(tensor.data) % unit != 0 || tensor.gpu != _state->currentCopier()->gpu())
        return false;

    std::array<long long, 4> strides{0, 0, 0, unit};
    long long packed = 1;
    for (std::size_t axis = axes.size(); axis-- > 0; packed *= axes[axis])
        strides.at(axis + (shape.isFlat() ? 1 : 0)) = unit * (tensor.strides.empty() ? packed : tensor.strides[axis]);
    const Strided view = flipped(tensor.data, shape, strides, static_cast<unsigned>(pixelBytes(shape.format) / unit));
    Memory memory = _state->copier->pack(view);
    node.config.tensors.insert_or_assign(name, DeviceImage{std::move(memory), shape, tensor.gpu});
    node.builder.invalidateValues();
    return true;
}

std::map<std::string, KeptResult> Tensors::takeResults()
{
    std::map<std::string, KeptResult> results;
    for (const Download::Item& item : _state->node.feedback->results.takeKept())
        results.emplace(item.name, keptResult(_state->currentCopier(), item));
    return results;
}

} // namespace osgCuda::detail

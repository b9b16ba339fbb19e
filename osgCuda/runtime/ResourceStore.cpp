#include "runtime/ResourceStore.h"

namespace osgCuda::detail {
namespace {

PixelBits patternOf(const osg::Vec4d& value, Format format)
{
    const osg::Vec4f channels = value;
    const PixelBits bits = encode({{channels[0], channels[1], channels[2], channels[3]}}, format);
    return repeated(bits, static_cast<std::size_t>(pixelBytes(format)));
}

} // namespace

void ResourceStore::prepare(const Program& program, const Plan& plan, const std::vector<Link*>& links)
{
    _program = &program;
    _pool = std::make_shared<HostPool>();

    std::vector<Image> images(program.images.size());
    for (std::size_t i = 0; i < images.size(); ++i) {
        Image& image = images[i];
        image = {program.images[i].name, plan.images[i], program.images[i].spec, links[i], nullptr, nullptr, true};
        for (Image& old : _images)
            if (old.name == image.name && old.planned.shape == image.planned.shape) {
                image.array = image.needsArray() ? std::move(old.array) : nullptr;
                image.memory = image.needsMemory() ? std::move(old.memory) : nullptr;
                image.fresh = old.fresh || !old.spec.persistent || !image.spec.persistent ||
                              old.spec.initial != image.spec.initial || old.spec.data != image.spec.data ||
                              old.planned.home != image.planned.home ||
                              old.planned.inTexture != image.planned.inTexture ||
                              !(old.planned.inArray || old.planned.inMemory);
            }
    }
    std::vector<Buffer> buffers;
    for (const Program::Buffer& wanted : program.buffers) {
        Buffer& buffer = buffers.emplace_back(Buffer{wanted.name, wanted.type, wanted.count, wanted.spec.persistent,
                                                     wanted.spec.initial, nullptr, nullptr, true});
        for (Buffer& old : _buffers)
            if (old.name == buffer.name && old.count == buffer.count && old.type.bytes == buffer.type.bytes) {
                buffer.memory = std::move(old.memory);
                buffer.data = old.data;
                buffer.fresh = old.fresh || !old.persistent || !buffer.persistent || old.initial != buffer.initial ||
                               old.type.scalar != buffer.type.scalar;
            }
    }

    // The old go before the new come, so that a resize needs no room for both.
    _images = std::move(images);
    _buffers = std::move(buffers);
    for (Image& image : _images) {
        if (image.needsArray() && !image.array)
            image.array = _device.createArray(image.planned.shape);
        if (image.needsMemory() && !image.memory)
            image.memory = _device.allocate(image.planned.shape.bytes());
    }
    for (Buffer& buffer : _buffers)
        if (!buffer.memory)
            buffer.memory = _device.allocate(buffer.count * buffer.type.bytes);
}

void ResourceStore::beginFrame(const Values& values)
{
    const bool reset = std::exchange(_resets, values.resets) != values.resets;
    for (std::size_t i = 0; i < _images.size(); ++i)
        if ((std::exchange(_images[i].fresh, false) || reset) && _images[i].planned.contentMatters &&
            !_program->images[i].bound)
            resetImage(i);
    for (std::size_t i = 0; i < _buffers.size(); ++i) {
        const std::shared_ptr<const Bytes> data = values.dataOf(i);
        const bool newData = std::exchange(_buffers[i].data, data) != data;
        if (std::exchange(_buffers[i].fresh, false) || reset || newData)
            resetBuffer(i);
    }
}

void ResourceStore::perform(const Plan::Step& step)
{
    switch (step.kind) {
    case Plan::Step::Kind::ResetImage: return resetImage(step.index);
    case Plan::Step::Kind::ResetBuffer: return resetBuffer(step.index);
    case Plan::Step::Kind::ToMemory: return _device.copy(imageMemory(step.index), array(step.index));
    case Plan::Step::Kind::ToArray: return _device.copy(array(step.index), imageMemory(step.index));
    case Plan::Step::Kind::Run: return;
    }
}

Array& ResourceStore::array(std::size_t image) const
{
    return _images[image].link != nullptr ? _images[image].link->array() : *ownerOf(image).array;
}

void ResourceStore::resetImage(std::size_t index)
{
    const Program::Image& image = _program->images[index];
    const Shape& shape = _images[index].planned.shape;
    const bool inArray = _images[index].planned.home == Storage::Array;
    if (image.data && inArray)
        return _device.copy(array(index), image.data->bytes.data());
    if (image.data)
        return _device.copy(imageMemory(index), image.data->bytes.data(), shape.bytes());
    const PixelBits pattern = patternOf(image.spec.initial.value_or(osg::Vec4d()), shape.format);
    if (inArray)
        _device.fill(array(index), pattern);
    else
        _device.fill(imageMemory(index), shape.bytes(), pattern);
}

void ResourceStore::resetBuffer(std::size_t index)
{
    const Program::Buffer& buffer = _program->buffers[index];
    if (const std::shared_ptr<const Bytes>& data = _buffers[index].data)
        _device.copy(bufferMemory(index), data->data(), buffer.bytes());
    else
        _device.fill(bufferMemory(index), buffer.bytes(), buffer.initial);
}

Download ResourceStore::download(const Snapshot& snapshot)
{
    Download download{{snapshot.frameNumber, snapshot.time, snapshot.camera, {}, {}}, {}, {}, _pool};
    for (const Operand& entry : _program->results) {
        Download::Item& item = download.items.emplace_back();
        item.name = entry.name;
        const bool image = entry.kind == Operand::Kind::Image;
        if (image)
            item.shape = _images[entry.index].planned.shape;
        else
            item.type = _buffers[entry.index].type;
        item.bytes = image ? item.shape->bytes() : _program->buffers[entry.index].bytes();
        item.memory = _pool->take(_device, item.bytes);
        if (image && _images[entry.index].planned.last == Storage::Array)
            _device.copy(item.memory.get(), array(entry.index));
        else
            _device.copy(item.memory.get(), image ? imageMemory(entry.index) : bufferMemory(entry.index), item.bytes);
    }
    download.arrived = _device.fence();
    return download;
}

} // namespace osgCuda::detail

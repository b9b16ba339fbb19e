#include "runtime/Launcher.h"

#include "base/Errors.h"

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;

std::optional<CameraLog::Record> findRecord(ResourceId image, const BindingTable& bindings, const Snapshot& snapshot)
{
    if (const auto saved = snapshot.values->cameras.find(image); saved != snapshot.values->cameras.end())
        return CameraLog::Record{
            {}, new osg::RefMatrix(saved->second.projection), saved->second.view, {}, saved->second.zeroToOne};
    return bindings.sourceOf(image)->camera->find(snapshot.cull);
}

/// For eyePosition(): the clip control of the image's camera, or for a copy of depth, of the matrix that goes with it.
bool clipsZeroToOne(const Frame& frame, const Launch& launch, ResourceId image)
{
    const auto isMatrix = [](const Argument& argument) { return argument.type.kind == TypeKind::Matrix; };
    const auto matrix = std::find_if(launch.arguments.begin(), launch.arguments.end(), isMatrix);
    if (matrix == launch.arguments.end())
        return false;
    const auto* named = matrix->operand.as<Operand::Matrix>();
    const bool ownCamera = frame.program[image].image()->hasCamera;
    if (!ownCamera && named == nullptr)
        return gl::clipsZeroToOne();
    const auto record = findRecord(ownCamera ? image : named->of, frame.bindings, frame.snapshot);
    return record && record->zeroToOne ? *record->zeroToOne : gl::clipsZeroToOne();
}

void pack(const Frame& frame, const Launch& launch, const Argument& argument, unsigned char* to)
{
    const auto put = [&](const auto& value) { std::memcpy(to, &value, sizeof value); };
    const auto array = [&]() -> Array& { return frame.resources.array(argument.operand.resource()); };
    switch (argument.form) {
    case Form::Input: {
        ImageView view = array().input();
        view.zeroToOne = clipsZeroToOne(frame, launch, argument.operand.resource());
        return put(view);
    }
    case Form::Output: return put(array().output());
    case Form::Texture: return put(array().texture(argument.sampling));
    case Form::Surface: return put(array().surface());
    case Form::Memory: {
        const Memory& memory = frame.resources.memory(argument.operand.resource());
        if (argument.type.kind != TypeKind::Buffer)
            return put(memory.address());
        return put(std::array{reinterpret_cast<std::size_t>(memory.address()), memory.bytes / argument.type.bytes});
    }
    case Form::Table: return put(frame.resources.table(argument));
    case Form::Bytes: return frame.resources.read(argument.operand.resource(), to);
    case Form::Pointer: return put(frame.valueOf(argument.operand).pointer());
    default: return storeValue(frame.valueOf(argument.operand), argument, to);
    }
}

} // namespace

CameraLog::Record recordOf(ResourceId image, const Operand& entry, const BindingTable& bindings,
                           const Snapshot& snapshot)
{
    const std::optional<CameraLog::Record> record = findRecord(image, bindings, snapshot);
    if (!record)
        refuse(entry.origin, "'{}' is unknown, since that image's camera has not been drawn", entry.name);
    return *record;
}

CameraInfo Frame::cameraOf(const Program::Result& image) const
{
    if (const auto saved = snapshot.values->cameras.find(image.resource); saved != snapshot.values->cameras.end())
        return saved->second;
    const CameraLog::Record record = recordOf(image.resource, {{}, image.name + ".camera"}, bindings, snapshot);
    const Shape& shape = program[image.resource].image()->shape;
    CameraInfo info{shape.width,
                    shape.height,
                    record.view,
                    *record.projection,
                    record.zeroToOne ? *record.zeroToOne : gl::clipsZeroToOne(),
                    {}};
    if (snapshot.ids && program.isCameraOutput(image.resource))
        info.ids = *snapshot.ids;
    return info;
}

Value Frame::valueOf(const Operand& operand) const
{
    if (const auto* parameter = operand.as<Operand::Parameter>())
        return snapshot.values->parameters[parameter->index];
    if (const auto* value = operand.as<Operand::FrameValue>())
        return *value == Operand::FrameValue::Number ? snapshot.cull.frameNumber
               : *value == Operand::FrameValue::Time ? snapshot.time
                                                     : dt;
    if (const auto* iteration = operand.as<Operand::Iteration>())
        return iteration->block ? flow.iteration(*iteration->block) : 0;
    const auto* matrix = operand.as<Operand::Matrix>();
    if (matrix == nullptr)
        return program.fixedNumber(operand).value();
    const CameraLog::Record record = recordOf(matrix->of, operand, bindings, snapshot);
    if (matrix->kind == Operand::Matrix::View || matrix->kind == Operand::Matrix::InverseView)
        return matrix->kind == Operand::Matrix::View ? record.view : osg::Matrixd::inverse(record.view);
    return matrix->kind == Operand::Matrix::Projection ? osg::Matrixd(*record.projection)
                                                       : osg::Matrixd::inverse(*record.projection);
}

void Launcher::launch(const Frame& frame, std::size_t call, Module& module)
{
    const Call& pass = frame.program.calls[call];
    const Launch& launch = frame.plan.launches[call];
    for (const auto& [constant, buffer] : pass.constants) {
        const Memory& variable = module.constant(constant);
        const Memory& content = frame.resources.memory(buffer.resource());
        if (content.bytes > variable.bytes)
            refuse(buffer.origin, "{}: the buffer '{}' has {} bytes, but its constant only {}", pass.label, buffer.name,
                   content.bytes, variable.bytes);
        frame.device.copy(variable, content);
    }

    const auto roomFor = [](const Launch::Slot& slot) { return slot.bytes / sizeof(ArgumentBytes) + 1; };
    std::size_t room = 0;
    for (const Launch::Slot& slot : launch.slots)
        room += roomFor(slot);
    _arguments.resize(room);
    _pointers.clear();
    for (room = 0; _pointers.size() < launch.slots.size(); room += roomFor(launch.slots[_pointers.size() - 1]))
        _pointers.push_back(&_arguments[room]);
    for (const Argument& argument : launch.arguments)
        pack(frame, launch, argument, static_cast<unsigned char*>(argument.in(_pointers.data())));
    for (std::size_t i = 0; i < launch.slots.size(); ++i)
        if (const Launch::Slot& slot = launch.slots[i]; slot.constant) {
            const Memory& variable = module.constant(*slot.constant);
            if (slot.bytes > variable.bytes)
                refuse(originOf(pass.pass, "constants"), "{}: '{}' has {} bytes, but its entry {}", pass.label,
                       pass.slots[i].name, variable.bytes, slot.bytes);
            frame.device.upload({variable.allocation, variable.offset, slot.bytes}, _pointers[i]);
        }
    // An empty buffer leaves nothing to do.
    if (launch.grid[0] == 0 || launch.grid[1] == 0 || launch.grid[2] == 0)
        return;
    ++counters().launches;
    module.launch(pass.kernel, launch, pass.pass.sharedBytes, _pointers.data());
}

} // namespace osgCuda::detail

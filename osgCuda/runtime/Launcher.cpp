#include "runtime/Launcher.h"

#include "base/Errors.h"
#include "plan/Arguments.h"

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;
using Kind = Operand::Kind;

void pack(const Frame& frame, const Argument& argument, void* slot)
{
    const auto put = [slot](const auto& value) { std::memcpy(slot, &value, sizeof value); };
    const std::size_t index = argument.entry.index;
    switch (argument.form) {
    case Form::Input: return put(frame.resources.array(index).input());
    case Form::Output: return put(frame.resources.array(index).output());
    case Form::Texture: return put(frame.resources.array(index).texture(argument.sampling));
    case Form::Surface: return put(frame.resources.array(index).surface());
    case Form::ImageMemory: return put(frame.resources.imageMemory(index));
    case Form::BufferMemory: return put(frame.resources.bufferMemory(index));
    case Form::Pointer: return put(frame.valueOf(argument.entry).pointer());
    default: return storeValue(frame.valueOf(argument.entry), argument, slot);
    }
}

} // namespace

CameraLog::Record recordOf(const Operand& matrix, const BoundImage& source, const Snapshot& snapshot)
{
    const std::optional<CameraLog::Record> record = source.camera->find(snapshot.frameNumber, snapshot.culler);
    if (!record)
        refuse(matrix.origin, "'{}' is unknown, since that image's camera has not been drawn", matrix.name);
    return *record;
}

Value Frame::valueOf(const Operand& entry) const
{
    switch (entry.kind) {
    case Kind::Parameter: return snapshot.values->parameters[entry.index];
    case Kind::FrameNumber: return static_cast<double>(snapshot.frameNumber);
    case Kind::FrameTime: return snapshot.time;
    case Kind::FrameDt: return dt;
    default: break;
    }
    if (!entry.isMatrix())
        return fixedNumber(entry, program, plan).value();

    const CameraLog::Record record = recordOf(entry, *sources[entry.index], snapshot);

    if (entry.kind == Kind::View)
        return record.view;
    return entry.kind == Kind::Projection ? osg::Matrixd(*record.projection)
                                          : osg::Matrixd::inverse(*record.projection);
}

void Launcher::launch(const Frame& frame, std::size_t call, Module& module)
{
    const Program::Call& pass = frame.program.calls[call];
    const Launch& launch = frame.plan.launches[call];
    for (const auto& [constant, buffer] : pass.constants) {
        const Module::Variable variable = module.constant(constant);
        const std::size_t bytes = frame.program.buffers[buffer.index].bytes();
        if (bytes > variable.bytes)
            refuse(buffer.origin, "{}: the buffer '{}' has {} bytes, but its constant only {}", pass.label, buffer.name,
                   bytes, variable.bytes);
        frame.device.copy(variable.address, frame.resources.bufferMemory(buffer.index), bytes);
    }

    _slots.resize(launch.arguments.size());
    _pointers.resize(launch.arguments.size());
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
        pack(frame, launch.arguments[i], _pointers[i] = _slots[i].bytes.data());
    // An empty buffer leaves nothing to do.
    if (launch.grid[0] == 0 || launch.grid[1] == 0 || launch.grid[2] == 0)
        return;
    ++counters().launches;
    module.launch(pass.kernel, launch, pass.pass.sharedBytes, _pointers.data());
}

} // namespace osgCuda::detail

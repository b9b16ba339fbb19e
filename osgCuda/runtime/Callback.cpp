#include "base/Errors.h"
#include "runtime/Launcher.h"

#include <osgCuda/PassContext.h>

namespace osgCuda::detail {

class CallbackContext final : public PassContext
{
public:
    using Form = Argument::Form;

    CallbackContext(const Frame& frame, std::size_t call, std::shared_ptr<void>& state)
        : _frame(frame), _call(call), _state(state)
    {
    }

    CUstream_st* stream() const override { return _frame.device.stream(); }

    Image image(const std::string& name) const override
    {
        const std::size_t index =
            declared(name, "an image", [](const Operand& e) { return e.kind == Operand::Kind::Image; }).index;
        const Shape& shape = _frame.plan.images[index].shape;
        Image image;
        image.width = shape.width;
        image.height = shape.height;
        image.format = formatName(shape.format);
        for (const Argument& argument : arguments()) {
            if (argument.entry.name != name)
                continue;
            if (argument.form == Form::ImageMemory) {
                image.pointer = _frame.resources.imageMemory(index);
                image.pitch = shape.pitch();
                continue;
            }
            Array& array = _frame.resources.array(index);
            image.array = array.cudaArray();
            if (argument.form != Form::Array)
                image.object = argument.form == Form::Texture ? array.texture(argument.sampling) : array.surface();
        }
        return image;
    }

    Buffer buffer(const std::string& name) const override
    {
        const std::size_t index =
            declared(name, "a buffer", [](const Operand& e) { return e.kind == Operand::Kind::Buffer; }).index;
        return {_frame.resources.bufferMemory(index), _frame.program.buffers[index].count};
    }

    Value value(const std::string& entry) const override
    {
        return _frame.valueOf(declared(entry, "a value", [](const Operand& e) { return !e.isResource(); }));
    }

private:
    std::shared_ptr<void>& stateSlot() override { return _state; }
    const std::vector<Argument>& arguments() const { return _frame.plan.launches[_call].arguments; }

    const Operand& declared(const std::string& name, const char* what, bool (*fits)(const Operand&)) const
    {
        for (const Argument& argument : arguments())
            if (argument.entry.name == name && fits(argument.entry))
                return argument.entry;
        const Program::Call& call = _frame.program.calls[_call];
        refuse(call.pass.origin, "{} asks for '{}', which its args do not list as {}", call.label, name, what);
    }

    const Frame& _frame;
    std::size_t _call;
    std::shared_ptr<void>& _state;
};

void runCallback(const Frame& frame, std::size_t call, std::shared_ptr<void>& state)
{
    CallbackContext context(frame, call, state);
    try {
        frame.program.calls[call].pass.callback(context);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& exception) {
        fail("{}", exception.what());
    } catch (...) {
        fail("it threw something that is no std::exception");
    }
}

} // namespace osgCuda::detail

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
        const Operand& operand =
            declared(name, "an image", [&](const Operand& o) { return _frame.program.imageOf(o) != nullptr; });
        const Shape& shape = _frame.program.imageOf(operand)->shape;
        Image image;
        image.width = shape.width;
        image.height = shape.height;
        image.depth = shape.depth;
        image.format = formatName(shape.format);
        for (const Argument& argument : arguments()) {
            if (argument.operand.local != name)
                continue;
            if (argument.form == Form::Memory) {
                image.pointer = _frame.resources.memory(operand.resource()).address();
                image.pitch = shape.pitch();
                continue;
            }
            Array& array = _frame.resources.array(operand.resource());
            image.array = array.cudaArray();
            if (argument.form != Form::Array)
                image.object = argument.form == Form::Texture ? array.texture(argument.sampling) : array.surface();
        }
        return image;
    }

    Buffer buffer(const std::string& name) const override
    {
        const ResourceId id = declared(name, "a buffer", [&](const Operand& o) {
                                  return _frame.program.bufferOf(o) != nullptr;
                              }).resource();
        return {_frame.resources.memory(id).address(), _frame.program[id].count()};
    }

    Value value(const std::string& entry) const override
    {
        return _frame.valueOf(declared(entry, "a value", [](const Operand& e) { return !e.is<ResourceId>(); }));
    }

private:
    std::shared_ptr<void>& stateSlot() override { return _state; }
    const std::vector<Argument>& arguments() const { return _frame.plan.launches[_call].arguments; }

    const Operand& declared(const std::string& name, const char* what,
                            const std::function<bool(const Operand&)>& fits) const
    {
        for (const Argument& argument : arguments())
            if (argument.operand.local == name && fits(argument.operand))
                return argument.operand;
        const Call& call = _frame.program.calls[_call];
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

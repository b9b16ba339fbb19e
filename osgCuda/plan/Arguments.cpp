#include "plan/Arguments.h"

#include "plan/Binder.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;

struct Room
{
    std::size_t bytes;
    std::size_t alignment;
};

/// For the types that an entry can name itself.
Room roomFor(const Type& type)
{
    if (type.kind == TypeKind::Pointer || isReference(type))
        return {sizeof(void*), sizeof(void*)};
    if (type.kind == TypeKind::Buffer)
        return {2 * sizeof(void*), sizeof(void*)};
    if (type.kind != TypeKind::Number)
        return {type.bytes, type.kind == TypeKind::Matrix ? alignof(float) : alignof(ImageView)};
    return {type.bytes, type.lanes == 3 ? type.bytes / 3 : std::min<std::size_t>(type.bytes, 16)};
}

std::size_t roundedUp(std::size_t bytes, std::size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

/// Walks a call's slots as resolveEntries() did, taking its operands and the kernel's further types in turn.
class Packer
{
public:
    Packer(Launch& launch, const Program& program, const Call& call, const KernelFacts& kernel)
        : _launch(launch), _program(program), _call(call), _kernel(kernel),
          _precompiled(program.sources[call.source].precompiled),
          _more(program.sources[call.source].kernels[call.kernel].moreTypes.size()),
          _parameters(kernel.signature.size() - 2 * _more)
    {
    }

    void run()
    {
        std::vector<Slot> slots = _call.slots;
        slots.resize(_call.generated ? _call.args.size() : slots.size());
        const auto count = static_cast<std::size_t>(
            std::count_if(slots.begin(), slots.end(), [](const Slot& slot) { return !slot.constant; }));
        if (_kernel.hasSignature)
            checkCount(count);
        for (const Slot& slot : slots) {
            const std::size_t i = _launch.slots.size();
            _place = slot.constant ? fmt::format("'{}'", slot.name) : fmt::format("argument {}", i + 1);
            _name = slot.name;
            const Type* type =
                _precompiled ? nullptr
                             : &_kernel.signature[slot.constant || slot.entry.isList() ? _parameters + _taken++ : i];
            const std::size_t bytes = add(slot.entry, type).bytes;
            if (_precompiled && _kernel.hasSignature && !slot.constant && bytes != _kernel.signature[i].bytes)
                refuse(_launch.arguments.back().operand.origin, "{}, {}: that is {} bytes, but the kernel takes {}",
                       _call.label, _place, bytes, _kernel.signature[i].bytes);
            _launch.slots.push_back({bytes, slot.constant});
        }
        for (Argument& argument : _launch.arguments) {
            const Slot& slot = slots[argument.slot];
            argument.isSampled =
                (_kernel.tables.samples || argument.sampling.linearFilter || argument.sampling.normalizedCoordinates) &&
                _kernel.tables.fetched.count(slot.constant ? TableUses::Place{0, 0, slot.name}
                                                           : TableUses::Place{argument.slot, argument.offset, ""}) == 0;
        }
    }

private:
    void checkCount(std::size_t count) const
    {
        if (_parameters == count)
            return;
        std::vector<std::string> types;
        types.reserve(_parameters);
        for (std::size_t i = 0; i < _parameters; ++i)
            types.push_back(_precompiled ? fmt::format("{} bytes", _kernel.signature[i].bytes)
                                         : typeName(_kernel.signature[i]));
        refuse(originOf(_call.pass, "args"), "{}: args has {} entries, but the kernel takes {} ({})", _call.label,
               count, _parameters, listed(types));
    }

    /// With no type, the entry tells it.
    Room add(const Entry& entry, const Type* type)
    {
        if (entry.isList())
            return addList(entry, type);
        const Operand& operand = _call.args[_launch.arguments.size()];
        Binder binder(_program, _call, operand, _place, _name.empty() ? operand.local : _name);
        Argument& argument =
            _launch.arguments.emplace_back(type != nullptr ? binder.toParameter(*type) : binder.toOwnType());
        argument.slot = _launch.slots.size();
        return roomFor(argument.type);
    }

    /// The type is one of the further ones, whose alignment follows them.
    Room addList(const Entry& list, const Type* type)
    {
        const bool isAsked = type != nullptr && !list.isTyped();
        Room whole{0, 1};
        for (const Entry& member : list.members) {
            const std::size_t first = _launch.arguments.size();
            const Type* known = isAsked ? &_kernel.signature[_parameters + _taken++] : nullptr;
            Room room = add(member, known);
            room.alignment = isAsked ? known[_more].bytes : room.alignment;
            const std::size_t offset = roundedUp(whole.bytes, room.alignment);
            for (std::size_t i = first; i < _launch.arguments.size(); ++i)
                _launch.arguments[i].offset += offset;
            whole = {offset + room.bytes, std::max(whole.alignment, room.alignment)};
        }
        whole.alignment = type != nullptr ? type[_more].bytes : whole.alignment;
        if (type == nullptr || (type->kind != TypeKind::Pointer && type->kind != TypeKind::Buffer &&
                                roundedUp(whole.bytes, whole.alignment) == type->bytes))
            return {roundedUp(whole.bytes, whole.alignment), whole.alignment};

        refuse(_launch.arguments.back().operand.origin, "{}, {}: the list makes {} bytes, but goes to {}", _call.label,
               _place, whole.bytes, typeName(*type));
    }

    Launch& _launch;
    const Program& _program;
    const Call& _call;
    const KernelFacts& _kernel;
    bool _precompiled;
    std::size_t _more;       ///< The count of further types in the signature,
    std::size_t _parameters; ///< and of those before them.
    std::size_t _taken = 0;
    std::string _place;
    std::string _name;
};

void checkTextureKeys(const Call& call, const std::vector<Argument>& arguments)
{
    for (const auto& texture : call.pass.textures) {
        const auto isTexture = [&](const Argument& argument) {
            return (argument.form == Form::Texture || argument.form == Form::Table) &&
                   argument.operand.local == texture.first;
        };
        if (std::none_of(arguments.begin(), arguments.end(), isTexture) &&
            std::none_of(call.slots.begin(), call.slots.end(),
                         [&](const Slot& slot) { return slot.name == texture.first; }))
            refuse(originOf(call.pass, "textures"),
                   "{} sets texture options for '{}', but does not take it as a cudaTextureObject_t", call.label,
                   texture.first);
    }
}

/// An image that a pass writes has one copy during that pass, and a way to write it.
void checkOutputs(const Call& call, const std::vector<Argument>& arguments)
{
    for (const Operand& output : call.outputs) {
        const Argument* first = nullptr;
        for (const Argument& argument : arguments) {
            if (!argument.operand.is(output.resource()))
                continue;
            first = first != nullptr ? first : &argument;
            if (argument.form == Form::Input || argument.form == Form::Texture || argument.form == Form::Table ||
                argument.storage() != first->storage())
                refuse(argument.operand.origin,
                       "{} lists '{}' as output, but takes it in a form that would not see its own writes; read it "
                       "through the Output, surface or pointer that writes it, or write another image",
                       call.label, output.name);
        }
    }
}

} // namespace

void bindArguments(Launch& launch, const Program& program, const Call& call, const KernelFacts& kernel,
                   const DeviceTraits& traits)
{
    if (call.isCallback() && traits.isHost && !call.pass.callbackRunsOnCpu)
        refuse(call.pass.origin,
               "{} needs the cuda or cuda-copy backend; if it also copes with host pointers, say so with runsOnCpu()",
               call.label);
    if (!call.isCallback())
        Packer(launch, program, call, kernel).run();
    for (std::size_t i = 0; i < call.args.size(); ++i) {
        const Binder binder(program, call, call.args[i], fmt::format("argument {}", i + 1), call.args[i].local);
        const Argument& argument =
            call.isCallback() ? launch.arguments.emplace_back(binder.toCallback()) : launch.arguments[i];
        if (traits.isHost &&
            (argument.form == Form::Pointer ||
             (call.isCallback() && argument.operand.is<ResourceId>() && argument.form != Form::Memory)))
            binder.reject("the cpu backend cannot use CUDA's memory or objects");
        if (const std::optional<double> number = program.fixedNumber(argument.operand); number && !call.isCallback()) {
            ArgumentBytes scratch{};
            storeValue(*number, argument, scratch.data());
        }
    }
    checkTextureKeys(call, launch.arguments);
    checkOutputs(call, launch.arguments);
}

void storeValue(const Value& value, const Argument& argument, unsigned char* to)
{
    const Scalar scalar = argument.type.kind == TypeKind::Matrix ? Scalar::Float : argument.type.scalar;
    const std::size_t step = numberType(scalar).bytes;
    for (std::size_t i = 0; i < value.size(); ++i)
        if (!storeNumber(value[i], scalar, to + i * step))
            refuse(argument.operand.origin, "'{}' is {}, which the kernel's {} cannot hold", argument.operand.name,
                   value[i], typeName(argument.type));
}

} // namespace osgCuda::detail

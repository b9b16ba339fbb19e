#include "plan/Arguments.h"

#include "base/Errors.h"

namespace osgCuda::detail {
namespace {

using Form = Argument::Form;

/// The type in which a kernel would hold one pixel.
Type storedType(Format format)
{
    const Element element = format.element;
    const auto lanes = static_cast<unsigned>(storedChannels(format.layout));
    if (element == Element::Float)
        return numberType(Scalar::Float, lanes);
    switch (elementBytes(element)) {
    case 1: return numberType(isSigned(element) ? Scalar::Int8 : Scalar::Uint8, lanes);
    case 2: return numberType(isSigned(element) ? Scalar::Int16 : Scalar::Uint16, lanes);
    default: return numberType(isSigned(element) ? Scalar::Int32 : Scalar::Uint32, lanes);
    }
}

/// Binds one operand; each refusal names the pass, the position, the operand and the declared type.
class Binder
{
public:
    Binder(const Program& program, const Call& call, std::size_t position)
        : _program(program), _call(call), _operand(call.args[position]), _position(position)
    {
    }

    Argument toParameter(const Type& type)
    {
        _type = type;
        const bool known = _operand.prefix.empty() || (_operand.prefix == "raw" && _operand.is<ResourceId>()) ||
                           (isImage() && (_operand.prefix == "texture" || _operand.prefix == "surface"));
        if (!known && _operand.prefix != "pointer" && !parseNumberType(_operand.prefix))
            reject("'{}:' does not apply; an image takes texture:, surface: or raw:, a buffer raw:", _operand.prefix);
        return finish(bindForm());
    }

    /// Precompiled code has no types, so the entry's prefix is the declaration.
    Argument toOwnType()
    {
        static const std::map<std::string, Type> types{
            {"pointer", {TypeKind::Pointer}},
            {"raw", {TypeKind::Pointer}},
            {"texture", numberType(Scalar::Uint64)},
            {"surface", numberType(Scalar::Uint64)},
            {"input", {TypeKind::Input, Scalar::None, 0, sizeof(ImageView)}},
            {"output", {TypeKind::Output, Scalar::None, 0, sizeof(ImageView)}},
            {"matrix", {TypeKind::Matrix, Scalar::None, 0, 16 * sizeof(float)}}};
        const auto found = types.find(_operand.prefix);
        _type = found != types.end() ? found->second : parseNumberType(_operand.prefix);
        if (!_type)
            reject("precompiled code has no types, so put one before it: pointer:, texture:, surface:, input:, "
                   "output:, matrix:, or a number type such as float: or int2:");
        return finish(bindForm());
    }

    Argument toCallback() const
    {
        static const std::map<std::string, Form> forms{
            {"", Form::Memory}, {"array", Form::Array}, {"texture", Form::Texture}, {"surface", Form::Surface}};
        const auto found = forms.find(_operand.prefix);
        if (found == forms.end() || (!isImage() && !_operand.prefix.empty()))
            reject("a callback takes an image as NAME, array:NAME, texture:NAME or surface:NAME, and all else by name");
        return finish(isImage() ? found->second : _operand.is<ResourceId>() ? Form::Memory : Form::Numbers);
    }

    template <class... Values> [[noreturn]] void reject(fmt::format_string<Values...> cause, Values&&... values) const
    {
        refuse(_operand.origin, "{}, argument {} ('{}'{}): {}", _call.label, _position + 1, _operand.name,
               _type ? " as " + typeName(*_type) : "", fmt::format(cause, std::forward<Values>(values)...));
    }

private:
    Form bindForm() const { return isImage() ? bindImage() : _operand.is<ResourceId>() ? bindBuffer() : bindValue(); }

    bool isImage() const { return _program.imageOf(_operand) != nullptr; }
    Format format() const { return _program.imageOf(_operand)->shape.format; }

    Argument finish(Form form) const
    {
        if ((form == Form::Output || form == Form::Surface) && _operand.prefix != "surface" && !_call.generated &&
            !_call.writes(_operand.resource()))
            reject("the kernel writes it, so list it in the pass's output");
        Argument argument{form, _operand, _type.value_or(Type{}), {}};
        if (const auto found = _call.pass.textures.find(_operand.name);
            form == Form::Texture && found != _call.pass.textures.end()) {
            argument.sampling = found->second;
            checkSampling(argument.sampling);
        }
        return argument;
    }

    /// CUDA would ignore or misread each of these without a word.
    void checkSampling(const Sampling& sampling) const
    {
        const Element element = format().element;
        if (sampling.normalizedRead && !isFloat(element) && elementBytes(element) == 4)
            reject("CUDA normalizes only 8- and 16-bit channels, not {}", formatName(format()));
        if (sampling.linearFilter && !isFloat(element) && !sampling.normalizedRead)
            reject("a linear filter on {} needs read = \"normalized\"", formatName(format()));
        if ((sampling.wrap == Sampling::Wrap::Repeat || sampling.wrap == Sampling::Wrap::Mirror) &&
            !sampling.normalizedCoordinates)
            reject("repeat and mirror need coordinates = \"normalized\"");
    }

    Form bindImage() const
    {
        const bool object = _operand.prefix == "texture" || _operand.prefix == "surface";
        if (_type->kind == TypeKind::Number && _type->scalar == Scalar::Uint64 && _type->lanes == 1 &&
            _operand.prefix != "raw")
            return (object ? _operand.prefix == "surface" : _call.writes(_operand.resource())) ? Form::Surface
                                                                                               : Form::Texture;
        if (object)
            reject("'{}:' needs a cudaTextureObject_t or cudaSurfaceObject_t", _operand.prefix);
        if (_type->kind == TypeKind::Input || _type->kind == TypeKind::Output)
            return _type->kind == TypeKind::Input ? Form::Input : Form::Output;
        if (_type->kind != TypeKind::Pointer)
            reject("an image goes to an osgCuda::Input or Output, a texture or surface object, or a pointer");

        // A float* fits the size of RGBA8, but would read four bytes as one float.
        const bool misread = isFloating(_type->scalar) && !isFloat(format().element);
        if (!untyped() && (_type->bytes != static_cast<std::size_t>(pixelBytes(format())) || misread))
            reject("the image is {}; declare {}* or osgCuda::Input, or pass \"raw:{}\" to take the bytes as they are",
                   formatName(format()), typeName(storedType(format())), _operand.name);
        return Form::Memory;
    }

    Form bindBuffer() const
    {
        const Type& element = _program.bufferOf(_operand)->type;
        if (_type->kind != TypeKind::Pointer)
            reject("a buffer goes to a pointer");
        const bool numbers = element.scalar != Scalar::None && _type->scalar != Scalar::None;
        const bool structs = element.scalar == Scalar::None && _type->scalar == Scalar::None && _type->bytes != 0;
        const bool misread = numbers ? isFloating(element.scalar) != isFloating(_type->scalar) ||
                                           numberType(element.scalar).bytes != numberType(_type->scalar).bytes
                                     : structs && element.bytes != _type->bytes;
        const bool ragged = _type->bytes != 0 && _program[_operand.resource()].bytes() % _type->bytes != 0;
        if ((misread || ragged) && !untyped())
            reject("the buffer holds {}; declare that, or pass \"raw:{}\" to take the bytes as they are",
                   typeName(element), _operand.name);
        return Form::Memory;
    }

    Form bindValue() const
    {
        const auto* parameter = _operand.as<Operand::Parameter>();
        const std::size_t size = parameter != nullptr             ? _program.parameters[parameter->index].size
                                 : _operand.is<Operand::Matrix>() ? 16
                                                                  : 1;
        if (size == 0) {
            if (_type->kind != TypeKind::Pointer)
                reject("it is a pointer");
            return Form::Pointer;
        }
        if (size == 16 && _type->kind != TypeKind::Matrix)
            reject("it is a matrix; declare osgCuda::Matrix");
        if (size != 16 && (_type->kind != TypeKind::Number || _type->lanes != size))
            reject("it is {}", size == 1 ? "one number; declare a scalar such as float or int"
                                         : fmt::format("{} numbers; declare float{} or int{}", size, size, size));
        return Form::Numbers;
    }

    bool untyped() const { return _operand.prefix == "raw" || _operand.prefix == "pointer"; }

    const Program& _program;

    const Call& _call;
    const Operand& _operand;
    std::size_t _position;
    std::optional<Type> _type;
};

void checkCount(const Call& call, const Signature& signature, bool precompiled)
{
    if (signature.size() == call.args.size())
        return;
    std::vector<std::string> types;
    for (const Type& type : signature)
        types.push_back(precompiled ? fmt::format("{} bytes", type.bytes) : typeName(type));
    refuse(originOf(call.pass, "args"), "{}: args has {} entries, but the kernel takes {} ({})", call.label,
           call.args.size(), signature.size(), listed(types));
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
            if (argument.form == Form::Input || argument.form == Form::Texture ||
                argument.storage() != first->storage())
                refuse(argument.operand.origin,
                       "{} lists '{}' as output, but takes it in a form that would not see its own writes; read it "
                       "through the Output, surface or pointer that writes it, or write another image",
                       call.label, output.name);
        }
    }
}

} // namespace

std::vector<Argument> bindArguments(const Program& program, const Call& call, const KernelFacts& kernel,
                                    const DeviceTraits& traits)
{
    const bool precompiled = !call.isCallback() && program.sources[call.source].precompiled;
    if (call.isCallback() && traits.isHost && !call.pass.callbackRunsOnCpu)
        refuse(call.pass.origin,
               "{} needs the cuda or cuda-copy backend; if it also copes with host pointers, say so with runsOnCpu()",
               call.label);
    if (!call.isCallback() && kernel.hasSignature)
        checkCount(call, kernel.signature, precompiled);

    std::vector<Argument> arguments;
    for (std::size_t i = 0; i < call.args.size(); ++i) {
        Binder binder(program, call, i);
        const Argument& argument = arguments.emplace_back(call.isCallback() ? binder.toCallback()
                                                          : precompiled     ? binder.toOwnType()
                                                                            : binder.toParameter(kernel.signature[i]));
        const std::size_t bytes = argument.type.kind == TypeKind::Pointer ? sizeof(void*) : argument.type.bytes;
        if (precompiled && kernel.hasSignature && bytes != kernel.signature[i].bytes)
            binder.reject("that is {} bytes, but the kernel takes {}", bytes, kernel.signature[i].bytes);
        if (traits.isHost &&
            (argument.form == Form::Pointer ||
             (call.isCallback() && argument.operand.is<ResourceId>() && argument.form != Form::Memory)))
            binder.reject("the cpu backend cannot use CUDA's memory or objects");
        if (const std::optional<double> number = program.fixedNumber(argument.operand); number && !call.isCallback()) {
            ArgumentBytes scratch{};
            storeValue(*number, argument, scratch);
        }
    }
    for (const auto& texture : call.pass.textures)
        if (std::none_of(arguments.begin(), arguments.end(), [&](const Argument& argument) {
                return argument.form == Form::Texture && argument.operand.name == texture.first;
            }))
            refuse(originOf(call.pass, "textures"),
                   "{} sets texture options for '{}', but does not take it as a cudaTextureObject_t", call.label,
                   texture.first);
    checkOutputs(call, arguments);
    return arguments;
}

void storeValue(const Value& value, const Argument& argument, ArgumentBytes& to)
{
    const Scalar scalar = argument.type.kind == TypeKind::Matrix ? Scalar::Float : argument.type.scalar;
    const std::size_t step = numberType(scalar).bytes;
    for (std::size_t i = 0; i < value.size(); ++i)
        if (!storeNumber(value[i], scalar, to.data() + i * step))
            refuse(argument.operand.origin, "'{}' is {}, which the kernel's {} cannot hold", argument.operand.name,
                   value[i], typeName(argument.type));
}

} // namespace osgCuda::detail

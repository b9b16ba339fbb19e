#include "plan/Binder.h"

#include <climits>

namespace osgCuda::detail {
namespace {

bool isAddress(const Type& type)
{
    return type.kind == TypeKind::Pointer || (type.kind == TypeKind::Buffer && type.bytes > 0);
}

bool isObject(const Type& type)
{
    return type.kind == TypeKind::Number && type.scalar == Scalar::Uint64 && type.lanes == 1;
}

} // namespace

Argument Binder::toParameter(const Type& type)
{
    _type = type;
    const bool known = _operand.prefix.empty() || (_operand.prefix == "raw" && _operand.is<ResourceId>()) ||
                       (_operand.prefix == "texture" && _operand.is<ResourceId>()) ||
                       (isImage() && _operand.prefix == "surface");
    if (!known && _operand.prefix != "pointer" && !parseNumberType(_operand.prefix))
        reject("'{}:' does not apply; an image takes texture:, surface: or raw:, a buffer raw:", _operand.prefix);
    return finish(bindForm());
}

Argument Binder::toOwnType()
{
    static const std::map<std::string, Type> types{{"pointer", {TypeKind::Pointer}},
                                                   {"raw", {TypeKind::Pointer}},
                                                   {"texture", numberType(Scalar::Uint64)},
                                                   {"surface", numberType(Scalar::Uint64)},
                                                   {"input", {TypeKind::Input, Scalar::None, 0, sizeof(ImageView)}},
                                                   {"output", {TypeKind::Output, Scalar::None, 0, sizeof(ImageView)}},
                                                   {"matrix", {TypeKind::Matrix, Scalar::None, 0, 16 * sizeof(float)}}};
    const auto found = types.find(_operand.prefix);
    _type = found != types.end() ? found->second : parseNumberType(_operand.prefix);
    if (_type && (_type->kind == TypeKind::Input || _type->kind == TypeKind::Output) && hasSlices())
        _type->lanes = 3;
    if (!_type)
        reject("precompiled code has no types, so put one before it: pointer:, texture:, surface:, input:, "
               "output:, matrix:, or a number type such as float: or int2:");
    return finish(bindForm());
}

Argument Binder::toCallback() const
{
    static const std::map<std::string, Form> forms{
        {"", Form::Memory}, {"array", Form::Array}, {"texture", Form::Texture}, {"surface", Form::Surface}};
    const auto found = forms.find(_operand.prefix);
    if (found == forms.end() || (!isImage() && !_operand.prefix.empty()))
        reject("a callback takes an image as NAME, array:NAME, texture:NAME or surface:NAME, and all else by name");
    return finish(isImage() ? found->second : _operand.is<ResourceId>() ? Form::Memory : Form::Numbers);
}

Binder::Form Binder::bindForm() const
{
    if (isReference(*_type))
        return bindReference();
    return isImage() ? bindImage() : _operand.is<ResourceId>() ? bindBuffer() : bindValue();
}

Argument Binder::finish(Form form) const
{
    if ((form == Form::Output || form == Form::Surface) && _operand.prefix != "surface" && !_call.generated &&
        !_call.writes(_operand.resource()))
        reject("the kernel writes it, so list it in the pass's output");
    Argument argument{form, _operand, _type.value_or(Type{}), {}};
    if (argument.type.kind == TypeKind::Buffer && _program[_operand.resource()].bytes() / _type->bytes > INT_MAX)
        reject("it has more than {} elements; take it as a pointer", INT_MAX);
    if (form != Form::Texture && form != Form::Table)
        return argument;
    if (const auto found = _call.pass.textures.find(_textureName); found != _call.pass.textures.end())
        argument.sampling = found->second;
    if (_type && isReference(*_type))
        argument.sampling.normalizedRead = _type->bytes != 0;
    argument.format = form == Form::Table ? formatOfTable() : format();
    if (isImage() && _program.imageOf(_operand)->kind == ImageKind::Cube) { // A direction cannot leave it.
        argument.sampling.normalizedCoordinates = true;
        argument.sampling.wrap = Sampling::Wrap::Clamp;
    }
    checkSampling(argument.sampling, argument.format);
    return argument;
}

Format Binder::formatOfTable() const
{
    // Numbers of 64 bits are fetched as pairs of words.
    const Type type = isReference(*_type) ? *_type : _program.bufferOf(_operand)->type;
    const unsigned lanes = type.lanes * (numberType(type.scalar).bytes == 8 ? 2 : 1);
    static const std::map<Scalar, Element> elements{{Scalar::Int8, Element::Int8},   {Scalar::Uint8, Element::Uint8},
                                                    {Scalar::Int16, Element::Int16}, {Scalar::Uint16, Element::Uint16},
                                                    {Scalar::Int32, Element::Int32}, {Scalar::Half, Element::Half},
                                                    {Scalar::Float, Element::Float}};
    if ((lanes != 1 && lanes != 2 && lanes != 4) || type.scalar == Scalar::Bool)
        reject("a texture's elements have 1, 2 or 4 numbers");
    return {elements.count(type.scalar) > 0 ? elements.at(type.scalar) : Element::Uint32, lanes == 1   ? Layout::R
                                                                                          : lanes == 2 ? Layout::RG
                                                                                                       : Layout::RGBA};
}

/// CUDA would ignore or misread each of these without a word.
void Binder::checkSampling(const Sampling& sampling, Format format) const
{
    const Element element = format.element;
    if (sampling.normalizedRead && !isFloat(element) && elementBytes(element) == 4)
        reject("CUDA normalizes only 8- and 16-bit channels, not {}", formatName(format));
    if (sampling.linearFilter && !isFloat(element) && !sampling.normalizedRead)
        reject("a linear filter on {} needs read = \"normalized\"", formatName(format));
    if ((sampling.wrap == Sampling::Wrap::Repeat || sampling.wrap == Sampling::Wrap::Mirror) &&
        !sampling.normalizedCoordinates)
        reject("repeat and mirror need coordinates = \"normalized\"");
}

Binder::Form Binder::bindImage() const
{
    const bool object = _operand.prefix == "texture" || _operand.prefix == "surface";
    if (isObject(*_type) && _operand.prefix != "raw")
        return (object ? _operand.prefix == "surface" : _call.writes(_operand.resource())) ? Form::Surface
                                                                                           : Form::Texture;
    if (object)
        reject("'{}:' needs a cudaTextureObject_t or cudaSurfaceObject_t", _operand.prefix);
    if (_type->kind == TypeKind::Input || _type->kind == TypeKind::Output) {
        if ((_type->lanes == 3) != hasSlices())
            reject("it is {}; declare {}{}", kindName(_program.imageOf(_operand)->kind),
                   typeName({_type->kind, {}, hasSlices() ? 3U : 0U}),
                   hasSlices() ? "" : ", or give the image three sizes");
        return _type->kind == TypeKind::Input ? Form::Input : Form::Output;
    }
    if (!isAddress(*_type))
        reject("an image goes to an osgCuda::Input or Output, a texture or surface object, or a pointer");

    // A float* fits the size of RGBA8, but would read four bytes as one float.
    const bool misread = isFloating(_type->scalar) && !isFloat(format().element);
    if (!untyped() && (_type->bytes != static_cast<std::size_t>(pixelBytes(format())) || misread))
        reject("the image is {}; declare {}* or osgCuda::Input, or pass \"raw:{}\" to take the bytes as they are",
               formatName(format()), typeName(storedType(format())), _operand.name);
    return Form::Memory;
}

Binder::Form Binder::bindBuffer() const
{
    const Type& element = _program.bufferOf(_operand)->type;
    if (isObject(*_type) && !untyped())
        return Form::Table;
    if (const std::size_t bytes = _program[_operand.resource()].bytes();
        _type->kind == TypeKind::Other || (_type->kind == TypeKind::Number && _type->lanes > 1)) {
        if (bytes != _type->bytes)
            reject("the buffer has {} bytes; to pass it by value, it must have {}", bytes, _type->bytes);
        return Form::Bytes;
    }
    if (!isAddress(*_type) || _operand.prefix == "texture")
        reject("a buffer goes to a pointer, a struct or a cudaTextureObject_t");
    const bool numbers = element.scalar != Scalar::None && _type->scalar != Scalar::None;
    const bool structs = element.scalar == Scalar::None && _type->scalar == Scalar::None && _type->bytes != 0;
    const bool misread = numbers ? isFloating(element.scalar) != isFloating(_type->scalar) ||
                                       numberType(element.scalar).bytes != numberType(_type->scalar).bytes
                                 : structs && element.bytes != _type->bytes;
    const bool ragged = _type->bytes != 0 && _program[_operand.resource()].bytes() % _type->bytes != 0;
    // Three vertices of float4 would pass for four of float3.
    const bool regrouped = _program[_operand.resource()].isImported() && _type->lanes != 1 && _type->bytes != 0 &&
                           _type->bytes != element.bytes;
    if ((misread || ragged || regrouped) && !untyped())
        reject("the buffer holds {}; declare that, or pass \"raw:{}\" to take the bytes as they are", typeName(element),
               _operand.name);
    return Form::Memory;
}

Binder::Form Binder::bindValue() const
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
    if (_type->kind == TypeKind::Other)
        reject("a struct takes a list with an entry for each member, or a buffer of its bytes");
    if (size == 16 && _type->kind != TypeKind::Matrix && (_type->kind != TypeKind::Number || _type->lanes != size))
        reject("it is a matrix; declare osgCuda::Matrix");
    if (size != 16 && (_type->kind != TypeKind::Number || _type->lanes != size))
        reject("it is {}", size == 1 ? "one number; declare a scalar such as float or int"
                                     : fmt::format("{} numbers; declare float{} or int{}", size, size, size));
    return Form::Numbers;
}

Binder::Form Binder::bindReference() const
{

    if (!_operand.is<ResourceId>() || (!isImage() && _type->kind != TypeKind::Texture1d))
        reject("it takes an image");
    if (_type->kind != TypeKind::Texture1d && (_type->kind == TypeKind::OtherTexture) != hasSlices())
        reject("it is {}, and the reference is for another kind", kindName(_program.imageOf(_operand)->kind));
    if (_type->kind == TypeKind::Surface || (_type->kind == TypeKind::OtherTexture && _type->lanes == 0))
        return Form::Surface;
    const Type held = isImage() ? storedType(format()) : _program.bufferOf(_operand)->type;
    const bool isHalf = isImage() && format().element == Element::Half;
    const bool fits =
        _type->kind == TypeKind::Texture1d
            ? untyped() || held.scalar == Scalar::None || isFloating(held.scalar) == isFloating(_type->scalar) ||
                  held.scalar == Scalar::Double
            : held.lanes == _type->lanes && (isHalf ? _type->scalar == Scalar::Float
                                                    : isFloating(held.scalar) == isFloating(_type->scalar) &&
                                                          held.bytes == numberType(_type->scalar, _type->lanes).bytes);
    if (!fits)
        reject("it holds {}", isImage() ? formatName(format()) : typeName(held));
    return _type->kind == TypeKind::Texture1d ? Form::Table : Form::Texture;
}

} // namespace osgCuda::detail

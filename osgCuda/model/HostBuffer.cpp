#include "model/HostBuffer.h"

#include "base/Errors.h"

#include <cstring>

namespace osgCuda::detail {
namespace {

Scalar scalarOf(const osg::Array& array)
{
    switch (array.getDataType()) {
    case GL_BYTE: return Scalar::Int8;
    case GL_UNSIGNED_BYTE: return Scalar::Uint8;
    case GL_SHORT: return Scalar::Int16;
    case GL_UNSIGNED_SHORT: return Scalar::Uint16;
    case GL_INT: return Scalar::Int32;
    case GL_UNSIGNED_INT: return Scalar::Uint32;
    case GL_INT64_ARB: return Scalar::Int64;
    case GL_UNSIGNED_INT64_ARB: return Scalar::Uint64;
    case GL_FLOAT: return Scalar::Float;
    case GL_DOUBLE: return Scalar::Double;
    default: return Scalar::None;
    }
}

template <class Array> osg::ref_ptr<osg::Array> copied(const unsigned char* data, std::size_t bytes)
{
    osg::ref_ptr<Array> array = new Array(static_cast<unsigned>(bytes / sizeof(typename Array::ElementDataType)));
    if (bytes > 0)
        std::memcpy(&array->front(), data, bytes);
    return array;
}

} // namespace

Type elementTypeOf(const osg::Array& array)
{
    const Type numbers = numberType(scalarOf(array), static_cast<unsigned>(array.getDataSize()));
    if (numbers.lanes <= 4 && numbers.bytes == array.getElementSize())
        return numbers;
    return {TypeKind::Other, Scalar::None, 0, array.getElementSize()};
}

Bytes toBytes(const osg::Array& array, const Type& type, const Origin& origin)
{
    const auto* data = static_cast<const unsigned char*>(array.getDataPointer());
    const Scalar from = scalarOf(array);
    if (type.scalar == Scalar::None || from == Scalar::None || type.scalar == from)
        return {data, data + array.getTotalDataSize()};

    const std::size_t fromBytes = numberType(from).bytes;
    const std::size_t toBytes = numberType(type.scalar).bytes;
    const std::size_t count = array.getTotalDataSize() / fromBytes;
    Bytes bytes(count * toBytes);
    for (std::size_t i = 0; i < count; ++i) {
        const double number = loadNumber(from, data + i * fromBytes);
        if (!storeNumber(number, type.scalar, &bytes[i * toBytes]))
            refuse(origin, "a buffer of {} cannot hold {}", typeName(type), number);
    }
    return bytes;
}

osg::ref_ptr<osg::Array> toOsgArray(const Type& type, const unsigned char* data, std::size_t bytes)
{
    switch (type.scalar) {
    case Scalar::Int8: return copied<osg::ByteArray>(data, bytes);
    case Scalar::Int16: return copied<osg::ShortArray>(data, bytes);
    case Scalar::Uint16: return copied<osg::UShortArray>(data, bytes);
    case Scalar::Int32: return copied<osg::IntArray>(data, bytes);
    case Scalar::Uint32: return copied<osg::UIntArray>(data, bytes);
    case Scalar::Int64: return copied<osg::Int64Array>(data, bytes);
    case Scalar::Uint64: return copied<osg::UInt64Array>(data, bytes);
    case Scalar::Float: return copied<osg::FloatArray>(data, bytes);
    case Scalar::Double: return copied<osg::DoubleArray>(data, bytes);
    case Scalar::Half: {
        osg::ref_ptr<osg::FloatArray> floats = new osg::FloatArray;
        for (std::size_t at = 0; at < bytes; at += 2)
            floats->push_back(static_cast<float>(loadNumber(Scalar::Half, data + at)));
        return floats;
    }
    default: return copied<osg::UByteArray>(data, bytes);
    }
}

} // namespace osgCuda::detail

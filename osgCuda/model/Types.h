#pragma once

#include <osgCuda/kernels/Abi.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace osgCuda::detail {

/// The type of a kernel's parameter or of a buffer's element. For a pointer, all but `kind` describe its target.
struct Type
{
    TypeKind kind = TypeKind::Other;
    Scalar scalar = Scalar::None;
    unsigned lanes = 0;
    std::size_t bytes = 0;
};

using Signature = std::vector<Type>;

Type numberType(Scalar scalar, unsigned lanes = 1);

/// The type in which a kernel would hold one pixel.
Type storedType(Format format);

/// "float", "uint", "uchar4", "int64" and so on.
std::optional<Type> parseNumberType(const std::string& name);

/// The reverse.
std::string numberTypeName(const Type& type);
/// As CUDA source spells it, for messages and generated code.
std::string typeName(const Type& type);

bool isFloating(Scalar scalar);

/// Whether it is a texture or surface reference.
inline bool isReference(const Type& type)
{
    return type.kind >= TypeKind::Surface && type.kind <= TypeKind::OtherTexture;
}

/// Reads the types from the mangled name of an osgcuda_signature.
Signature parseSignature(const std::string& symbol);

/// Writes `number` as a `scalar`. Returns false if an integer type cannot hold it exactly.
bool storeNumber(double number, Scalar scalar, void* to);

double loadNumber(Scalar scalar, const void* from);

} // namespace osgCuda::detail

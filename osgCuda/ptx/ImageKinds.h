// Which kinds of image a texture or surface instruction is for.
#pragma once

#include "ptx/Module.h"

#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail::ptx {

inline ImageKind imageKindOf(const Instruction& instruction)
{
    return instruction.has("3d")     ? ImageKind::Volume
           : instruction.has("a2d")  ? ImageKind::Array
           : instruction.has("cube") ? ImageKind::Cube
                                     : ImageKind::Flat;
}

/// A cube map's surface is one of six layers.
inline bool fitsKind(const Instruction& instruction, ImageKind kind)
{
    const bool isSurface = instruction.opcode == "suld" || instruction.opcode == "sust";
    return imageKindOf(instruction) == (isSurface && kind == ImageKind::Cube ? ImageKind::Array : kind);
}

} // namespace osgCuda::detail::ptx

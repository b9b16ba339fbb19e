#pragma once

#include "model/Provenance.h"

#include <osgCuda/Pipeline.h>
#include <osgCuda/kernels/Abi.h>

namespace osgCuda::detail {

/// As files spell them, in the order of both enumerations.
inline constexpr std::initializer_list<const char*> imageKindNames{"plain", "volume", "array", "cube"};

/// What a declaration says, or implies by a third size.
inline ImageKind kindOf(const Pipeline::Image& image)
{
    bool sliced = false;
    const bool isDeep = image.depth != 0 || !image.sizeFrom[2].empty() ||
                        (image.data.valid() && (image.data->r() > 1 || image.data->getUserValue(hasSlices, sliced)));
    return image.kind == Pipeline::ImageKind::Plain && isDeep ? ImageKind::Volume : static_cast<ImageKind>(image.kind);
}

} // namespace osgCuda::detail

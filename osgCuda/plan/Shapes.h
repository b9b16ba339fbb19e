#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// What is known of a bound texture. An output may lack a size or a format, and then gets one from chooseShapes().
struct TextureFacts
{
    int width = 0;
    int height = 0;
    std::optional<Format> format;
    std::string whyReadOnly; ///< Empty if a pass may write it.
    int depth = 1;
};

/// The size and format of each image. A buffer's width is its count, if that follows something. Of `textures`, only
/// those of bound or fed resources count. Throws Error.
ResourceTable<Shape> chooseShapes(const Program& program, const ResourceTable<TextureFacts>& textures,
                                  int viewportWidth, int viewportHeight, const std::vector<Value>& parameters = {});

} // namespace osgCuda::detail

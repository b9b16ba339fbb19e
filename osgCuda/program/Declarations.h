#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// What a node adds to its pipeline.
struct Environment
{
    std::set<std::string> textures; ///< Images that GL provides.
    std::set<std::string> cameras;  ///< Images that have matrices.
    std::vector<std::string> results;
    bool displays = false;  ///< A PostProcessNode: one image must end in a texture.
    std::string shown = {}; ///< That image in place of the pipeline's choice, if there is one of this name.
    Checks checks = {};
    std::string shownAs = {}; ///< A pixel pass that shows it, or empty.
};

/// Fills the program's images, buffers and parameters: those declared, those bound, and the images that exist only
/// because a pass writes them. Throws Error.
void declareNames(Program& program, const Pipeline& pipeline, const Environment& environment);

} // namespace osgCuda::detail

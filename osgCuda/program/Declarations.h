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
    /// What other nodes feed: an image, or a buffer as that node declares it.
    std::map<std::string, std::optional<Pipeline::Buffer>> inputs = {};
    std::set<std::string> exports = {};                              ///< What other nodes take.
    std::map<std::string, ImageKind> kinds = {};                     ///< Of the textures and inputs; by default flat.
    std::map<std::string, std::pair<Type, std::size_t>> arrays = {}; ///< Buffers that GL provides, with their counts.
    std::set<std::string> drawCounts = {};
};

// These throw Error.

/// Adds the images, buffers and parameters that a pipeline declares and its scope does not bind, and its cameras.
void declareNames(Program& program, const Pipeline& pipeline, const Scope& scope, const Environment& environment);
/// Adds what exists only because a pass writes or swaps it.
void declareOutputs(Program& program, const Pass::Spec& pass, const Scope& scope);
/// Resolves the entries in the declarations of those resources, once all names of their scope are known.
void resolveSizes(Program& program, const std::vector<ResourceId>& resources, const Scope& scope);

/// A name with a dot must exist; any other is declared if it is new.
void declareDrawCount(Program& program, const std::string& name, const Origin& origin);

Operand declareImage(Program& program, const std::string& name, const Pipeline::Image& spec, const Scope& scope);
Operand declareBuffer(Program& program, const std::string& name, const Pipeline::Buffer& spec, const Scope& scope);

} // namespace osgCuda::detail

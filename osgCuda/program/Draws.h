// A pipeline's draws as the user declares them. scene/ and runtime/ have how they draw. All of these throw Error.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

struct DrawKey
{
    const char* key;
    std::string Pipeline::Draw::*member;
    std::array<const char*, 5> types; ///< Up to a null.
};

/// In the order of Program::Draw::Role.
inline constexpr std::array<DrawKey, Program::Draw::Roles> drawKeys{
    {{"vertices", &Pipeline::Draw::vertices, {"float2", "float3", "float4"}},
     {"colors", &Pipeline::Draw::colors, {"float3", "float4", "uchar3", "uchar4"}},
     {"normals", &Pipeline::Draw::normals, {"float3", "float4"}},
     {"texcoords", &Pipeline::Draw::texcoords, {"float", "float2", "float3", "float4"}},
     {"indices", &Pipeline::Draw::indices, {"uint", "int", "ushort", "uchar"}}}};

/// In the order of Pipeline::Draw::Mode.
inline constexpr std::initializer_list<const char*> drawModeNames{"points", "lines", "triangles", "grid"};

/// Once all names and lengths of its scope are known.
void declareDraw(Program& program, const Pipeline::Draw& spec, const Scope& scope);

/// Its buffers, and those that hold their lengths.
std::set<ResourceId> resourcesOf(const Program::Draw& draw, const Program& program);

/// For a PostProcessNode, once its calls are resolved: moves those that feed draws ahead of a Split.
void splitAtScene(Program& program);

void checkPointSizes(const Program& program, const std::vector<Value>& parameters);
double pointSizeOf(const Program::Draw& draw, const std::vector<Value>& parameters);

/// Of a specialized program.
void checkDrawCounts(const Program& program);

} // namespace osgCuda::detail

#pragma once

#include <array>

namespace osgCuda::detail {

enum class CameraOutput { Color, Color1, Color2, Color3, Depth, Stencil, Distance, Position, Normal, Id, Motion };

struct CameraOutputInfo
{
    CameraOutput output;
    const char* key;
    const char* format; ///< Null for the camera's.
};

/// In the order of the enumeration.
inline constexpr std::array<CameraOutputInfo, 11> cameraOutputs{{{CameraOutput::Color, "color", nullptr},
                                                                 {CameraOutput::Color1, "color1", nullptr},
                                                                 {CameraOutput::Color2, "color2", nullptr},
                                                                 {CameraOutput::Color3, "color3", nullptr},
                                                                 {CameraOutput::Depth, "depth", "r32f"},
                                                                 {CameraOutput::Stencil, "stencil", "r8ui"},
                                                                 {CameraOutput::Distance, "distance", "r32f"},
                                                                 {CameraOutput::Position, "position", "rgba32f"},
                                                                 {CameraOutput::Normal, "normal", "rgba32f"},
                                                                 {CameraOutput::Id, "id", "r32ui"},
                                                                 {CameraOutput::Motion, "motion", "rg32f"}}};

} // namespace osgCuda::detail

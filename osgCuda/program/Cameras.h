// A pipeline's cameras as the user declares them. scene/ has how they draw. All of these throw Error.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

struct ViewpointKey
{
    const char* key;
    std::optional<Setting> Pipeline::Viewpoint::*member;
    std::size_t size;
};

inline constexpr std::array<ViewpointKey, 8> viewpointKeys{{{"fov", &Pipeline::Viewpoint::fov, 1},
                                                            {"intrinsics", &Pipeline::Viewpoint::intrinsics, 4},
                                                            {"ortho", &Pipeline::Viewpoint::ortho, 2},
                                                            {"near", &Pipeline::Viewpoint::zNear, 1},
                                                            {"far", &Pipeline::Viewpoint::zFar, 1},
                                                            {"eye", &Pipeline::Viewpoint::eye, 3},
                                                            {"look_at", &Pipeline::Viewpoint::lookAt, 3},
                                                            {"up", &Pipeline::Viewpoint::up, 3}}};

const CameraOutputInfo& cameraOutputFor(const std::string& key, const Origin& origin);
/// The place of one of its keys, or else that of its table.
Origin originOf(const Pipeline::Viewpoint& viewpoint, const char* key, const Origin& table);
/// Adds the camera and its images.
void declareCamera(Program& program, const std::string& name, const Pipeline::Camera& spec, const Scope& scope);
/// Gives its parameters the names that they have in the program.
void resolveViewpoint(Pipeline::Viewpoint& viewpoint, const Origin& origin, const Program& program, const Scope& scope);
/// Once the uses are marked.
void markWantedCameras(Program& program);
/// The image whose camera "NAME.camera" means: NAME is one, or a camera.
ResourceId imageForCameraResult(const Program& program, const std::string& name, const Origin& origin);

/// A resolved viewpoint with numbers for all its settings. It refuses those that give no picture.
Pipeline::Viewpoint withNumbers(Pipeline::Viewpoint viewpoint, const Origin& origin, const Program& program,
                                const std::vector<Value>& parameters);

} // namespace osgCuda::detail

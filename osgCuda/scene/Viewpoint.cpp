#include "scene/Viewpoint.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Cameras.h"

namespace osgCuda::detail {
namespace {

double numberIn(const std::optional<Setting>& setting, std::size_t index = 0)
{
    return std::get<Value>(*setting)[index];
}

std::optional<osg::Vec3d> vectorIn(const std::optional<Setting>& setting)
{
    return setting ? std::optional(osg::Vec3d(numberIn(setting), numberIn(setting, 1), numberIn(setting, 2)))
                   : std::nullopt;
}

/// It starts at its first point, as in osgviewer, and reaches its last before it starts over.
osg::Matrixd matrixOn(const osg::AnimationPath& path, double time)
{
    osg::AnimationPath::ControlPoint point = path.getTimeControlPointMap().rbegin()->second;
    if (path.getPeriod() > 0 && std::abs(time - path.getPeriod()) > 1e-9)
        path.getInterpolatedControlPoint(path.getFirstTime() + time, point);
    osg::Matrixd matrix;
    point.getMatrix(matrix);
    return matrix;
}

template <class Matrix> void setRange(Matrix& projection, double zNear, double zFar)
{
    using Number = typename Matrix::value_type;
    const bool ortho = projection(3, 3) != 0;
    projection(2, 2) = static_cast<Number>((ortho ? 2 : zFar + zNear) / (zNear - zFar));
    projection(3, 2) = static_cast<Number>((ortho ? zFar + zNear : 2 * zFar * zNear) / (zNear - zFar));
}

/// OSG computes both ends or neither, and lets an orthographic camera see what is behind it.
struct Range final : osg::CullSettings::ClampProjectionMatrixCallback
{
    std::optional<double> zNear;
    std::optional<double> zFar;

    bool clampProjectionMatrixImplementation(osg::Matrixf& projection, double& nearest, double& farthest) const override
    {
        return fit(projection, nearest, farthest);
    }
    bool clampProjectionMatrixImplementation(osg::Matrixd& projection, double& nearest, double& farthest) const override
    {
        return fit(projection, nearest, farthest);
    }

    /// With OSG's margins, and its ratio of near to far.
    template <class Matrix> bool fit(Matrix& projection, double& nearest, double& farthest) const
    {
        const double least = zNear.value_or(0);
        farthest = zFar.value_or(std::max(farthest * 1.02, least + std::abs(least) * 0.02 + 1e-6));
        nearest = zNear.value_or(std::min(std::max(nearest * 0.98, projection(3, 3) != 0 ? 0 : farthest * 0.0005),
                                          farthest - std::abs(farthest) * 0.02));
        setRange(projection, nearest, farthest);
        return true;
    }
};

osg::Matrixd projectionOf(const Pipeline::Viewpoint& lens, double width, double height, const osg::Matrixd& usual)
{
    if (lens.intrinsics) {
        const double fx = numberIn(lens.intrinsics, 0);
        const double fy = numberIn(lens.intrinsics, 1);
        const double left = numberIn(lens.intrinsics, 2) + 0.5;
        const double top = numberIn(lens.intrinsics, 3) + 0.5;
        return osg::Matrixd::frustum(-left / fx, (width - left) / fx, (top - height) / fy, top / fy, 1, 2);
    }
    const double y = lens.ortho ? numberIn(lens.ortho, 1) / 2
                     : lens.fov ? std::tan(osg::DegreesToRadians(numberIn(lens.fov) / 2))
                                : 1 / usual(1, 1);
    const double x = lens.ortho ? numberIn(lens.ortho, 0) / 2 : y * width / height;
    return lens.ortho || (!lens.fov && usual(3, 3) != 0) ? osg::Matrixd::ortho(-x, x, -y, y, 1, 2)
                                                         : osg::Matrixd::frustum(-x, x, -y, y, 1, 2);
}

} // namespace

bool hasPose(const Pipeline::Viewpoint& viewpoint)
{
    return viewpoint.eye || viewpoint.lookAt || viewpoint.path.valid() || !viewpoint.follow.empty();
}

bool hasLens(const Pipeline::Viewpoint& viewpoint)
{
    return viewpoint.fov || viewpoint.intrinsics || viewpoint.ortho || viewpoint.zNear || viewpoint.zFar;
}

bool followsNode(const Pipeline::Viewpoint& viewpoint)
{
    return !viewpoint.follow.empty() && viewpoint.follow != "view";
}

const osg::Matrixd& followedIn(const Survey& survey, const Pipeline::Viewpoint& viewpoint, const Origin& origin)
{
    const auto found = survey.named.find(viewpoint.follow);
    if (found == survey.named.end())
        refuse(originOf(viewpoint, "follow", origin), "follow: the model has no node named '{}'{}", viewpoint.follow,
               hint(viewpoint.follow, keysOf(survey.named)));
    return found->second;
}

Pose poseOf(const Pipeline::Viewpoint& viewpoint, double time, const osg::Matrixd& carrier,
            const osg::BoundingSphere& bound)
{
    const bool rides = viewpoint.path.valid() || !viewpoint.follow.empty();
    // A recorded path and the viewer are cameras, which look along -z. The world and its nodes have z up.
    const bool onCamera = rides && !followsNode(viewpoint);
    const std::optional<osg::Vec3d> target = vectorIn(viewpoint.lookAt);
    const osg::Vec3d back(0, -3.5 * (bound.valid() && bound.radius() > 0 ? bound.radius() : 1), 0);
    const osg::Vec3d eye =
        vectorIn(viewpoint.eye).value_or(rides ? osg::Vec3d() : target.value_or(osg::Vec3d()) + back);
    const bool seesBound = !rides && bound.valid() && osg::Vec3d(bound.center()) != eye;
    const osg::Vec3d centre = target.value_or(
        seesBound ? osg::Vec3d(bound.center()) : eye + (onCamera ? osg::Vec3d(0, 0, -1) : osg::Vec3d(0, 1, 0)));
    const osg::Vec3d ahead = centre - eye;
    const bool alongZ = std::hypot(ahead.x(), ahead.y()) <= std::abs(ahead.z()) * (onCamera ? 1 : 1e-9);
    const osg::Vec3d up = vectorIn(viewpoint.up).value_or(alongZ ? osg::Vec3d(0, 1, 0) : osg::Vec3d(0, 0, 1));

    const osg::Matrixd base = viewpoint.path ? matrixOn(*viewpoint.path, time) : rides ? carrier : osg::Matrixd();
    return {eye * base, centre * base, osg::Matrixd::transform3x3(up, base)};
}

Pose poseOfCube(Pipeline::Viewpoint viewpoint, double time, const osg::Matrixd& carrier)
{
    const osg::Vec3d eye = vectorIn(viewpoint.eye).value_or(osg::Vec3d());
    viewpoint.eye = Value(eye);
    if (!viewpoint.lookAt) {
        viewpoint.lookAt = Value(eye - osg::Vec3d(0, 0, 1));
        viewpoint.up = Value(osg::Vec3d(0, 1, 0));
    }
    return poseOf(viewpoint, time, carrier, {});
}

osg::Matrixd turnToFace(unsigned face)
{
    osg::Vec3d ahead;
    ahead[static_cast<int>(face / 2)] = face % 2 == 0 ? 1 : -1;
    return osg::Matrixd::lookAt({}, ahead, face / 2 == 1 ? osg::Vec3d(0, 0, ahead.y()) : osg::Vec3d(0, -1, 0));
}

void applyLens(osg::Camera& camera, const Pipeline::Viewpoint& viewpoint, double width, double height,
               const osg::Matrixd& usual)
{
    const osg::ref_ptr<Range> range = new Range;
    range->zNear = viewpoint.zNear ? std::optional(numberIn(viewpoint.zNear)) : std::nullopt;
    range->zFar = viewpoint.zFar ? std::optional(numberIn(viewpoint.zFar)) : std::nullopt;
    osg::Matrixd projection = projectionOf(viewpoint, width, height, usual);
    double nearest = 1; // These stay if nothing is in view.
    double farthest = 10000;
    range->fit(projection, nearest, farthest);
    camera.setProjectionMatrix(projection);
    camera.setComputeNearFarMode(osg::Camera::COMPUTE_NEAR_FAR_USING_BOUNDING_VOLUMES);
    camera.setClampProjectionMatrixCallback(range);
}

} // namespace osgCuda::detail

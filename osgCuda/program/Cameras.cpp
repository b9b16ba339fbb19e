#include "program/Cameras.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Declarations.h"

#include <algorithm>
#include <cmath>

namespace osgCuda::detail {

const CameraOutputInfo& cameraOutputFor(const std::string& key, const Origin& origin)
{
    const std::string spelt = key.rfind("colour", 0) == 0 ? "color" + key.substr(6) : key;
    std::vector<std::string> keys;
    for (const CameraOutputInfo& info : cameraOutputs)
        if (keys.emplace_back(info.key) == spelt)
            return info;
    refuse(origin, "a camera has no output '{}'{}", key, suggest(key, keys));
}

Origin originOf(const Pipeline::Viewpoint& viewpoint, const char* key, const Origin& table)
{
    const auto found = viewpoint.lines.find(key);
    return {table.file, found != viewpoint.lines.end() ? found->second : table.line};
}

void declareCamera(Program& program, const std::string& name, const Pipeline::Camera& spec, const Scope& scope)
{
    if (!isIdentifier(name))
        refuse(spec.origin, "the name '{}' is no C identifier", name);
    if ((spec.width != 0 || spec.height != 0) &&
        (std::min(spec.width, spec.height) < 1 || std::max(spec.width, spec.height) > maxImageSide))
        refuse(spec.origin, "camera '{}' is {}x{}; each side must be 1 to {}", name, spec.width, spec.height,
               maxImageSide);
    if (spec.outputs.empty())
        refuse(spec.origin, "camera '{}' needs outputs, such as {{ color = \"{}\" }}", name, name);
    if (const Pipeline::Viewpoint& lens = spec.viewpoint;
        spec.cube && (spec.width == 0 || spec.width != spec.height || lens.fov || lens.intrinsics || lens.ortho))
        refuse(spec.origin, "camera '{}' is a cube, so it needs a square size, and takes no fov, intrinsics or ortho",
               name);
    Program::Camera camera{scope.prefix + name, spec, parseSceneFormat(spec.format, spec.origin)};
    for (const auto& [key, image] : spec.outputs) {
        const CameraOutputInfo& info = cameraOutputFor(key, spec.origin);
        if (spec.cube && (info.output == CameraOutput::Depth || info.output == CameraOutput::Stencil))
            refuse(spec.origin, "camera '{}' is a cube, which has no {}; use distance or id", name, key);
        Pipeline::Image declared;
        declared.origin = spec.origin;
        const std::optional<Operand> known = program.find(image, scope);
        const Operand output = known ? *known : declareImage(program, image, declared, scope);
        if (program.imageOf(output) == nullptr || program[output.resource()].isImported() ||
            program[output.resource()].isFed || !camera.outputs.emplace(info.output, output.resource()).second)
            refuse(spec.origin, "camera '{}' cannot give its {} to '{}', which is taken", name, key, image);
        Resource& resource = program.resources[output.resource()];
        auto& description = std::get<ImageDescription>(resource.description);
        const Format format = info.format != nullptr ? parseFormat(info.format, {}) : camera.format;
        const ImageKind kind = spec.cube ? ImageKind::Cube : ImageKind::Flat;
        if (description.data && spec.cube)
            description.kind = description.data->shape.kind = kind;
        if (description.data) // It is replayed.
            continue;
        if (const Pipeline::Image& own = description.spec;
            own.width != 0 || own.scale || own.persistent || own.initial || !own.sizeFrom[0].empty() ||
            !own.sizeFrom[1].empty() || (description.kind != ImageKind::Flat && description.kind != kind) ||
            description.format.value_or(format) != format)
            refuse(own.origin, "camera '{}' gives '{}' its size, format and content, so do not declare those", name,
                   image);
        resource.lifetime = Lifetime::Imported;
        description.hasCamera = true;
        description.format = format;
        description.kind = kind;
        description.spec.width = spec.width;
        description.spec.height = spec.height;
        description.like.reset();
    }
    program.cameras.push_back(std::move(camera));
}

void resolveViewpoint(Pipeline::Viewpoint& viewpoint, const Origin& origin, const Program& program, const Scope& scope)
{
    if (viewpoint.fov ? viewpoint.intrinsics || viewpoint.ortho : viewpoint.intrinsics && viewpoint.ortho)
        refuse(origin, "a lens has only one of fov, intrinsics and ortho");
    if (viewpoint.path && (!viewpoint.follow.empty() || viewpoint.path->empty()))
        refuse(origin, "a path needs at least one point, and does not go with follow");
    for (const ViewpointKey& key : viewpointKeys) {
        std::optional<Setting>& setting = viewpoint.*key.member;
        if (!setting)
            continue;
        std::size_t size = 0;
        if (const auto* value = std::get_if<Value>(&*setting)) {
            size = value->size();
        } else if (const Operand operand =
                       program.resolve(std::get<std::string>(*setting), originOf(viewpoint, key.key, origin), scope);
                   operand.is<Operand::Parameter>()) {
            size = program.parameters[operand.as<Operand::Parameter>()->index].size;
            setting = operand.name;
        }
        if (size != key.size)
            refuse(originOf(viewpoint, key.key, origin), "'{}' takes {} number(s), or a parameter of as many", key.key,
                   key.size);
    }
}

void markWantedCameras(Program& program)
{
    std::set<ResourceId> watched;
    for (const Call& call : program.calls)
        for (const Operand& arg : call.args)
            if (const auto* matrix = arg.as<Operand::Matrix>())
                watched.insert(matrix->of);

    for (Program::Camera& camera : program.cameras)
        for (const auto& [output, image] : camera.outputs)
            camera.isWanted = camera.isWanted ||
                              (program[image].isImported() && (program[image].measured || watched.count(image) > 0));
}

ResourceId imageForCameraResult(const Program& program, const std::string& name, const Origin& origin)
{
    const auto hasCamera = [&](ResourceId id) {
        return program[id].image() != nullptr && program[id].image()->hasCamera;
    };
    if (const std::optional<Operand> image = program.find(name);
        image && image->is<ResourceId>() && hasCamera(image->resource()))
        return image->resource();
    for (const Program::Camera& camera : program.cameras)
        for (const auto& [output, image] : camera.outputs)
            if (camera.name == name && hasCamera(image))
                return image;
    program.resolveResource(name, origin);
    refuse(origin, "'{}.camera' needs the camera that renders '{}'; name it with setCamera", name, name);
}

Pipeline::Viewpoint withNumbers(Pipeline::Viewpoint viewpoint, const Origin& origin, const Program& program,
                                const std::vector<Value>& parameters)
{
    for (const ViewpointKey& key : viewpointKeys) {
        std::optional<Setting>& setting = viewpoint.*key.member;
        if (setting && std::holds_alternative<std::string>(*setting))
            setting = parameters[program.find(std::get<std::string>(*setting))->as<Operand::Parameter>()->index];
        for (std::size_t i = 0; setting && i < key.size; ++i)
            if (!std::isfinite(std::get<Value>(*setting)[i]))
                refuse(originOf(viewpoint, key.key, origin), "'{}' must be finite", key.key);
    }
    const auto at = [](const std::optional<Setting>& setting, std::size_t i = 0) {
        return std::get<Value>(*setting)[i];
    };
    const auto need = [&](bool met, const char* key, const char* what) {
        if (!met)
            refuse(originOf(viewpoint, key, origin), "'{}' {}", key, what);
    };
    const Pipeline::Viewpoint& v = viewpoint;
    need(!v.fov || (at(v.fov) > 0 && at(v.fov) < 180), "fov", "must be above 0 and below 180 degrees");
    need(!v.intrinsics || (at(v.intrinsics) > 0 && at(v.intrinsics, 1) > 0), "intrinsics",
         "needs an fx and fy above 0");
    need(!v.ortho || (at(v.ortho) > 0 && at(v.ortho, 1) > 0), "ortho", "needs a width and height above 0");
    need(v.ortho || !v.zNear || at(v.zNear) > 0, "near", "must be above 0");
    need(v.ortho || !v.zFar || at(v.zFar) > 0, "far", "must be above 0");
    need(!v.zNear || !v.zFar || at(v.zNear) < at(v.zFar), "near", "must be less than 'far'");
    const auto vector = [&](const std::optional<Setting>& setting) {
        return osg::Vec3d(at(setting), at(setting, 1), at(setting, 2));
    };
    need(!v.up || vector(v.up).length2() > 0, "up", "has no direction");
    if (v.lookAt && (v.eye || v.path || !v.follow.empty())) {
        const osg::Vec3d ahead = vector(v.lookAt) - (v.eye ? vector(v.eye) : osg::Vec3d());
        need(ahead.length2() > 0, "look_at", "is the same point as 'eye'");
        need(!v.up || (ahead ^ vector(v.up)).length2() > 0, "up", "is along the line from 'eye' to 'look_at'");
    }
    return viewpoint;
}

} // namespace osgCuda::detail

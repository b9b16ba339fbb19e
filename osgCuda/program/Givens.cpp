#include "program/Givens.h"

#include "model/ImageKinds.h"
#include "program/AllParameters.h"

#include <cmath>
#include <regex>
#include <sstream>

namespace osgCuda::detail {
namespace {

/// Null if none renders the image.
const Pipeline::Camera* cameraFor(const Pipeline& pipeline, const std::string& image)
{
    for (const auto& camera : pipeline.cameras)
        for (const auto& output : camera.second.outputs)
            if (output.second == image)
                return &camera.second;
    return nullptr;
}

} // namespace

bool mentions(const Pipeline& pipeline, const std::string& name)
{
    std::string text = pipeline.display;
    for (const auto& image : pipeline.images)
        text += ' ' + image.second.sizeFrom[0] + ' ' + image.second.sizeFrom[1] + ' ' + image.second.sizeFrom[2];
    for (const auto& buffer : pipeline.buffers)
        text += ' ' + buffer.second.countFrom;
    for (const Pipeline::Draw& draw : pipeline.draws)
        for (const std::string& entry : draw.grid)
            text += ' ' + entry;
    for (const Pass& each : pipeline.passes) {
        const Pass::Spec& pass = each.spec();
        text += ' ' + (pass.kind == Pass::Spec::Kind::Pixel ? pass.code : pass.over) + ' ' + pass.input;
        for (const std::string& entry : pass.args)
            text += ' ' + entry;
        for (const auto& [first, second] : pass.swaps)
            text += ' ' + first + ' ' + second;
        for (const auto& binding : pass.bindings)
            if (const auto* entry = std::get_if<std::string>(&binding.second))
                text += ' ' + *entry;
        if (pass.pipeline && pass.bindings.count(name) == 0 && mentions(*pass.pipeline, name))
            return true;
    }
    return std::regex_search(text, std::regex("\\b" + name + "\\b"));
}

std::optional<std::string> cameraNamedBy(const std::string& name)
{
    const std::string image = name.substr(0, name.rfind('.'));
    return name == image + ".camera" ? std::optional(image) : std::nullopt;
}

bool isBuiltIn(const std::string& name)
{
    return name == "scene" || name == "depth" || name == "stencil";
}

std::string whyNoInput(const Pipeline& pipeline, const std::string& name)
{
    if (isBuiltIn(name) || pipeline.images.count(name) + pipeline.buffers.count(name) > 0 ||
        cameraFor(pipeline, name) != nullptr ||
        (name.size() < 1024 && std::regex_match(name, std::regex(R"(\w+)")) && pipeline.parameters.count(name) == 0 &&
         mentions(pipeline, name)))
        return {};
    return pipeline.origin.file + " has no image or buffer '" + name + "'";
}

bool takesSlices(const Pipeline& pipeline, const std::string& name)
{
    if (const Pipeline::Camera* camera = cameraFor(pipeline, name))
        return camera->cube;
    return pipeline.images.count(name) > 0 && kindOf(pipeline.images.at(name)) != ImageKind::Flat;
}

void giveImage(Pipeline& pipeline, const std::string& name, const osg::Image* data, const Origin& origin)
{
    Pipeline::Image& image = pipeline.images[name];
    image.data = data;
    image.camera.reset();
    image.scale.reset();
    image.origin = origin;
    if (name == "depth" || name == "stencil")
        image.format = name == "depth" ? "r32f" : "r8ui";
    if (name == "scene" && pipeline.scene.format != Pipeline::Scene().format)
        image.format = pipeline.scene.format;
}

std::string whyNoParameter(const Pipeline& pipeline, const std::string& name)
{
    const std::map<std::string, Pipeline::Parameter> parameters = allParametersOf(pipeline);
    if (parameters.count(name) > 0)
        return {};
    for (const Pass& pass : pipeline.passes)
        for (const auto& [inner, entry] : pass.spec().bindings)
            if (pass.spec().name + "." + inner == name && std::holds_alternative<std::string>(entry))
                return "it is bound to '" + std::get<std::string>(entry) + "', so set that";
    std::string known;
    for (const auto& parameter : parameters)
        known += (known.empty() ? "; it has " : ", ") + parameter.first;
    return pipeline.origin.file + " has no parameter '" + name + "'" + known;
}

std::string whyOutOfRange(const Pipeline::Parameter& parameter, double number)
{
    if (!(std::isfinite(parameter.min) || std::isfinite(parameter.max)) ||
        (number >= parameter.min && number <= parameter.max))
        return {};
    return (std::ostringstream() << "its range is " << parameter.min << " to " << parameter.max).str();
}

} // namespace osgCuda::detail

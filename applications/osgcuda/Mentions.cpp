#include "Mentions.h"

#include <regex>

bool mentions(const osgCuda::Pipeline& pipeline, const std::string& name)
{
    std::string text = pipeline.display;
    for (const auto& image : pipeline.images)
        text += ' ' + image.second.sizeFrom[0] + ' ' + image.second.sizeFrom[1] + ' ' + image.second.sizeFrom[2];
    for (const auto& buffer : pipeline.buffers)
        text += ' ' + buffer.second.countFrom;
    for (const osgCuda::Pipeline::Draw& draw : pipeline.draws)
        for (const std::string& entry : draw.grid)
            text += ' ' + entry;
    for (const osgCuda::Pass& each : pipeline.passes) {
        const osgCuda::Pass::Spec& pass = each.spec();
        text += ' ' + (pass.kind == osgCuda::Pass::Spec::Kind::Pixel ? pass.code : pass.over) + ' ' + pass.input;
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

bool renders(const osgCuda::Pipeline& pipeline, const std::string& image)
{
    for (const auto& camera : pipeline.cameras)
        for (const auto& output : camera.second.outputs)
            if (output.second == image)
                return true;
    return false;
}

std::optional<std::string> cameraNamedBy(const std::string& name)
{
    const std::string image = name.substr(0, name.rfind('.'));
    return name == image + ".camera" ? std::optional(image) : std::nullopt;
}

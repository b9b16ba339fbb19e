#include "program/Warnings.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/Cameras.h"
#include "program/Control.h"

#include <algorithm>

namespace osgCuda::detail {

std::vector<std::string> warningsOf(const Program& program, const std::vector<std::string>& images,
                                    const std::vector<std::string>& cameras)
{
    std::vector<std::string> warnings;
    if (program.calls.empty()) // The passes are still to come.
        return warnings;

    std::vector<std::string> parameters; // That passes use.
    std::set<ResourceId> watched;        // Images whose matrices they use.
    for (const Call& call : program.calls) {
        for (const Operand& arg : call.args)
            if (arg.is<Operand::Parameter>())
                parameters.push_back(arg.name);
            else if (const auto* matrix = arg.as<Operand::Matrix>())
                watched.insert(matrix->of);
        for (const auto& setting : call.settings)
            parameters.push_back(setting.second.name);
    }
    for (const Program::Draw& draw : program.draws)
        parameters.push_back(draw.pointSize.name);
    for (const Operand& operand : controlsOf(program))
        parameters.push_back(operand.name);
    for (const Program::Camera& camera : program.cameras)
        for (const ViewpointKey& key : viewpointKeys)
            if (const auto& setting = camera.spec.viewpoint.*key.member;
                setting && std::holds_alternative<std::string>(*setting))
                parameters.push_back(std::get<std::string>(*setting));
    std::vector<std::string> unbound;
    for (const Resource& resource : program.resources)
        if (resource.image() != nullptr && !resource.isImported())
            unbound.push_back(resource.name);

    for (const std::string& name : images)
        if (const Resource& image = program[program.find(name)->resource()]; !image.isImported())
            warnings.push_back(fmt::format("the image '{}' takes its file or data in place of its texture", name));
        else if (!image.measured && watched.count(image.id) == 0)
            warnings.push_back(fmt::format("no pass uses the bound image '{}'{}", name, hint(name, unbound)));
    for (const std::string& name : cameras)
        if (std::count(images.begin(), images.end(), name) == 0)
            warnings.push_back(fmt::format("a camera is named for '{}', to which no texture is bound", name));
    // A spare parameter is harmless, unless it was meant for one that is used.
    for (const Program::Parameter& parameter : program.parameters)
        if (const std::string meant = hint(parameter.name, parameters);
            !meant.empty() && parameter.name.find('.') == std::string::npos)
            warnings.push_back(fmt::format("no pass uses the parameter '{}'{}", parameter.name, meant));
    return warnings;
}

} // namespace osgCuda::detail

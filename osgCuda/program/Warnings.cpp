#include "program/Warnings.h"

#include "base/Errors.h"
#include "base/Suggestions.h"

namespace osgCuda::detail {

std::vector<std::string> findUnused(const NodeConfig& config, const Program& program)
{
    std::vector<std::string> warnings;
    if (program.calls.empty()) // The passes are still to come.
        return warnings;

    std::vector<std::string> parameters; // That passes use.
    std::set<std::size_t> watched;       // Images whose matrices they use.
    for (const Program::Call& call : program.calls) {
        for (const Operand& entry : call.args)
            if (entry.kind == Operand::Kind::Parameter)
                parameters.push_back(entry.name);
            else if (entry.isMatrix())
                watched.insert(entry.index);
        for (const auto& setting : call.pass.settings)
            if (const auto* name = std::get_if<std::string>(&setting.second))
                parameters.push_back(*name);
    }
    std::vector<std::string> unbound;
    for (const Program::Image& image : program.images)
        if (!image.bound)
            unbound.push_back(image.name);

    for (std::size_t i = 0; i < program.images.size(); ++i) {
        const Program::Image& image = program.images[i];
        if (config.images.count(image.name) == 0)
            continue;
        if (!image.bound)
            warnings.push_back(
                fmt::format("the image '{}' takes its file or data in place of its texture", image.name));
        else if (!image.measured && watched.count(i) == 0)
            warnings.push_back(
                fmt::format("no pass uses the bound image '{}'{}", image.name, hint(image.name, unbound)));
    }
    for (const auto& camera : config.cameras)
        if (config.images.count(camera.first) == 0)
            warnings.push_back(fmt::format("a camera is named for '{}', to which no texture is bound", camera.first));
    // A spare parameter is harmless, unless it was meant for one that is used.
    for (const Program::Parameter& parameter : program.parameters)
        if (const std::string meant = hint(parameter.name, parameters); !meant.empty())
            warnings.push_back(fmt::format("no pass uses the parameter '{}'{}", parameter.name, meant));
    return warnings;
}

} // namespace osgCuda::detail

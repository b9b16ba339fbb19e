#pragma once

#include <osgCuda/Pipeline.h>

namespace osgCuda::detail {

/// A pipeline's parameters, and under names such as "lens.k1" those of nested ones that are bound to no entry. The
/// outermost pipeline that names one gives its value.
inline std::map<std::string, Pipeline::Parameter> allParametersOf(const Pipeline& pipeline)
{
    std::map<std::string, Pipeline::Parameter> all;
    for (const Pass& each : pipeline.passes) {
        const Pass::Spec& pass = each.spec();
        for (auto [name, parameter] : pass.pipeline ? allParametersOf(*pass.pipeline) : decltype(all)()) {
            const auto binding = pass.bindings.find(name);
            if (binding != pass.bindings.end() && std::holds_alternative<std::string>(binding->second))
                continue;
            if (binding != pass.bindings.end())
                parameter.value = std::get<Value>(binding->second);
            all[pass.name + "." + name] = parameter;
        }
    }
    for (const auto& [name, parameter] : pipeline.parameters)
        all.try_emplace(name, parameter).first->second.value = parameter.value;
    return all;
}

} // namespace osgCuda::detail

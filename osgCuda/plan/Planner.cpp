#include "plan/Planner.h"

#include "plan/Arguments.h"
#include "plan/LaunchSize.h"
#include "plan/Schedule.h"
#include "plan/Specialize.h"

#include <algorithm>
#include <utility>

namespace osgCuda::detail {

void Planner::start(const Program& program, ResourceTable<Shape> shapes)
{
    if (std::exchange(_revision, program.revision) != program.revision)
        _passesWithEffects.clear();
    _general = &program;
    _shapes = std::move(shapes);
    _specialized.reset();
}

/// Only the compiler can tell whether code prints or asserts. Dropped passes are compiled too, so one look finds all.
bool Planner::reviveCallsWithEffects(const std::vector<KernelFacts>& kernels)
{
    const std::size_t known = _passesWithEffects.size();
    for (std::size_t i = 0; i < kernels.size(); ++i)
        if (const Call& call = _specialized->calls[i]; call.dropped && kernels[i].hasEffects)
            _passesWithEffects.insert(call.number);
    return _passesWithEffects.size() > known;
}

std::optional<Plan> Planner::plan(const Compile& compile)
{
    if (!_specialized) {
        Program general = *_general;
        for (Call& call : general.calls)
            call.hasEffects = call.hasEffects || _passesWithEffects.count(call.number) > 0;
        _specialized = specialize(std::move(general), _shapes, _traits);
    }
    const std::optional<std::vector<KernelFacts>> kernels = compile(*_specialized);
    if (!kernels)
        return std::nullopt;
    if (reviveCallsWithEffects(*kernels)) {
        _specialized.reset();
        return plan(compile);
    }

    Plan made;
    for (std::size_t i = 0; i < kernels->size(); ++i) {
        const Call& call = _specialized->calls[i];
        Launch& launch = made.launches.emplace_back();
        launch.call = i;
        bindArguments(launch, *_specialized, call, (*kernels)[i], _traits);
        launch.raw =
            call.isCallback() || std::any_of(launch.arguments.begin(), launch.arguments.end(), [](const Argument& a) {
                return a.form == Argument::Form::Surface || a.type.kind == TypeKind::Pointer;
            });
        if (!call.isCallback())
            chooseLaunchSize(launch, *_specialized, call, (*kernels)[i], _traits, made.warnings);
    }
    schedule(*_specialized, made);
    return made;
}

void checkParameters(const Plan& plan, const std::vector<Value>& parameters)
{
    ArgumentBytes scratch{};
    for (const Launch& launch : plan.launches)
        for (const Argument& argument : launch.arguments)
            if (const auto* parameter = argument.operand.as<Operand::Parameter>();
                parameter != nullptr && argument.type.kind == TypeKind::Number)
                storeValue(parameters[parameter->index], argument, scratch.data());
}

} // namespace osgCuda::detail

#include "program/Nesting.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/AllParameters.h"
#include "program/Bindings.h"
#include "program/Cameras.h"
#include "program/Control.h"
#include "program/Draws.h"
#include "program/ForEachPipeline.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

bool isNested(const Pass::Spec& pass)
{
    return pass.kind == Pass::Spec::Kind::Nested;
}

/// Before anything is made of it: a few files that include each other twice would hold billions of passes.
void checkExtent(const Pipeline& pipeline, std::size_t depth, std::size_t& passes, std::array<std::size_t, 5>& names)
{
    constexpr std::size_t most = 1024;
    const std::array own{pipeline.images.size(), pipeline.buffers.size(), pipeline.parameters.size(),
                         pipeline.cameras.size(), pipeline.draws.size()};
    std::transform(names.begin(), names.end(), own.begin(), names.begin(), std::plus<>());
    if (*std::max_element(names.begin(), names.end()) > most)
        refuse({pipeline.origin.file, 0},
               "a pipeline declares at most {} each of images, buffers, parameters, cameras and draws", most);
    for (const Pass& each : pipeline.passes) {
        const Pass::Spec& pass = each.spec();
        if (++passes > maxPasses)
            refuse(pass.origin, "a pipeline has at most {} passes", maxPasses);
        if (isNested(pass) != (pass.pipeline != nullptr) || (!isNested(pass) && !pass.bindings.empty()))
            refuse(pass.origin, "only a nested pipeline takes bind");
        if (isNested(pass) && depth == maxPipelineDepth)
            refuse(pass.origin, "pipelines nest at most {} deep", maxPipelineDepth);
        if (isNested(pass))
            checkExtent(*pass.pipeline, depth + 1, passes, names);
    }
}

class Flattener
{
public:
    explicit Flattener(Program& program) : _program(program) {}

    std::vector<Call> calls;

    /// `place` is "2." within pass 2. `adopted` has what the pipeline around it declares by this one's words.
    void add(const Pipeline& pipeline, const Scope& scope, const Environment& environment, const std::string& place,
             std::optional<std::size_t> block, std::vector<ResourceId> adopted = {})
    {
        const std::size_t firstCamera = _program.cameras.size();
        std::vector<ResourceId>& own = adopted;
        const auto owning = [&](const auto& declare) {
            const std::size_t before = _program.resources.size();
            declare();
            for (std::size_t i = before; i < _program.resources.size(); ++i)
                own.push_back(ResourceId{i});
        };
        owning([&] { declareNames(_program, pipeline, scope, environment); });
        const std::size_t endCamera = _program.cameras.size();
        std::set<std::string> nested;
        for (std::size_t i = 0; i < pipeline.passes.size(); ++i) {
            const Pass::Spec& pass = pipeline.passes[i].spec();
            if (isNested(pass) && (!isIdentifier(pass.name) || !nested.insert(pass.name).second))
                refuse(originOf(pass, "name"),
                       "a nested pipeline needs a name of its own that is a C identifier, which '{}' is not; give it "
                       "one with `name`",
                       pass.name);
            owning([&] { declareOutputs(_program, pass, scope); });
            addPass(pass, scope, fmt::format("{}{}", place, i + 1), block);
        }
        resolveSizes(_program, own, scope);
        for (const Pipeline::Draw& draw : pipeline.draws)
            _draws.emplace_back(&draw, scope);
        for (std::size_t i = firstCamera; i < endCamera; ++i)
            resolveViewpoint(_program.cameras[i].spec.viewpoint, _program.cameras[i].spec.origin, _program, scope);
        checkOverrides(pipeline, scope);
        if (!pipeline.display.empty() && !place.empty())
            _program.lastImage = _program.resolveResource(pipeline.display, pipeline.origin, scope).resource();
    }

    /// Last, since a nested pipeline may draw a buffer whose length the one around it declares.
    void addDraws() const
    {
        for (const auto& [draw, scope] : _draws)
            declareDraw(_program, *draw, scope);
    }

private:
    void addPass(const Pass::Spec& pass, Scope scope, const std::string& place, std::optional<std::size_t> block)
    {
        const std::array<std::string, 5> names{pass.kernel, "pixel", pass.filter, "callback", pass.name};
        const std::string label =
            fmt::format("pass {} ({}{})", place, scope.prefix, names.at(static_cast<std::size_t>(pass.kind)));
        const bool opens = pass.repeat || pass.when || pass.once || !pass.swaps.empty();
        const std::size_t firstCall = calls.size();
        if (opens) {
            _program.blocks.push_back({label, pass.origin, block});
            block = _program.blocks.size() - 1;
            scope.loop = pass.repeat ? block : scope.loop;
            _program.order.push_back({Position::Begin, *block});
        }
        if (isNested(pass)) {
            addNested(pass, scope, place + ".", block);
        } else {
            _program.order.push_back({Position::Pass, calls.size()});
            Call& call = calls.emplace_back();
            call.pass = pass;
            call.label = label;
            call.number = calls.size() - 1;
            call.place = place;
            call.scope = scope;
            call.block = block;
            for (const std::string& name : pass.outputs)
                if (const Operand output = *_program.find(name, scope);
                    _program.imageOf(output) != nullptr && _program.imageOf(output)->kind == ImageKind::Flat)
                    _program.lastImage = output.resource();
        }
        if (!opens)
            return;
        _program.order.push_back({Position::End, *block});
        _program.blocks[*block].passes = calls.size() - firstCall;
        resolveControl(_program.blocks[*block], pass, _program, scope);
        for (const auto& [first, second] : _program.blocks[*block].swaps)
            if (_program.lastImage == first || _program.lastImage == second)
                _program.lastImage = _program.lastImage == first ? second : first;
    }

    void addNested(const Pass::Spec& pass, const Scope& outer, const std::string& place,
                   std::optional<std::size_t> block)
    {
        std::vector<ResourceId> adopted;
        const Scope scope = bindScope(_program, pass, outer, adopted);
        const Origin origin = originOf(pass, "pipeline");
        try {
            add(*pass.pipeline, scope, {}, place, block, std::move(adopted));
        } catch (const Error& error) {
            throw includedFrom(error, origin);
        }
        for (const auto& [name, operand] : scope.bound)
            _program.aliases.emplace(scope.prefix + name, operand);
        Program::Inclusion inclusion{origin, {}};
        forEachPipeline(*pass.pipeline, [&](const Pipeline& each) {
            inclusion.files.insert(each.origin.file);
            for (const Pass& inner : each.passes)
                inclusion.files.insert({inner.spec().source, inner.spec().origin.file});
        });
        inclusion.files.erase("");
        inclusion.files.erase(origin.file);
        _program.inclusions.push_back(std::move(inclusion));
    }

    /// A parameter such as "lens.k1" only gives its value to that of a nested pipeline.
    void checkOverrides(const Pipeline& pipeline, const Scope& scope) const
    {
        for (const auto& [name, spec] : pipeline.parameters) {
            if (name.find('.') == std::string::npos)
                continue;
            const Operand operand = _program.resolve(name, spec.origin, scope);
            if (operand.name != scope.prefix + name)
                refuse(spec.origin, "'{}' is bound to '{}', so set that", name, operand.name);
            const auto* parameter = operand.as<Operand::Parameter>();
            if (parameter == nullptr || _program.parameters[parameter->index].size != spec.value.size())
                refuse(spec.origin, "'{}' is no nested pipeline's parameter of {} number(s)", name, spec.value.size());
        }
    }

    Program& _program;
    std::vector<std::pair<const Pipeline::Draw*, Scope>> _draws;
};

} // namespace

std::vector<Call> flatten(Program& program, const Pipeline& pipeline, const Environment& environment)
{
    std::size_t passes = 0;
    std::array<std::size_t, 5> names{};
    checkExtent(pipeline, 0, passes, names);
    Flattener flattener(program);
    flattener.add(pipeline, {}, environment, "", std::nullopt);
    flattener.addDraws();
    for (const std::string& name : environment.drawCounts)
        declareDrawCount(program, name, {pipeline.origin.file, 0});
    const std::map<std::string, Pipeline::Parameter> parameters = allParametersOf(pipeline);
    for (Program::Parameter& parameter : program.parameters)
        parameter.value = parameters.at(parameter.name).value;
    return std::move(flattener.calls);
}

} // namespace osgCuda::detail

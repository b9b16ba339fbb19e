#include "Inputs.h"
#include "Mentions.h"
#include "program/AllParameters.h"
#include "program/ForEachPipeline.h"

#include <osgCuda/Files>

#include <osg/ValueObject>
#include <osgDB/Registry>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace {

using osgCuda::Pipeline;

void setParameter(Pipeline& pipeline, const std::string& assignment)
{
    auto [name, text] = splitAssignment("--set", assignment);
    const std::map<std::string, Pipeline::Parameter> parameters = osgCuda::detail::allParametersOf(pipeline);
    const auto found = parameters.find(name);
    if (found == parameters.end()) {
        for (const osgCuda::Pass& pass : pipeline.passes)
            for (const auto& [inner, entry] : pass.spec().bindings)
                if (pass.spec().name + "." + inner == name && std::holds_alternative<std::string>(entry))
                    badUsage("--set " + assignment + ": it is bound to '" + std::get<std::string>(entry) +
                             "', so set that");
        std::string known;
        for (const auto& parameter : parameters)
            known += (known.empty() ? "; it has " : ", ") + parameter.first;
        badUsage("--set " + assignment + ": " + pipeline.origin.file + " has no parameter '" + name + "'" + known);
    }
    Pipeline::Parameter& parameter = pipeline.parameters[name] = found->second;

    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream words(text == "true" ? "1" : text == "false" ? "0" : text);
    std::vector<double> numbers;
    for (std::string word; words >> word;) {
        const std::optional<double> typed = numberIn(word);
        if (!typed)
            badUsage((std::ostringstream() << "--set " << assignment << ": '" << word << "' is no number").str());
        const double number = numbers.emplace_back(*typed);
        const bool ranged = std::isfinite(parameter.min) || std::isfinite(parameter.max);
        if (ranged && !(number >= parameter.min && number <= parameter.max))
            badUsage((std::ostringstream()
                      << "--set " << assignment << ": its range is " << parameter.min << " to " << parameter.max)
                         .str());
    }
    if (numbers.size() != parameter.value.size())
        badUsage("--set " + assignment + ": it has " + std::to_string(parameter.value.size()) +
                 " number(s), with commas between them");
    parameter.value = osgCuda::Value(numbers);
}

/// A given `scene` stands in for the model, unless a pass or the job needs more of it.
bool needsModel(const Pipeline& pipeline, const Job& job)
{
    const auto given = [&](const std::string& name) {
        return pipeline.images.count(name) > 0 && pipeline.images.at(name).data.valid();
    };
    const auto lacks = [&](const std::string& name) {
        const auto names = [&](const std::string& assignment) { return assignment.rfind(name + '=', 0) == 0; };
        return !given(name) && (mentions(pipeline, name) || std::any_of(job.saves.begin(), job.saves.end(), names) ||
                                std::any_of(job.expects.begin(), job.expects.end(), names));
    };
    bool hasCameras = false;
    osgCuda::detail::forEachPipeline(pipeline, [&](const Pipeline& each) {
        for (const auto& camera : each.cameras)
            for (const auto& output : camera.second.outputs)
                hasCameras = hasCameras || &each != &pipeline || !given(output.second);
    });
    // The camera and its near and far planes follow from the model, unless they are replayed.
    const bool lacksMatrices =
        given("scene") && !pipeline.images.at("scene").camera &&
        (mentions(pipeline, R"(\w+\.(inverse_)?(view|projection))") || lacks("scene.camera") || lacks("depth.camera"));
    return !given("scene") || hasCameras || lacksMatrices || lacks("depth") || lacks("stencil");
}

class Collector : public osg::NodeVisitor
{
public:
    Collector() : NodeVisitor(TRAVERSE_ALL_CHILDREN) {}

    void apply(osg::Group& group) override
    {
        if (auto* node = dynamic_cast<osgCuda::KernelNode*>(&group))
            nodes.push_back(node);
        traverse(group);
    }

    std::vector<osgCuda::KernelNode*> nodes;
};

} // namespace

std::vector<osgCuda::KernelNode*> nodesUnder(osg::Node& root)
{
    Collector collector;
    root.accept(collector);
    return collector.nodes;
}

void throwAnyError(osg::Node& root)
{
    for (const osgCuda::KernelNode* each : nodesUnder(root))
        if (const std::optional<osgCuda::Error> error = each->getError())
            throw osgCuda::Error(*error);
}

osg::ref_ptr<osgCuda::KernelNode> load(const Job& job, Inputs& inputs, bool windowless)
{
    const osgCuda::Backend backend = osgCuda::parseBackend(job.backend);
    Pipeline pipeline = osgCuda::readPipeline(job.file);
    for (const std::string& assignment : job.sets)
        setParameter(pipeline, assignment);
    inputs.start(pipeline);

    osg::ref_ptr<osgCuda::KernelNode> node =
        windowless && !needsModel(pipeline, job) ? new osgCuda::KernelNode : new osgCuda::PostProcessNode;
    const std::string model = job.model.empty() ? pipeline.scene.model : job.model;
    if (model.empty() && pipeline.passes.empty() && pipeline.images.empty() && pipeline.buffers.empty() &&
        !pipeline.scene.clear)
        throw osgCuda::Error(osgCuda::Error::Kind::Input, "there is nothing to render: no model, image or pass",
                             {job.file, 0});
    if (!model.empty() && needsModel(pipeline, job)) {
        osgDB::ReaderWriter::ReadResult result = osgDB::Registry::instance()->readNode(model, nullptr);
        if (!result.validNode())
            throw osgCuda::Error(osgCuda::Error::Kind::Input,
                                 "cannot load the model '" + model + "': " + result.statusMessage(),
                                 job.model.empty() ? pipeline.scene.origin : osgCuda::Origin{"osgcuda", 0});
        result.getNode()->setUserValue("osgCuda.model", model); // A reload may replace it.
        node->addChild(result.getNode());
    }
    pipeline.scene.model = model;
    node->setPipeline(std::move(pipeline));
    for (osgCuda::KernelNode* each : nodesUnder(*node)) {
        each->setBackend(backend, job.device);
        each->setChecked(!job.unchecked);
        each->setStrict(job.strict);
        if (job.timeLimit)
            each->setTimeLimit(*job.timeLimit);
    }
    return node;
}

#include "Job.h"

#include <osgCuda/Files>

#include <osgDB/Registry>

#include <algorithm>
#include <charconv>
#include <regex>

namespace {

using osgCuda::Pipeline;

void setParameter(Pipeline& pipeline, const std::string& assignment)
{
    auto [name, text] = splitAssignment("--set", assignment);
    const auto found = pipeline.parameters.find(name);
    if (found == pipeline.parameters.end()) {
        std::string known;
        for (const auto& parameter : pipeline.parameters)
            known += (known.empty() ? "; it has " : ", ") + parameter.first;
        badUsage("--set " + assignment + ": " + pipeline.origin.file + " has no parameter '" + name + "'" + known);
    }
    Pipeline::Parameter& parameter = found->second;

    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream words(text == "true" ? "1" : text == "false" ? "0" : text);
    std::vector<double> numbers;
    for (std::string word; words >> word;) {
        double& number = numbers.emplace_back();
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        if (error != std::errc() || *end != '\0')
            badUsage("--set " + assignment + ": '" + word + "' is no number");
        if (number < parameter.min || number > parameter.max)
            badUsage((std::ostringstream()
                      << "--set " << assignment << ": its range is " << parameter.min << " to " << parameter.max)
                         .str());
    }
    if (numbers.size() != parameter.value.size())
        badUsage("--set " + assignment + ": it has " + std::to_string(parameter.value.size()) +
                 " number(s), with commas between them");
    parameter.value = osgCuda::Value(numbers);
}

/// `name` is a regular expression.
bool mentions(const Pipeline& pipeline, const std::string& name)
{
    std::string text = pipeline.display;
    for (const osgCuda::Pass& pass : pipeline.passes) {
        text += ' ' + (pass.spec().kind == osgCuda::Pass::Spec::Kind::Pixel ? pass.spec().code : pass.spec().over);
        text += ' ' + pass.spec().input;
        for (const std::string& entry : pass.spec().args)
            text += ' ' + entry;
    }
    return std::regex_search(text, std::regex("\\b" + name + "\\b"));
}

void setInput(Pipeline& pipeline, const std::string& assignment)
{
    const auto [name, file] = splitAssignment("--input", assignment);
    if (const auto buffer = pipeline.buffers.find(name); buffer != pipeline.buffers.end()) {
        buffer->second.data = osgCuda::readArray(file);
        return;
    }
    const bool builtIn = name == "scene" || name == "depth" || name == "stencil";
    if (!builtIn && pipeline.images.count(name) == 0 &&
        !(std::regex_match(name, std::regex(R"(\w+)")) && mentions(pipeline, name)))
        badUsage("--input " + assignment + ": " + pipeline.origin.file + " has no image or buffer '" + name + "'");
    Pipeline::Image& image = pipeline.images[name];
    image.data = osgCuda::readImage(file);
    image.scale.reset();
    image.origin = {file, 0};
    if (name == "depth" || name == "stencil")
        image.format = name == "depth" ? "r32f" : "r8ui";
    if (name == "scene" && pipeline.scene.format != Pipeline::Scene().format)
        image.format = pipeline.scene.format;
}

/// A given `scene` stands in for the model, unless a pass needs more of it.
bool needsModel(const Pipeline& pipeline)
{
    const auto given = [&](const char* name) {
        return pipeline.images.count(name) > 0 && pipeline.images.at(name).data.valid();
    };
    // The camera and its near and far planes follow from the model.
    return !given("scene") || mentions(pipeline, R"(\w+\.(view|projection|inverse_projection))") ||
           (mentions(pipeline, "depth") && !given("depth")) || (mentions(pipeline, "stencil") && !given("stencil"));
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

void badUsage(const std::string& cause)
{
    throw osgCuda::Error(osgCuda::Error::Kind::Input, "osgcuda: " + cause);
}

std::pair<std::string, std::string> splitAssignment(const std::string& option, const std::string& assignment)
{
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == assignment.size())
        badUsage(option + " " + assignment + ": write it as NAME=" + (option == "--set" ? "VALUE" : "FILE"));
    return {assignment.substr(0, equals), assignment.substr(equals + 1)};
}

std::pair<int, int> sizeOf(const Job& job)
{
    std::smatch match;
    if (job.size.empty())
        return {1280, 720};
    if (!std::regex_match(job.size, match, std::regex(R"(([1-9]\d{0,4})[xX]([1-9]\d{0,4}))")))
        badUsage("--size " + job.size + ": write it as WIDTHxHEIGHT, such as 1920x1080");
    return {std::stoi(match[1]), std::stoi(match[2])};
}

void aim(osg::Camera& camera, osg::GraphicsContext& context)
{
    const osg::GraphicsContext::Traits& traits = *context.getTraits();
    camera.setGraphicsContext(&context);
    camera.setViewport(0, 0, traits.width, traits.height);
    double fieldOfView = 0;
    double aspect = 0;
    double near = 0;
    double far = 0;
    camera.getProjectionMatrixAsPerspective(fieldOfView, aspect, near, far);
    camera.setProjectionMatrixAsPerspective(fieldOfView, static_cast<double>(traits.width) / traits.height, near, far);
}

std::vector<osgCuda::KernelNode*> nodesUnder(osg::Node& root)
{
    Collector collector;
    root.accept(collector);
    return collector.nodes;
}

osg::ref_ptr<osgCuda::PostProcessNode> load(const Job& job)
{
    const osgCuda::Backend backend = osgCuda::parseBackend(job.backend);
    Pipeline pipeline = osgCuda::readPipeline(job.file);
    for (const std::string& assignment : job.sets)
        setParameter(pipeline, assignment);
    for (const std::string& assignment : job.inputs)
        setInput(pipeline, assignment);

    osg::ref_ptr<osgCuda::PostProcessNode> node = new osgCuda::PostProcessNode;
    const std::string model = job.model.empty() ? pipeline.scene.model : job.model;
    if (model.empty() && pipeline.passes.empty() && pipeline.images.empty() && pipeline.buffers.empty() &&
        !pipeline.scene.clear)
        throw osgCuda::Error(osgCuda::Error::Kind::Input, "there is nothing to render: no model, image or pass",
                             {job.file, 0});
    if (!model.empty() && needsModel(pipeline)) {
        osgDB::ReaderWriter::ReadResult result = osgDB::Registry::instance()->readNode(model, nullptr);
        if (!result.validNode())
            throw osgCuda::Error(osgCuda::Error::Kind::Input,
                                 "cannot load the model '" + model + "': " + result.statusMessage(),
                                 job.model.empty() ? pipeline.scene.origin : osgCuda::Origin{"osgcuda", 0});
        node->addChild(result.getNode());
    }
    pipeline.scene.model = model;
    node->setPipeline(std::move(pipeline));
    for (osgCuda::KernelNode* each : nodesUnder(*node))
        each->setBackend(backend, job.device);
    return node;
}

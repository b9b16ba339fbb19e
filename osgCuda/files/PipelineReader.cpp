#include "files/PipelineReader.h"

#include "base/ReadFile.h"
#include "files/CameraReader.h"
#include "files/DataFiles.h"
#include "files/PassReader.h"
#include "model/Format.h"
#include "model/Provenance.h"
#include "program/Nesting.h"

#include <osg/ValueObject>
#include <osgDB/FileUtils>
#include <osgDB/Registry>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace osgCuda {
namespace detail {
namespace {

namespace fs = std::filesystem;

osg::Vec4d colourOf(const Field& field)
{
    const std::vector<double> v = field.numbers();
    if (v.empty() || v.size() > 4)
        refuse(field.origin(), "'{}' must be 1 to 4 numbers", field.key());
    if (v.size() == 1)
        return {v[0], v[0], v[0], v[0]};
    return {v[0], v[1], v.size() > 2 ? v[2] : 0, v.size() > 3 ? v[3] : 1};
}

Pipeline::Parameter readParameter(const Field& field)
{
    Pipeline::Parameter parameter;
    parameter.origin = field.origin();
    if (field.isTable())
        field.allowKeys({"value", "min", "max"});
    const std::optional<Field> value = field.isTable() ? field.find("value") : field;
    if (!value)
        refuse(field.origin(), "the parameter '{}' has no value", field.key());
    if (const auto min = field.find("min"))
        parameter.min = min->number();
    if (const auto max = field.find("max"))
        parameter.max = max->number();

    const std::vector<double> numbers =
        value->isBoolean() ? std::vector<double>{value->boolean() ? 1.0 : 0.0} : value->numbers();
    for (const double number : numbers)
        if (number < parameter.min || number > parameter.max)
            refuse(value->origin(), "'{}' is {}, outside its range of {} to {}", field.key(), number, parameter.min,
                   parameter.max);
    parameter.value = at(field, [&] { return Value(numbers); });
    return parameter;
}

CameraInfo readMatrices(const Field& table, const osg::Image* image)
{
    table.allowKeys({"view", "projection", "zero_to_one"});
    const auto matrix = [&](const char* key) {
        if (image == nullptr || !table.find(key) || table.find(key)->items().size() != 16)
            refuse(table.origin(), "'camera' goes with a file, and has a view and a projection of 16 numbers each");
        return osg::Matrixd(table.find(key)->numbers().data());
    };
    const osg::Matrixd view = matrix("view");
    return {image->s(),
            image->t(),
            view,
            matrix("projection"),
            table.find("zero_to_one") && table.find("zero_to_one")->boolean(),
            {}};
}

class Reader
{
public:
    explicit Reader(const Places& places) : _places(places) {}

    void readScene(const Field& table, Pipeline::Scene& scene) const
    {
        scene.origin = table.origin();
        if (const auto model = table.find("model")) {
            scene.origin = model->origin();
            scene.model = _places.pathOf(*model);
        }
        scene.viewpoint = readViewpoint(table, {"model", "format", "samples", "clear", "scope"}, _places);
        if (const auto scope = table.find("scope"))
            scene.scope = static_cast<Pipeline::Scene::Scope>(scope->choice({"children", "view"}));
        if (const auto format = table.find("format")) {
            scene.format = formatName(parseSceneFormat(format->string(), format->origin()));
            scene.fixedFormat = true;
        }
        if (const auto samples = table.find("samples"))
            scene.samples = std::max(static_cast<int>(samples->integer(0, 64)), 1);
        if (const auto clear = table.find("clear"))
            scene.clear = colourOf(*clear);
    }

    Pipeline::Image readImageSpec(const Field& table) const
    {
        table.allowKeys({"format", "size", "scale", "persistent", "initial", "file", "camera"});
        Pipeline::Image image;
        image.origin = table.origin();
        if (const auto format = table.find("format"))
            image.format = formatName(parseFormat(format->string(), format->origin()));
        if (const auto size = table.find("size")) {
            const std::vector<Field> sides = size->items();
            if (sides.size() != 2)
                refuse(size->origin(), "'size' must be [width, height]");
            for (std::size_t i = 0; i < 2; ++i)
                if (sides[i].isString())
                    image.sizeFrom.at(i) = sides[i].string();
                else
                    (i == 0 ? image.width : image.height) = static_cast<int>(sides[i].integer(1, maxImageSide));
        }
        if (const auto scale = table.find("scale"))
            image.scale = scale->number();
        if (const auto persistent = table.find("persistent"))
            image.persistent = persistent->boolean();
        if (const auto initial = table.find("initial"))
            image.initial = colourOf(*initial);
        if (const auto file = table.find("file"))
            image.data = at(*file, [&] {
                return frozen(_places.attached(*file) != nullptr ? imageFromNpy(*_places.attached(*file), {})
                                                                 : readImage(_places.pathOf(*file)));
            });
        if (const auto camera = table.find("camera"))
            image.camera = readMatrices(*camera, image.data);
        if (image.data && image.initial)
            refuse(table.origin(), "image '{}' can have a file or an initial value, not both", table.key());
        return image;
    }

    Pipeline::Buffer readBufferSpec(const Field& table) const
    {
        table.allowKeys({"type", "count", "stride", "persistent", "initial", "values", "file", "length"});
        Pipeline::Buffer buffer;
        buffer.origin = table.origin();
        if (const auto type = table.find("type"))
            buffer.type = type->string();
        if (const auto length = table.find("length"))
            buffer.length = length->string();
        if (const auto count = table.find("count"); count && count->isString())
            buffer.countFrom = count->string();
        else if (count)
            buffer.count = static_cast<std::size_t>(count->integer(1, largestCount));
        if (const auto stride = table.find("stride"))
            buffer.stride = static_cast<std::size_t>(stride->integer(1, largestCount));
        if (const auto persistent = table.find("persistent"))
            buffer.persistent = persistent->boolean();
        if (const auto initial = table.find("initial"))
            buffer.initial = initial->number();

        const auto values = table.find("values");
        const auto file = table.find("file");
        if ((values && file) || ((values || file) && buffer.initial))
            refuse(table.origin(), "buffer '{}' can have only one of values, file and initial", table.key());
        if (values && (buffer.type.empty() || buffer.type == "struct"))
            refuse(table.origin(), "buffer '{}' needs a number type for its values, such as \"float\"", table.key());
        if (values) {
            const std::vector<double> numbers = values->numbers();
            buffer.data = new osg::DoubleArray(numbers.begin(), numbers.end());
        }
        if (file)
            buffer.data = at(*file, [&] {
                return frozen(_places.attached(*file) != nullptr ? arrayFromNpy(*_places.attached(*file), {})
                                                                 : readArray(_places.pathOf(*file)));
            });
        return buffer;
    }

private:
    const Places& _places;
};

std::vector<Field> membersOf(const Field& root, const char* key)
{
    return root.find(key) ? root.find(key)->members() : std::vector<Field>();
}

/// To TOML, `lens.k1 = 0.1` is a table. Where pipelines are nested, one without a value is taken for such a name.
void addParameter(Pipeline& pipeline, const std::string& name, const Field& field, const Field& root)
{
    const std::vector<Field> passes = root.find("pass") ? root.find("pass")->items() : std::vector<Field>();
    if (field.isTable() && !field.members().empty() && !field.find("value") && !field.find("min") &&
        !field.find("max") &&
        std::any_of(passes.begin(), passes.end(), [](const Field& pass) { return pass.find("pipeline").has_value(); }))
        for (const Field& member : field.members())
            addParameter(pipeline, name + "." + member.key(), member, root);
    else
        pipeline.parameters[name] = readParameter(field);
}

/// Reads one pipeline, and those within it.
class Parser
{
public:
    Parser(const PipelineText& text, const osgDB::Options* options) : _text(text), _options(options) {}

    Pipeline parse(const std::string& toml, const std::string& path, Pipeline& remains)
    {
        const toml::table document = parseToml(toml, path);
        const Field root(document, "", path);
        const Places places{_text, fs::path(path).parent_path(), _options};
        const Reader reader(places);
        _open.push_back(path);

        // A newer file's unknown keys are no mistakes, so this comes first.
        if (const auto version = root.find("version"); version && version->integer(1, largestCount) > formatVersion)
            refuse(version->origin(), "the file has version {}, and this osgCuda reads up to {}; it needs a newer one",
                   version->number(), formatVersion);
        if (const auto table = root.find("scene"))
            reader.readScene(*table, remains.scene);
        root.allowKeys({"version", "display", "scene", "parameters", "images", "buffers", "cameras", "pass"});

        Pipeline pipeline;
        pipeline.scene = remains.scene;
        pipeline.origin = {path, 0};
        if (const auto display = root.find("display")) {
            pipeline.display = display->string();
            pipeline.origin = display->origin();
        }
        for (const Field& field : membersOf(root, "parameters"))
            addParameter(pipeline, field.key(), field, root);
        for (const Field& field : membersOf(root, "images"))
            pipeline.images[field.key()] = reader.readImageSpec(field);
        for (const Field& field : membersOf(root, "buffers"))
            pipeline.buffers[field.key()] = reader.readBufferSpec(field);
        for (const Field& field : membersOf(root, "cameras"))
            pipeline.cameras[field.key()] = readCamera(field, places);
        if (const auto passes = root.find("pass"))
            for (const Field& field : passes->items())
                pipeline.passes.push_back(
                    readPass(field, places, [&](const Field& file) { return parseNested(file, places); }));
        _open.pop_back();
        return pipeline;
    }

private:
    Pipeline parseNested(const Field& file, const Places& places)
    {
        const std::string* attached = places.attached(file);
        const std::string path = attached != nullptr ? (places.folder / file.string()).string() : places.pathOf(file);
        std::error_code ignored;
        const auto same = std::find_if(_open.begin(), _open.end(), [&](const std::string& open) {
            return open == path || fs::equivalent(open, path, ignored);
        });
        if (same != _open.end())
            refuse(file.origin(), "the pipelines include each other in a cycle: {}, {}",
                   fmt::join(same, _open.end(), ", "), path);
        if (_open.size() > maxPipelineDepth)
            refuse(file.origin(), "pipelines nest at most {} deep", maxPipelineDepth);
        if (attached == nullptr && !fs::exists(path, ignored))
            refuse(file.origin(), "cannot find the pipeline '{}'", file.string());
        Pipeline inner;
        if (const auto error = errorOf([&] {
                inner = parse(attached != nullptr ? *attached : readFile(path, {}, maxTextBytes), path, inner);
            }))
            throw includedFrom(*error, file.origin());
        if ((_passes += inner.passes.size()) > maxPasses)
            refuse(file.origin(), "a pipeline has at most {} passes, with those of the pipelines within it", maxPasses);
        return inner;
    }

    const PipelineText& _text;
    const osgDB::Options* _options;
    std::vector<std::string> _open; ///< From the outermost on.
    std::size_t _passes = 0;        ///< Of nested pipelines.
};

constexpr const char* modelKey = "osgCuda.model";

} // namespace

osg::ref_ptr<osg::Node> readModel(const std::string& model, const Origin& origin, const osgDB::Options* options)
{
    osgDB::ReaderWriter::ReadResult result = osgDB::Registry::instance()->readNode(model, options);
    if (!result.validNode())
        refuse(origin, "cannot load the model '{}': {}", model, result.statusMessage());
    result.getNode()->setUserValue(modelKey, model);
    return result.getNode();
}

bool isModel(const osg::Node& node, const std::string& model)
{
    std::string marked;
    return node.getUserValue(modelKey, marked) && marked == model;
}

std::vector<std::string> placesNamedIn(const std::string& file)
{
    std::vector<std::string> places;
    std::vector<std::string> pipelines{file};
    for (std::size_t i = 0; i < std::min(pipelines.size(), maxPasses); ++i)
        errorOf([&, path = pipelines[i]] { // Reading the pipeline reports the same.
            const toml::table document = parseToml(readFile(path, {}, maxTextBytes), path);
            const Field root(document, "", path);
            const auto add = [&](const Field& table, const char* key) {
                if (const auto name = table.find(key))
                    places.push_back((fs::path(path).parent_path() / fileNameOf(*name)).lexically_normal());
                return table.find(key).has_value();
            };
            for (const char* key : {"model", "path"})
                if (const auto scene = root.find("scene"))
                    add(*scene, key);
            for (const auto& [kind, key] : {std::pair("images", "file"), {"buffers", "file"}, {"cameras", "path"}})
                for (const Field& member : membersOf(root, kind))
                    add(member, key);
            for (const Field& pass : root.find("pass") ? root.find("pass")->items() : std::vector<Field>())
                if (add(pass, "pipeline") && std::count(pipelines.begin(), pipelines.end(), places.back()) == 0)
                    pipelines.push_back(places.back());
        });
    return places;
}

Pipeline readPipelineFile(const std::string& file, const osgDB::Options* options, Pipeline& remains)
{
    const std::string path = osgDB::findDataFile(file, options);
    remains.origin = {path.empty() ? file : path, 0};
    if (path.empty())
        refuse({file, 0}, "no such file");
    return parsePipeline({readFile(path, {}, maxTextBytes), {}}, path, options, remains);
}

Pipeline parsePipeline(const PipelineText& text, const std::string& path, const osgDB::Options* options,
                       Pipeline& remains)
{
    return Parser(text, options).parse(text.toml, path, remains);
}

} // namespace detail

Pipeline readPipeline(const std::string& file, const osgDB::Options* options)
{
    Pipeline remains;
    return detail::readPipelineFile(file, options, remains);
}

} // namespace osgCuda

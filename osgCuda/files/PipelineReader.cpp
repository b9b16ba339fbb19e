#include "files/PipelineReader.h"

#include "base/ReadFile.h"
#include "files/DataFiles.h"
#include "files/Toml.h"
#include "model/Format.h"
#include "model/Provenance.h"
#include "program/FilterSettings.h"
#include "program/KernelSource.h"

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

constexpr long long largestCount = 1LL << 40U;

/// Calls `read`, and puts the place of the field that named a file before any error in that file.
template <class Read> auto at(const Field& field, const Read& read)
{
    try {
        return read();
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), field.origin());
    }
}

osg::Vec4d colourOf(const Field& field)
{
    const std::vector<double> v = field.numbers();
    if (v.empty() || v.size() > 4)
        refuse(field.origin(), "'{}' must be 1 to 4 numbers", field.key());
    if (v.size() == 1)
        return {v[0], v[0], v[0], v[0]};
    return {v[0], v[1], v.size() > 2 ? v[2] : 0, v.size() > 3 ? v[3] : 1};
}

std::vector<std::string> wordsOf(const Field& field)
{
    std::vector<std::string> words;
    for (const Field& item : field.items())
        words.push_back(item.word());
    return words;
}

/// A list is a struct.
std::string entryOf(const Field& field)
{
    if (!field.isArray())
        return field.word();
    std::vector<std::string> members;
    for (const Field& item : field.items())
        members.push_back(entryOf(item));
    return "{" + listed(members) + "}";
}

std::string fileNameOf(const Field& field)
{
    std::string name = field.string();
    std::replace(name.begin(), name.end(), '\\', '/');
    if (name.empty())
        refuse(field.origin(), "'{}' is empty", field.key());
    return name;
}

Sampling readSampling(const Field& table)
{
    table.allowKeys({"read", "filter", "wrap", "coordinates", "image"});
    const auto choice = [&](const char* key, std::initializer_list<const char*> choices) {
        const std::optional<Field> field = table.find(key);
        return field ? field->choice(choices) : 0;
    };
    return {choice("read", {"element", "normalized"}) == 1, choice("filter", {"point", "linear"}) == 1,
            static_cast<Sampling::Wrap>(choice("wrap", wrapNames)), choice("coordinates", {"pixel", "normalized"}) == 1,
            table.find("image") ? table.find("image")->string() : ""};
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

class Reader
{
public:
    Reader(const PipelineText& text, const std::string& file, const osgDB::Options* options)
        : _text(text), _folder(fs::path(file).parent_path()), _options(options)
    {
    }

    void readScene(const Field& table, Pipeline::Scene& scene) const
    {
        scene.origin = table.origin();
        if (const auto model = table.find("model")) {
            scene.origin = model->origin();
            scene.model = pathOf(*model);
        }
        table.allowKeys({"model", "format", "samples", "clear", "scope"});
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
        table.allowKeys({"format", "size", "scale", "persistent", "initial", "file"});
        Pipeline::Image image;
        image.origin = table.origin();
        if (const auto format = table.find("format"))
            image.format = formatName(parseFormat(format->string(), format->origin()));
        if (const auto size = table.find("size")) {
            const std::vector<Field> sides = size->items();
            if (sides.size() != 2)
                refuse(size->origin(), "'size' must be [width, height]");
            image.width = static_cast<int>(sides[0].integer(1, maxImageSide));
            image.height = static_cast<int>(sides[1].integer(1, maxImageSide));
        }
        if (const auto scale = table.find("scale"))
            image.scale = scale->number();
        if (const auto persistent = table.find("persistent"))
            image.persistent = persistent->boolean();
        if (const auto initial = table.find("initial"))
            image.initial = colourOf(*initial);
        if (const auto file = table.find("file"))
            image.data = at(*file, [&] {
                return frozen(attached(*file) != nullptr ? imageFromNpy(*attached(*file), {})
                                                         : readImage(pathOf(*file)));
            });
        if (image.data && image.initial)
            refuse(table.origin(), "image '{}' can have a file or an initial value, not both", table.key());
        return image;
    }

    Pipeline::Buffer readBufferSpec(const Field& table) const
    {
        table.allowKeys({"type", "count", "stride", "persistent", "initial", "values", "file"});
        Pipeline::Buffer buffer;
        buffer.origin = table.origin();
        if (const auto type = table.find("type"))
            buffer.type = type->string();
        if (const auto count = table.find("count"))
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
                return frozen(attached(*file) != nullptr ? arrayFromNpy(*attached(*file), {})
                                                         : readArray(pathOf(*file)));
            });
        return buffer;
    }

    Pass readPass(const Field& table) const
    {
        using Kind = Pass::Spec::Kind;
        const auto has = [&](const char* key) { return table.find(key).has_value(); };
        const std::array ways{"source", "code", "pixel", "filter"};
        std::vector<std::string> keys(ways.begin(), ways.end());
        keys.emplace_back("output");
        if (has("filter") || has("input")) {
            keys.emplace_back("input");
            keys.insert(keys.end(), settingKeys().begin(), settingKeys().end());
        }
        if (!has("filter"))
            keys.insert(keys.end(), {"kernel", "args", "over", "block", "grid", "shared_bytes", "textures", "constants",
                                     "defines", "include_dirs"});
        table.allowKeys(keys);
        if (std::count_if(ways.begin(), ways.end(), has) != 1)
            refuse(table.origin(), "a pass has exactly one of source, code, pixel and filter");

        Pass::Spec pass;
        pass.kind = has("filter") ? Kind::Filter : has("pixel") ? Kind::Pixel : Kind::Kernel;
        if (has("kernel") != (pass.kind == Kind::Kernel))
            refuse(table.origin(), "{}",
                   has("kernel") ? "a pixel pass names no kernel"
                                 : "the pass lacks 'kernel', the name of its __global__ function");
        pass.origin = table.origin();
        for (const Field& field : table.members()) {
            pass.lines[field.key()] = field.origin().line;
            readPassKey(field, pass);
        }
        return Pass(std::move(pass));
    }

private:
    void readPassKey(const Field& field, Pass::Spec& pass) const
    {
        const std::string& key = field.key();
        if (key == "source" && attached(field) != nullptr) {
            pass.code = *attached(field);
            pass.lines["code"] = 1;
        } else if (key == "source") {
            pass.source = pathOf(field);
        }
        if (key == "code" || key == "pixel") {
            pass.code = field.string();
            pass.lines["code"] = field.textOrigin().line;
        }
        if (key == "kernel" || key == "over")
            (key == "kernel" ? pass.kernel : pass.over) = field.string();
        if (key == "filter" || key == "input")
            (key == "filter" ? pass.filter : pass.input) = field.string();
        if (std::count(settingKeys().begin(), settingKeys().end(), key) > 0) {
            if (field.isString())
                pass.settings[key] = field.string();
            else
                pass.settings[key] = at(field, [numbers = field.numbers()] { return Value(numbers); });
        }
        if (key == "output" || key == "grid")
            (key == "output" ? pass.outputs : pass.grid) = wordsOf(field);
        if (key == "shared_bytes")
            pass.sharedBytes = static_cast<std::size_t>(field.integer(0, largestCount));
        for (const Field& item : field.items()) {
            if (key == "args") {
                pass.lines[fmt::format("args.{}", pass.args.size())] = item.origin().line;
                pass.args.push_back(entryOf(item));
            }
            if (key == "block")
                pass.block.push_back(static_cast<unsigned>(item.integer(1, 1024)));
            if (key == "include_dirs")
                pass.includeDirs.push_back(pathOf(item));
        }
        if (key == "textures")
            for (const Field& member : field.members())
                pass.textures[member.key()] = readSampling(member);
        if (key == "constants" || key == "defines")
            for (const Field& member : field.members())
                (key == "constants" ? pass.constants : pass.defines)[member.key()] =
                    key == "constants" ? entryOf(member) : member.word();
    }

    /// Beside the pipeline, or where osgDB finds it. Otherwise the name as it is, for whoever opens it to report.
    std::string pathOf(const Field& field) const
    {
        const std::string name = fileNameOf(field);
        // A model's name may end in options for a pseudo-loader, as in "cow.osgt.2.scale".
        std::error_code ignored;
        for (fs::path stem = _folder / name;; stem.replace_extension()) {
            if (fs::exists(stem, ignored) && (stem == _folder / name || stem.has_extension()))
                return _folder / name;
            if (!stem.has_extension())
                break;
        }
        const std::string found = osgDB::findDataFile(name, _options);
        return found.empty() ? name : found;
    }

    const std::string* attached(const Field& field) const
    {
        const auto found = _text.attachments.find(field.string());
        return found != _text.attachments.end() ? &found->second : nullptr;
    }

    const PipelineText& _text;
    fs::path _folder;
    const osgDB::Options* _options;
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

std::vector<std::string> placesNamedIn(const std::string& path)
{
    const toml::table document = parseToml(readFile(path, {}, maxTextBytes), path);
    const Field root(document, "", path);
    std::vector<std::string> places;
    const auto add = [&](const Field& table, const char* key) {
        if (const auto name = table.find(key))
            places.push_back(fs::path(path).parent_path() / fileNameOf(*name));
    };
    if (const auto scene = root.find("scene"))
        add(*scene, "model");
    for (const char* kind : {"images", "buffers"})
        if (const auto table = root.find(kind))
            for (const Field& member : table->members())
                add(member, "file");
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
    const toml::table document = parseToml(text.toml, path);
    const Field root(document, "", path);
    const Reader reader(text, path, options);

    // A newer file's unknown keys are no mistakes, so this comes first.
    if (const auto version = root.find("version"); version && version->integer(1, largestCount) > formatVersion)
        refuse(version->origin(), "the file has version {}, and this osgCuda reads up to {}; it needs a newer one",
               version->number(), formatVersion);
    if (const auto table = root.find("scene"))
        reader.readScene(*table, remains.scene);
    root.allowKeys({"version", "display", "scene", "parameters", "images", "buffers", "pass"});

    Pipeline pipeline;
    pipeline.scene = remains.scene;
    pipeline.origin = {path, 0};
    if (const auto display = root.find("display")) {
        pipeline.display = display->string();
        pipeline.origin = display->origin();
    }
    const auto members = [&](const char* key) {
        return root.find(key) ? root.find(key)->members() : std::vector<Field>();
    };
    for (const Field& field : members("parameters"))
        pipeline.parameters[field.key()] = readParameter(field);
    for (const Field& field : members("images"))
        pipeline.images[field.key()] = reader.readImageSpec(field);
    for (const Field& field : members("buffers"))
        pipeline.buffers[field.key()] = reader.readBufferSpec(field);
    if (const auto passes = root.find("pass"))
        for (const Field& field : passes->items())
            pipeline.passes.push_back(reader.readPass(field));
    return pipeline;
}

} // namespace detail

Pipeline readPipeline(const std::string& file, const osgDB::Options* options)
{
    Pipeline remains;
    return detail::readPipelineFile(file, options, remains);
}

} // namespace osgCuda

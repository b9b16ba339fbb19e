#include "files/PassReader.h"

#include "program/FilterSettings.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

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

void readPassKey(const Field& field, Pass::Spec& pass, const Places& places)
{
    const std::string& key = field.key();
    if (key == "source" && places.attached(field) != nullptr) {
        pass.code = *places.attached(field);
        pass.lines["code"] = 1;
    } else if (key == "source") {
        pass.source = places.pathOf(field);
    }
    if (key == "code" || key == "pixel") {
        pass.code = field.string();
        pass.lines["code"] = field.textOrigin().line;
    }
    if (key == "kernel" || key == "over")
        (key == "kernel" ? pass.kernel : pass.over) = field.string();
    if (key == "filter" || key == "input")
        (key == "filter" ? pass.filter : pass.input) = field.string();
    if (std::count(settingKeys().begin(), settingKeys().end(), key) > 0)
        pass.settings[key] = settingOf(field);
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
            pass.includeDirs.push_back(places.pathOf(item));
    }
    if (key == "textures")
        for (const Field& member : field.members())
            pass.textures[member.key()] = readSampling(member);
    if (key == "constants" || key == "defines")
        for (const Field& member : field.members())
            (key == "constants" ? pass.constants : pass.defines)[member.key()] =
                key == "constants" ? entryOf(member) : member.word();
}

void readControlKey(const Field& field, Pass::Spec& pass)
{
    const std::string& key = field.key();
    if (key == "repeat" || key == "when")
        (key == "repeat" ? pass.repeat : pass.when) = settingOf(field);
    if (key == "once")
        pass.once = field.boolean();
    if (key == "name")
        pass.name = field.string();
    if (key == "bind")
        for (const Field& member : field.members())
            pass.bindings[member.key()] = settingOf(member);
    if (key != "swap")
        return;
    const std::vector<Field> items = field.items();
    for (const Field& pair : !items.empty() && items[0].isArray() ? items : std::vector{field}) {
        if (pair.items().size() != 2)
            refuse(pair.origin(), R"('swap' takes two names, as in ["a", "b"], or a list of such pairs)");
        pass.swaps.emplace_back(pair.items()[0].string(), pair.items()[1].string());
    }
}

/// "wide-lens.osgcuda" is "wide_lens".
std::string nameFromFile(const std::string& file)
{
    std::string name = std::filesystem::path(file).stem();
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == '-' || c == ' ' || c == '.'; }, '_');
    return name;
}

} // namespace

Pass readPass(const Field& table, const Places& places, const NestedReader& readNested)
{
    using Kind = Pass::Spec::Kind;
    const auto has = [&](const char* key) { return table.find(key).has_value(); };
    const std::array ways{"source", "code", "pixel", "filter", "pipeline"};
    std::vector<std::string> keys(ways.begin(), ways.end());
    keys.insert(keys.end(), {"repeat", "swap", "when", "once"});
    if (has("pipeline") || has("bind"))
        keys.insert(keys.end(), {"name", "bind"});
    if (!has("pipeline"))
        keys.emplace_back("output");
    if (!has("pipeline") && (has("filter") || has("input"))) {
        keys.emplace_back("input");
        keys.insert(keys.end(), settingKeys().begin(), settingKeys().end());
    }
    if (!has("filter") && !has("pipeline"))
        keys.insert(keys.end(), {"kernel", "args", "over", "block", "grid", "shared_bytes", "textures", "constants",
                                 "defines", "include_dirs"});
    table.allowKeys(keys);
    if (std::count_if(ways.begin(), ways.end(), has) != 1)
        refuse(table.origin(), "a pass has exactly one of source, code, pixel, filter and pipeline");

    Pass::Spec pass;
    pass.kind = has("pipeline") ? Kind::Nested
                : has("filter") ? Kind::Filter
                : has("pixel")  ? Kind::Pixel
                                : Kind::Kernel;
    if (has("kernel") != (pass.kind == Kind::Kernel))
        refuse(table.origin(), "{}",
               has("kernel") ? "a pixel pass names no kernel"
                             : "the pass lacks 'kernel', the name of its __global__ function");
    pass.origin = table.origin();
    for (const Field& field : table.members()) {
        pass.lines[field.key()] = field.origin().line;
        readPassKey(field, pass, places);
        readControlKey(field, pass);
    }
    if (const auto file = table.find("pipeline")) {
        pass.pipeline = std::make_shared<Pipeline>(readNested(*file));
        pass.source = places.attached(*file) != nullptr ? "" : places.pathOf(*file);
        pass.name = has("name") ? pass.name : nameFromFile(fileNameOf(*file));
    }
    return Pass(std::move(pass));
}

} // namespace osgCuda::detail

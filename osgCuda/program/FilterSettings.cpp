#include "program/FilterSettings.h"

#include "base/Errors.h"
#include "base/Suggestions.h"
#include "program/ListFilters.h"

#include <algorithm>
#include <cmath>

namespace osgCuda::detail {
namespace {

constexpr std::size_t maxBins = std::size_t{1} << 24U;

struct Filter
{
    std::vector<std::string> required;
    std::vector<std::string> optional;
    int maxRadius = 0; ///< Lower where the work grows with its square.
    const char* bufferType = nullptr;
    std::size_t defaultCount = 0;
};

const std::map<std::string, Filter>& filters()
{
    static const std::map<std::string, Filter> table{
        {"gaussian", {{"sigma"}, {"radius"}, 1024}},
        {"box", {{}, {"radius"}, 1024}},
        {"erode", {{}, {"radius"}, 1024}},
        {"dilate", {{}, {"radius"}, 1024}},
        {"median", {{}, {"radius"}, 32}},
        {"bilateral", {{"sigma", "range_sigma"}, {"radius"}, 64}},
        {"sobel", {}},
        {"resize", {}},
        {"fft", {{}, {"inverse", "dimensions", "channel"}}},
        {"histogram", {{}, {"channel", "range"}, 0, "uint", 256}},
        {"statistics", {{}, {"channel"}, 0, "double", 4}},
        {"points", {{}, {"camera"}}},
        {"compact", {{}, {"keep"}}},
        {"scan", {{}, {"inclusive"}}},
        {"sort", {{}, {"keys", "descending"}}},
    };
    return table;
}

const Filter& filterOf(const Pass::Spec& pass)
{
    const auto found = filters().find(pass.filter);
    if (found == filters().end())
        refuse(originOf(pass, "filter"), "unknown filter '{}'{}", pass.filter, suggest(pass.filter, keysOf(filters())));
    return found->second;
}

/// `source` is empty, or names the parameter that has the value.
void checkSetting(const Call& call, const std::string& key, const Value& value, const std::string& source)
{
    const auto need = [&](bool met, const std::string& what) {
        if (!met)
            refuse(originOf(call.pass, key), "{}: {} must be {}{}", call.label, key, what,
                   source.empty() ? "" : fmt::format(", which '{}' is not", source));
    };
    const auto isFloat = [](double v) { return std::isfinite(static_cast<float>(v)); };
    if (key == "range")
        return need(value.size() == 2 && isFloat(value[0]) && isFloat(value[1]) && isFloat(value[1] - value[0]) &&
                        static_cast<float>(value[0]) < static_cast<float>(value[1]),
                    "two finite numbers, the lower first");

    const double number = value.size() == 1 ? value[0] : NAN;
    if (isSwitch(key))
        return need(number == 0 || number == 1, "true or false");
    if (key == "dimensions")
        return need(source.empty() && (number == 1 || number == 2), "the number 1 or 2");
    const int maxRadius = filterOf(call.pass).maxRadius;
    if (const int most = key == "radius" ? maxRadius : 3; key == "radius" || key == "channel")
        return need(number >= 0 && number <= most && number == std::floor(number),
                    fmt::format("a whole number from 0 to {}", most));
    need(number >= 0 && isFloat(number), "a finite number of at least 0");
    if (key == "sigma" && call.pass.settings.count("radius") == 0)
        need(3 * static_cast<float>(number) <= static_cast<float>(maxRadius),
             fmt::format("at most a third of the largest radius, {}", maxRadius));
}

void checkKeys(const Call& call, const Filter& filter)
{
    const Pass::Spec& pass = call.pass;
    std::vector<std::string> keys = filter.required;
    keys.insert(keys.end(), filter.optional.begin(), filter.optional.end());
    for (const auto& setting : pass.settings)
        if (std::count(keys.begin(), keys.end(), setting.first) == 0)
            refuse(originOf(pass, setting.first), "{} has no setting '{}'{}", call.label, setting.first,
                   suggest(setting.first, keys));
    for (const std::string& key : filter.required)
        if (pass.settings.count(key) == 0)
            refuse(pass.origin, "{} lacks '{}'", call.label, key);
    if (pass.input.empty() || pass.outputs.size() != 1)
        refuse(pass.origin, "{} needs one input and one output", call.label);
    if (!pass.args.empty() || !pass.over.empty() || !pass.block.empty() || !pass.grid.empty() || pass.sharedBytes > 0 ||
        !pass.textures.empty() || !pass.constants.empty() || !pass.defines.empty() || !pass.includeDirs.empty())
        refuse(pass.origin, "{} is built in, and takes only its input, output and settings", call.label);
}

void checkKinds(const Call& call, const Filter& filter, const Operand& input, const Operand& output,
                const Program& program)
{
    const bool transformsBuffer = call.pass.filter == "fft" && program.bufferOf(input) != nullptr;
    if ((program.imageOf(input) == nullptr && !transformsBuffer) || !input.prefix.empty())
        refuse(input.origin, "{} reads an image, which '{}' is not", call.label, call.pass.input);
    const bool writesBuffer = filter.bufferType != nullptr || transformsBuffer;
    if (writesBuffer ? program.bufferOf(output) == nullptr : program.imageOf(output) == nullptr)
        refuse(output.origin, "{} writes {}, which '{}' is not", call.label, writesBuffer ? "a buffer" : "an image",
               output.name);
    for (const Operand* each : {&input, &output})
        if (const BufferDescription* buffer = program.bufferOf(*each);
            transformsBuffer && (buffer->type.scalar != Scalar::Float || buffer->type.lanes > 2))
            refuse(each->origin, "{} takes buffers of float or float2, but '{}' holds {}", call.label, each->name,
                   typeName(buffer->type));
}

} // namespace

std::optional<Pipeline::Buffer> defaultBufferOf(const Pass::Spec& pass, const Program& program, const Scope& scope)
{
    if (pass.kind != Pass::Spec::Kind::Filter)
        return std::nullopt;
    if (isListFilter(pass))
        return defaultListOf(pass, program, scope);
    Pipeline::Buffer buffer;
    buffer.origin = originOf(pass, "output");
    if (const auto input = program.find(pass.input, scope);
        pass.filter == "fft" && input && program.bufferOf(*input) != nullptr) {
        buffer.type = "float2";
        buffer.countFrom = pass.input + ".count";
    } else if (filterOf(pass).bufferType != nullptr) {
        buffer.type = filterOf(pass).bufferType;
        buffer.count = filterOf(pass).defaultCount;
    }
    return buffer.type.empty() ? std::nullopt : std::optional(buffer);
}

void checkFilterBuffer(const Call& call, const Program& program)
{
    const Filter& filter = filterOf(call.pass);
    if (filter.bufferType == nullptr)
        return;
    const Operand& output = call.outputs[0];
    const BufferDescription& buffer = *program.bufferOf(output);
    const bool bins = call.pass.filter == "histogram";
    if (buffer.type.scalar != parseNumberType(filter.bufferType)->scalar || buffer.type.lanes != 1 ||
        (bins ? buffer.count == 0 || buffer.count > maxBins : buffer.count != filter.defaultCount))
        refuse(output.origin, "{} writes {} of {}, but '{}' has {} of {}", call.label,
               bins ? fmt::format("1 to {}", maxBins) : fmt::format("{}", filter.defaultCount), filter.bufferType,
               output.name, buffer.count, typeName(buffer.type));
}

void resolveFilter(Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    const Filter& filter = filterOf(pass);
    checkKeys(call, filter);
    const Operand input = program.resolve(pass.input, originOf(pass, "input"), call.scope);

    const Operand output = program.resolve(pass.outputs[0], originOf(pass, "output"), call.scope);
    if (isListFilter(pass)) {
        resolveListFilter(call, input, output, program);
    } else {
        program.requireFlat(input, call.label);
        program.requireFlat(output, call.label);
        checkKinds(call, filter, input, output, program);
        call.addArgument(input);
        call.addArgument(output);
        call.addOutput(output, input.name == output.name ? Access::Write : Access::Replace);
    }

    for (const auto& [key, setting] : pass.settings) {
        if (call.settings.count(key) > 0) // It names a resource.
            continue;
        const auto* name = std::get_if<std::string>(&setting);
        if (name == nullptr)
            checkSetting(call, key, std::get<Value>(setting), {});
        else if (const Operand operand = program.resolve(*name, originOf(pass, key), call.scope);
                 !operand.is<Operand::Parameter>() || !operand.prefix.empty())
            refuse(operand.origin, "{}: {} takes a number or a parameter, which '{}' is not", call.label, key, *name);
        else
            call.settings.emplace(key, operand);
    }
}

void checkSettings(const Program& program, const std::vector<Value>& parameters)
{
    for (const Call& call : program.calls)
        for (const auto& [key, operand] : call.settings)
            if (operand.is<Operand::Parameter>())
                checkSetting(call, key, parameters[operand.as<Operand::Parameter>()->index], operand.name);
}

const std::vector<std::string>& settingKeys()
{
    static const std::vector<std::string> keys = [] {
        std::set<std::string> all;
        for (const auto& filter : filters())
            for (const std::vector<std::string>* some : {&filter.second.required, &filter.second.optional})
                all.insert(some->begin(), some->end());
        return std::vector(all.begin(), all.end());
    }();
    return keys;
}

} // namespace osgCuda::detail

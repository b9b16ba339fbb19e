#include "program/PixelPass.h"

#include "base/Errors.h"
#include "program/KernelFiles.h"

#include <algorithm>
#include <regex>

namespace osgCuda::detail {
namespace {

using Kind = Operand::Kind;

/// The user's code, and the pipeline's entries that it mentions.
struct Scan
{
    std::string code; ///< With "scene.width" turned into one identifier.
    std::vector<Operand> entries;
    bool returns = false;
};

std::string identifierFor(const Operand& entry)
{
    const std::size_t dot = entry.name.find('.');
    return dot == std::string::npos ? entry.name : entry.name.substr(0, dot) + "__" + entry.name.substr(dot + 1);
}

/// The end of the comment or string at `at`, or `at` if none starts there.
std::size_t skipInert(const std::string& code, std::size_t at)
{
    const auto through = [&](const std::string& closer, std::size_t from) {
        const std::size_t found = code.find(closer, from);
        return found == std::string::npos ? code.size() : found + closer.size();
    };
    if (code.compare(at, 2, "//") == 0)
        return through("\n", at);
    if (code.compare(at, 2, "/*") == 0)
        return through("*/", at + 2);
    return code[at] == '"' ? through("\"", at + 1) : at;
}

Scan scan(const std::string& code, const Program& program, const Origin& origin)
{
    // A member or qualified name (passed over), a number (likewise), or a name with an optional property.
    static const std::regex token(R"((?:\.|->|::)\s*\w{1,256}|\d\w{0,256}|([A-Za-z_]\w{0,256}))"
                                  R"((\.(?:width|height|pitch|count|number|time|dt|(?:inverse_)?projection|view)\b)?)");
    Scan result;
    for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
        std::smatch match;
        end = skipInert(code, at);
        if (end == at && std::regex_search(code.begin() + static_cast<std::ptrdiff_t>(at), code.end(), match, token,
                                           std::regex_constants::match_continuous))
            end += static_cast<std::size_t>(match.length());
        end = std::max(end, at + 1);

        const std::string name = match.empty() ? "" : match.str(1);
        result.returns = result.returns || name == "return";
        if (!program.find(name) && !(name == "frame" && match[2].matched)) {
            result.code.append(code, at, end - at);
            continue;
        }
        const Operand entry = program.resolve(match.str(), origin);
        result.code += identifierFor(entry);
        if (std::none_of(result.entries.begin(), result.entries.end(),
                         [&](const Operand& e) { return e.sameTarget(entry); }))
            result.entries.push_back(entry);
    }
    return result;
}

} // namespace

std::string valueType(const Operand& entry, const Program& program)
{
    switch (entry.kind) {
    case Kind::Image: return "float4";
    case Kind::Buffer: {
        const Type& type = program.buffers[entry.index].type;
        if (type.scalar == Scalar::None)
            refuse(entry.origin, "a pixel pass cannot index '{}', a buffer of structs; use a kernel", entry.name);
        return "const " + typeName(type) + "*";
    }
    case Kind::Parameter: {
        const auto size = static_cast<unsigned>(program.parameters[entry.index].size);
        if (size == 0)
            refuse(entry.origin, "a pixel pass cannot use the pointer '{}'; use a kernel", entry.name);
        return size == 16 ? "osgCuda::Matrix" : typeName(numberType(Scalar::Float, size));
    }
    case Kind::FrameTime:
    case Kind::FrameDt: return "float";
    default: return entry.isMatrix() ? "osgCuda::Matrix" : "int";
    }
}

void resolvePixelPass(Program::Call& call, const Program& program)
{
    const Pass::Spec& pass = call.pass;
    if (pass.outputs.size() != 1 || program.find(pass.outputs[0])->kind != Kind::Image)
        refuse(originOf(pass, "output"), "a pixel pass writes one image; name it as the output");
    if (!pass.args.empty() || !pass.over.empty() || !pass.grid.empty() || !pass.constants.empty() ||
        !pass.textures.empty() || pass.sharedBytes > 0 || (pass.block.size() > 2 && pass.block[2] != 1))
        refuse(pass.origin, "a pixel pass takes no args, over, grid, constants, textures, shared_bytes or deep block; "
                            "it uses the names in its code");
    if (std::any_of(pass.block.begin(), pass.block.end(), [](unsigned side) { return side < 1 || side > 1024; }))
        refuse(originOf(pass, "block"), "{}: each side of a block is 1 to 1024", call.label);

    KernelFiles none;
    loadSource(pass, none); // For its checks of the options.

    const Operand output = program.resolve(pass.outputs[0], originOf(pass, "output"));
    call.args = call.outputs = call.replaced = {output};
    for (const Operand& entry : scan(pass.code, program, originOf(pass, "code")).entries) {
        valueType(entry, program);
        if (entry.sameTarget(output))
            call.replaced.clear();
        else
            call.args.push_back(entry);
    }
}

std::string pixelFunction(const Program::Call& call, const std::string& name, const Program& program)
{
    std::string includes;
    std::string parameters = "const int2 pixel";
    for (const Operand& entry : call.args) {
        const std::string type = valueType(entry, program);
        if (!call.replaces(entry))
            parameters += fmt::format(", {} const {}", type, identifierFor(entry));
        if (type == "const __half*")
            includes += "\n#include <cuda_fp16.h>\n";
    }

    // Macros last for this function alone, and so reach neither our headers nor the next pass.
    std::string after;
    for (const auto& [macro, value] : call.pass.defines) {
        includes += fmt::format("\n#define {} {}\n", macro, value);
        after += fmt::format("\n#undef {}{}", macro, lineDirective(call.pass.origin));
    }

    // The inner braces let the user's variables shadow the pipeline's names. What follows the user's code is
    // reported at its last line, which is where a missing parenthesis belongs.
    const Origin origin = originOf(call.pass, "code");
    Scan scanned = scan(call.pass.code, program, origin);
    scanned.code.erase(scanned.code.find_last_not_of(" \t\r\n") + 1);
    const Origin last{origin.file,
                      origin.line + static_cast<int>(std::count(scanned.code.begin(), scanned.code.end(), '\n'))};
    return fmt::format("{}{}static __device__ osgCuda::detail::Colour {}({}) {{ {{{}{}{}{}; }} }}{}{}", includes,
                       lineDirective(origin), name, parameters, scanned.returns ? "" : " return", lineDirective(origin),
                       scanned.code, lineDirective(last), lineDirective(last), after);
}

} // namespace osgCuda::detail

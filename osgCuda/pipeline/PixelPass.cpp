#include "pipeline/PixelPass.h"

#include "pipeline/Errors.h"

#include <algorithm>
#include <regex>

namespace osgCuda::detail {
namespace {

using Kind = Entry::Kind;

/// The user's code, and the pipeline's entries that it mentions.
struct Scan
{
    std::string code; ///< With "scene.width" turned into one identifier.
    std::vector<Entry> entries;
    bool returns = false;
};

std::string identifierFor(const Entry& entry)
{
    const std::size_t dot = entry.name.find('.');
    return dot == std::string::npos ? entry.name : entry.name.substr(0, dot) + "__" + entry.name.substr(dot + 1);
}

/// The end of the comment, string or number at `at`, or `at` if none starts there.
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
        const Entry entry = program.resolve(match.str(), origin);
        result.code += identifierFor(entry);
        if (std::none_of(result.entries.begin(), result.entries.end(),
                         [&](const Entry& e) { return e.sameTarget(entry); }))
            result.entries.push_back(entry);
    }
    return result;
}

/// The type that the user's code sees.
std::string valueType(const Entry& entry, const Program& program)
{
    switch (entry.kind) {
    case Kind::Image: return "float4";
    case Kind::Buffer: {
        const Type& type = program.buffers[entry.index].type;
        if (type.scalar == Scalar::None)
            refuse(entry.origin, "a pixel pass cannot index '", entry.name, "', a buffer of structs; use a kernel");
        return "const " + typeName(type) + "*";
    }
    case Kind::Parameter: {
        const auto size = static_cast<unsigned>(program.parameters[entry.index].size);
        if (size == 0)
            refuse(entry.origin, "a pixel pass cannot use the pointer '", entry.name, "'; use a kernel");
        return size == 16 ? "osgCuda::Matrix" : typeName(numberType(Scalar::Float, size));
    }
    case Kind::FrameTime:
    case Kind::FrameDt: return "float";
    default: return entry.isMatrix() ? "osgCuda::Matrix" : "int";
    }
}

} // namespace

PixelKernel generatePixelKernel(const Pass::Spec& pass, const Program& program)
{
    const Origin origin = originOf(pass, "code");
    if (pass.outputs.size() != 1 || program.find(pass.outputs[0])->kind != Kind::Image)
        refuse(originOf(pass, "output"), "a pixel pass writes one image; name it as the output");
    if (!pass.args.empty() || !pass.over.empty() || !pass.grid.empty() || !pass.constants.empty() ||
        !pass.textures.empty())
        refuse(pass.origin,
               "a pixel pass takes no args, over, grid, constants or textures; it uses the names in its code");

    PixelKernel generated{pass, false};
    Pass::Spec& kernel = generated.pass;
    kernel.kernel = "osgcuda_pixel";
    kernel.args = pass.outputs;

    Scan scanned = scan(pass.code, program, origin);
    std::string includes = "#include <osgCuda/kernels/PixelPass.cuh>\n";
    std::string parameters = "const int2 pixel";
    std::string kernelParameters = "const osgCuda::Output out";
    std::string arguments = "p";
    for (const Entry& entry : scanned.entries) {
        const std::string type = valueType(entry, program);
        parameters += text(", ", type, " const ", identifierFor(entry));
        if (type == "const __half*")
            includes += "#include <cuda_fp16.h>\n";
        if (entry.name == pass.outputs[0]) {
            generated.readsOutput = true;
            arguments += ", out.read(p)";
            continue;
        }
        const std::string argument = text('a', kernel.args.size());
        const bool image = entry.kind == Kind::Image;
        kernelParameters += text(", ", image ? "osgCuda::Input" : type, " const ", argument);
        arguments += image ? text(", osgCuda::detail::valueAt(", argument, ", out, p)") : ", " + argument;
        kernel.args.push_back(entry.name);
    }

    // The inner braces let the user's variables shadow the pipeline's names. What follows the user's code is
    // reported at its last line, which is where a missing parenthesis belongs.
    scanned.code.erase(scanned.code.find_last_not_of(" \t\r\n") + 1);
    const Origin last{origin.file,
                      origin.line + static_cast<int>(std::count(scanned.code.begin(), scanned.code.end(), '\n'))};
    kernel.code = text(includes, lineDirective(origin), "static __device__ osgCuda::detail::Colour osgcuda_value(",
                       parameters, ") { {", scanned.returns ? "" : " return", lineDirective(origin), scanned.code,
                       lineDirective(last), "; } } __global__ void osgcuda_pixel(", kernelParameters,
                       ") { const int2 p = osgCuda::pixel(); if (osgCuda::detail::contains(out, p)) "
                       "out.write(p, osgcuda_value(",
                       arguments, ").value); }");
    return generated;
}

} // namespace osgCuda::detail

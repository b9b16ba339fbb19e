#include "program/PixelCode.h"

#include <algorithm>
#include <regex>

namespace osgCuda::detail {
namespace {

/// The end of the comment, string or character at `at`, or `at` if none starts there.
std::size_t skipInert(const std::string& code, std::size_t at)
{
    if (code.compare(at, 2, "//") == 0)
        return std::min(code.find('\n', at), code.size());
    if (code.compare(at, 2, "/*") == 0)
        return std::min(code.find("*/", at + 2), code.size() - 2) + 2;
    if (code[at] != '"' && code[at] != '\'')
        return at;
    std::size_t end = at + 1;
    while (end < code.size() && code[end] != code[at] && code[end] != '\n')
        end += code[end] == '\\' ? 2 : 1;
    return std::min(end + 1, code.size());
}

/// Tells a body from an expression, in which a lambda may have a `return` of its own.
class Outline
{
public:
    void add(const std::string& token)
    {
        static const std::set<std::string> statements{"return", "if", "for", "while", "do", "switch", "{"};
        const bool second = _depth == 0 && _last == ";" && token != ";";
        _hasStatements = _hasStatements || second || (_last.empty() && statements.count(token) > 0) ||
                         (_depth == 0 && token == "return");
        _returns = _returns || token == "return";
        _depth += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
        _last = token;
    }

    bool isBody() const { return _returns && _hasStatements; }

private:
    std::string _last;
    int _depth = 0;
    bool _returns = false;
    bool _hasStatements = false;
};

} // namespace

std::string identifierFor(const Operand& operand)
{
    const std::size_t dot = operand.name.find('.');
    return dot == std::string::npos ? operand.name : operand.name.substr(0, dot) + "__" + operand.name.substr(dot + 1);
}

PixelCode::PixelCode(const Pass::Spec& pass, const Program& program)
{
    // A member or qualified name (passed over), a number (likewise), or a name with an optional property.
    static const std::regex word(R"((?:\.|->|::)\s{0,256}\w{1,256}|\d[\w']{0,256}|([A-Za-z_]\w{0,256}))"
                                 R"((\.(?:width|height|pitch|count|number|time|dt|(?:inverse_)?projection|view)\b)?)");
    const std::string& code = pass.code;
    Outline outline;
    bool inDirective = false;
    bool macroReturns = false;
    for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
        std::smatch match;
        end = skipInert(code, at);
        const bool inert = end > at || std::isspace(static_cast<unsigned char>(code[at])) != 0;
        if (!inert && std::regex_search(code.begin() + static_cast<std::ptrdiff_t>(at), code.end(), match, word,
                                        std::regex_constants::match_continuous))
            end += static_cast<std::size_t>(match.length());
        end = std::max(end, at + 1);
        const std::string token = code.substr(at, end - at);

        inDirective = token == "#" || (inDirective && (token != "\n" || code[at - 1] == '\\'));
        hasDirective = hasDirective || inDirective;
        macroReturns = macroReturns || (inDirective && token == "return");
        if (!inert && !inDirective)
            outline.add(token);

        const std::string name = match.empty() ? "" : match.str(1);
        if (!program.find(name) && !(name == "frame" && match[2].matched)) {
            text += token;
            continue;
        }
        const Operand operand = program.resolve(token, originOf(pass, "code"));
        text += identifierFor(operand);
        if (std::none_of(operands.begin(), operands.end(), [&](const Operand& o) { return o.name == operand.name; }))
            operands.push_back(operand);
    }
    isExpression = !outline.isBody() && !macroReturns;
}

} // namespace osgCuda::detail

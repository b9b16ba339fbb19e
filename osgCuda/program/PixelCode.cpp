#include "program/PixelCode.h"

#include <boost/algorithm/string/replace.hpp>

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

/// The entry that `words`, names with dots between them, start with: "lens.warped" of "lens.warped.x". Or empty.
std::string entryIn(const std::string& words, const Program& program, const Scope& scope)
{
    static const std::regex member(R"(\.(width|height|pitch|count|number|time|dt|(inverse_)?(projection|view))\b)");
    if ((words + ".").rfind("pass.iteration.", 0) == 0)
        return "pass.iteration";
    for (std::size_t end = words.size(); end != std::string::npos; end = words.rfind('.', end - 1)) {
        std::string name = words.substr(0, end);
        const std::string rest = words.substr(end);
        std::smatch match;
        const bool hasMember = std::regex_search(rest, match, member, std::regex_constants::match_continuous);
        if (program.find(name, scope) || (name == "frame" && hasMember))
            return hasMember ? name + match.str() : name;
    }
    return {};
}

} // namespace

std::string identifierFor(const Operand& operand)
{
    return boost::replace_all_copy(operand.local, ".", "__");
}

PixelCode::PixelCode(const Call& call, const Program& program)
{
    // A member or qualified name (passed over), a number (likewise), or names with dots between them.
    static const std::regex word(
        R"((?:\.|->|::)\s{0,256}\w{1,256}|\d[\w']{0,256}|([A-Za-z_]\w{0,256}(?:\.[A-Za-z_]\w{0,64}){0,18}))");
    const std::string& code = call.pass.code;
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
        const std::string entry = match.empty() || !match[1].matched ? "" : entryIn(match.str(1), program, call.scope);
        end = entry.empty() ? std::max(end, at + 1) : at + entry.size();
        const std::string token = code.substr(at, end - at);

        inDirective = token == "#" || (inDirective && (token != "\n" || code[at - 1] == '\\'));
        hasDirective = hasDirective || inDirective;
        macroReturns = macroReturns || (inDirective && token == "return");
        if (!inert && !inDirective)
            outline.add(token);

        if (entry.empty()) {
            text += token;
            continue;
        }
        const Operand operand = program.resolve(token, originOf(call.pass, "code"), call.scope);
        text += identifierFor(operand);
        if (std::none_of(operands.begin(), operands.end(), [&](const Operand& o) { return o.local == operand.local; }))
            operands.push_back(operand);
    }
    isExpression = !outline.isBody() && !macroReturns;
}

} // namespace osgCuda::detail

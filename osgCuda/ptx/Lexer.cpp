#include "ptx/Lexer.h"

#include "ptx/Regions.h"

#include <osgCuda/kernels/Texel.h>

#include <algorithm>
#include <charconv>

namespace osgCuda::detail::ptx {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isInWord(char c)
{
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

/// The letter of 0x, 0b, 0f or 0d.
char radixOf(std::string_view word)
{
    const char letter = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | 0x20) : '\0';
    return std::string_view("xbfd").find(letter) != std::string_view::npos ? letter : '\0';
}

std::size_t lengthOfWord(std::string_view text)
{
    const bool decimal = isDigit(text[0]) && radixOf(text) == '\0';
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const char c = text[end];
        const bool exponent = decimal && (c == '-' || c == '+') && (text[end - 1] | 0x20) == 'e';
        if (text.substr(end, 2) == "::")
            ++end;
        else if (!isInWord(c) && !exponent && (c != '.' || text[0] == '.'))
            break;
    }
    return end;
}

template <class Number, class... Base> bool readAll(std::string_view word, Number& number, Base... base)
{
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base...);
    return error == std::errc() && end == word.data() + word.size();
}

} // namespace

std::string unquoted(std::string_view literal)
{
    std::string text;
    for (std::size_t i = 1; i + 1 < literal.size(); ++i)
        if (unsigned byte = 0; literal[i] == '\\' && readAll(literal.substr(i + 1, 3), byte, 8)) {
            text += static_cast<char>(byte);
            i += 3;
        } else {
            text += literal[i += literal[i] == '\\' ? 1 : 0];
        }
    return text;
}

Lexer::Lexer(std::string_view text, std::string file)
    : _start(text.data()), _rest(text.substr(0, text.find('\0'))), _file(std::move(file))
{
    advance();
}

void Lexer::skipBlanks()
{
    for (std::size_t length = 1; length > 0 && !_rest.empty(); _rest.remove_prefix(length)) {
        const std::string_view start = _rest.substr(0, 2);
        length = start == "//"   ? _rest.find('\n')
                 : start == "/*" ? std::min(_rest.find("*/", 2), _rest.size()) + 2
                                 : _rest.find_first_not_of(" \t\r\n");
        length = std::min(length, _rest.size());
        _line += static_cast<int>(std::count(_rest.begin(), _rest.begin() + length, '\n'));
    }
}

void Lexer::advance()
{
    skipBlanks();
    std::size_t length = 1;
    if (!_rest.empty() && _rest[0] == '"') {
        while (length < _rest.size() && _rest[length] != '"')
            length += _rest[length] == '\\' ? 2 : 1;
        ++length;
    } else if (!_rest.empty() && (isInWord(_rest[0]) || _rest[0] == '.')) {
        length = lengthOfWord(_rest);
    }
    _token = _rest.substr(0, length);
    _rest.remove_prefix(_token.size());
}

std::string_view Lexer::take()
{
    const std::string_view token = _token;
    if (token.empty())
        reject("it ends too early");
    _takenEnd = position() + token.size();
    advance();
    return token;
}

bool Lexer::accept(std::string_view token)
{
    return _token == token && !take().empty();
}

void Lexer::expect(std::string_view token)
{
    if (!accept(token))
        reject("expected '{}' before '{:.40}'", token, _token);
}

void Lexer::skipPast(std::string_view token)
{
    while (take() != token) {
    }
}

bool Lexer::atNumber() const
{
    return _token == "-" || (!_token.empty() && isDigit(_token[0]));
}

Operand Lexer::takeNumber()
{
    const bool negative = accept("-");
    std::string_view word = _token;
    const char radix = radixOf(word);
    Operand number;
    bool valid = false;
    if (radix == '\0' && word.find_first_of(".eE") != std::string_view::npos) {
        double real = 0;
        valid = readAll(word, real);
        number = {Operand::Number, 0, bitCast<Bits>(real), 64};
    } else if (!word.empty()) {
        word.remove_suffix(word.back() == 'U' ? 1 : 0);
        const int base = radix == 'b' ? 2 : radix != '\0' ? 16 : _token[0] == '0' ? 8 : 10;
        valid = readAll(word.substr(radix != '\0' ? 2 : 0), number.bits, base);
        number.floatBits = radix == 'f' ? 32 : radix == 'd' ? 64 : 0;
    }
    if (!valid)
        reject("'{:.40}' is no number", _token);
    advance();
    if (negative)
        number.bits = number.floatBits != 0 ? number.bits ^ (Bits{1} << (number.floatBits - 1)) : 0 - number.bits;
    return number;
}

std::size_t Lexer::takeCount()
{
    const Bits count = takeNumber().bits;
    if (count > maxRegionBytes)
        reject("{} is too large a count", count);
    return count;
}

std::string Lexer::takeName()
{
    if (_token.empty() || !isInWord(_token[0]) || isDigit(_token[0]))
        reject("expected a name before '{:.40}'", _token);
    return std::string(take());
}

} // namespace osgCuda::detail::ptx

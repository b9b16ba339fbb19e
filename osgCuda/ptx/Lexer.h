#pragma once

#include "base/Errors.h"
#include "ptx/Module.h"

namespace osgCuda::detail::ptx {

/// The tokens of PTX: words with the dots inside them, directives, strings, and single signs. Its methods throw Error.
class Lexer
{
public:
    /// The text must outlive it.
    Lexer(std::string_view text, std::string file);

    /// Empty at the end.
    std::string_view peek() const { return _token; }
    int line() const { return _line; }
    /// Offsets in the text: of the next token, and past the last one that was taken.
    std::size_t position() const { return static_cast<std::size_t>(_token.data() - _start); }
    std::size_t takenEnd() const { return _takenEnd; }
    /// The blanks and comments between those two.
    std::string_view skipped() const { return {_start + _takenEnd, position() - _takenEnd}; }

    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    void skipPast(std::string_view token);

    bool atNumber() const;
    /// With its sign.
    Operand takeNumber();
    std::size_t takeCount();
    std::string takeName();

    template <class... Values> [[noreturn]] void reject(fmt::format_string<Values...> cause, Values&&... values) const
    {
        refuse({_file, _line}, "this PTX is not understood: {}", fmt::format(cause, std::forward<Values>(values)...));
    }

private:
    void advance();
    void skipBlanks();

    const char* _start;
    std::size_t _takenEnd = 0;
    std::string_view _rest;
    std::string_view _token;
    std::string _file;
    int _line = 1;
};

/// Of a string in quotes.
std::string unquoted(std::string_view literal);

} // namespace osgCuda::detail::ptx

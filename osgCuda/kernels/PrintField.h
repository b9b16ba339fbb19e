// One step through a format of printf: for the checks of its values, and for printing on gl and cpu.
#pragma once

namespace osgCuda::detail {

constexpr const char* unfitPrintCause = "printf's format asks for a string or value that is not there";

struct PrintField
{
    enum Kind { Text, Int, Long, Double, String, Count, Unknown }; ///< Text is one character, or %%.

    Kind kind = Text;
    unsigned length = 1;
    unsigned stars = 0;          ///< Each takes an int before the value.
    bool takesPrecision = false; ///< From a star.
    bool isBeyondCuda = false;   ///< Its printf has no such field, and takes the later values from other places.

    /// `at` must not be the format's end.
    explicit PrintField(const char* at)
    {
        if (*at != '%')
            return;
        const auto isOneOf = [&](const char* letters) {
            return at[length] != 0 && __builtin_strchr(letters, at[length]) != nullptr;
        };
        bool isLong = false;
        for (; isOneOf("-+ #0123456789.*hljzt"); ++length) {
            stars += isOneOf("*") ? 1 : 0;
            isLong = isLong || isOneOf("ljzt");
            takesPrecision = takesPrecision || (isOneOf("*") && at[length - 1] == '.');
            isBeyondCuda = isBeyondCuda || takesPrecision || isOneOf("jzt");
        }
        kind = isOneOf("cdiouxX")    ? (isLong ? Long : Int)
               : isOneOf("p")        ? Long
               : isOneOf("aAeEfFgG") ? Double
               : isOneOf("s")        ? String
               : isOneOf("n")        ? Count
               : isOneOf("%")        ? Text
                                     : Unknown;
        isBeyondCuda = isBeyondCuda || kind == Count || kind == Unknown || isOneOf("F");
        length += at[length] != 0 ? 1 : 0;
    }

    /// A star may give a precision of 0.
    bool surelyReads() const { return kind == String && !takesPrecision; }
};

} // namespace osgCuda::detail

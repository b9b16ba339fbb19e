// A shader records each call of printf, and the host formats it.
#include "ptx/Printf.h"

#include "ptx/Writer.h"

#include <osgCuda/kernels/PrintField.h>

#include <fmt/printf.h>

#include <cstring>

namespace osgCuda::detail::ptx {
namespace {

/// Each lies at a multiple of its size.
class PrintedValues
{
public:
    explicit PrintedValues(const Report::Line& line) : _line(line) {}

    template <class T> T take()
    {
        T value{};
        _end = alignUp(_end, sizeof value) + sizeof value;
        if (_end <= sizeof _line.arguments)
            std::memcpy(&value, &_line.arguments.at((_end - sizeof value) / 4), sizeof value);
        return value;
    }

private:
    const Report::Line& _line;
    std::size_t _end = 0;
};

std::string formatOne(const Module& module, std::string field, PrintField::Kind kind, PrintedValues& values)
{
    for (std::size_t star = 0; (star = field.find('*')) != std::string::npos;)
        field.replace(star, 1, std::to_string(values.take<int>()));
    if (kind == PrintField::Double)
        return fmt::sprintf(field, values.take<double>());
    if (field.back() == 'p')
        return fmt::format("{:#x}", values.take<Bits>());
    if (kind == PrintField::String) {
        const Bits address = values.take<Bits>();
        return fmt::sprintf(field, regionOf(address) == VariableRegion
                                       ? literalAt(module, address - baseOf(VariableRegion))
                                       : "(gl prints only literals)");
    }
    return kind == PrintField::Long ? fmt::sprintf(field, values.take<long long>())
                                    : fmt::sprintf(field, values.take<int>());
}

} // namespace

void writePrintf(Writer& out)
{
    out.shader.prints = true;
    out.line("{{ uint n = atomicAdd(report.lines, 1u); if (n < {}u) {{", Report::maxLines);
    out.line("report.printed[n][0] = uint({});", out.read(out.operand(0), u64));
    if (const std::size_t words = out.graph.localBytes / 4; words > 0) {
        out.usage[LocalRegion].widths.insert(4);
        out.line("uint first = uint({}) / 4u;", out.read(out.operand(1), u64));
        out.line("for (uint i = 0u; i < {}u; ++i) report.printed[n][1u + i] = m{}[min(first + i, {}u)];",
                 std::min(words, Report::Line().arguments.size()), unsigned{LocalRegion}, words - 1);
    }
    out.line("}} }}");
}

std::string literalAt(const Module& module, std::size_t offset)
{
    const auto after = module.initialValues.upper_bound(offset);
    if (after == module.initialValues.begin())
        return "";
    const auto& [start, bytes] = *std::prev(after);
    return offset - start < bytes.size() ? &bytes[offset - start] : "";
}

std::string formatLine(const Module& module, const Report::Line& line)
{
    const std::string format = literalAt(module, line.format);
    PrintedValues values(line);
    std::string text;
    for (std::size_t at = 0; at < format.size();) {
        const PrintField parsed(&format[at]);
        const std::string field = format.substr(at, parsed.length);
        at += parsed.length;
        try {
            text +=
                parsed.kind == PrintField::Text ? field.substr(0, 1) : formatOne(module, field, parsed.kind, values);
        } catch (const fmt::format_error&) {
            text += field;
        }
    }
    return text;
}

} // namespace osgCuda::detail::ptx

#include "files/Npy.h"

#include "base/Errors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <regex>
#include <sstream>

namespace osgCuda::detail {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

constexpr std::string_view magic = "\x93NUMPY";

// In the order of Scalar.
constexpr std::array<std::string_view, 13> typeCodes{"",   "b1", "i1", "u1", "i2", "u2", "i4",
                                                     "u4", "i8", "u8", "f2", "f4", "f8"};

std::string fromFortranOrder(const Npy& array, std::size_t size)
{
    std::string ordered(array.bytes.size(), '\0');
    for (std::size_t from = 0; from < array.bytes.size() / size; ++from) {
        std::size_t to = 0;
        std::size_t rest = from;
        for (const std::size_t extent : array.shape) {
            to = to * extent + rest % extent;
            rest /= extent;
        }
        std::memcpy(&ordered[to * size], &array.bytes[from * size], size);
    }
    return ordered;
}

} // namespace

Npy parseNpy(std::string content, const Origin& origin)
{
    constexpr std::size_t longestHeader = 4096;
    if (content.size() < 12 || content.rfind(magic, 0) != 0)
        refuse(origin, "this is no .npy file");
    const std::size_t lengthBytes = content[6] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &content[8], lengthBytes);
    const std::size_t start = 8 + lengthBytes + length;
    // A Python dictionary, which other writers space and quote in their own ways.
    std::string header = content.substr(8 + lengthBytes, std::min(length, longestHeader));
    header.erase(std::remove_if(header.begin(), header.end(), [](unsigned char c) { return std::isspace(c) != 0; }),
                 header.end());
    std::replace(header.begin(), header.end(), '"', '\'');

    std::smatch type;
    std::smatch shape;
    if (start > content.size() ||
        !std::regex_search(header, shape, std::regex(R"('shape':[(\[]((?:\d{1,18}L?(?:,|(?=[)\]])))*)[)\]])")))
        refuse(origin, "the .npy header is damaged");
    const bool typed = std::regex_search(header, type, std::regex(R"('descr':'([<>|=]?)(\w+)')"));
    const auto* code = std::find(typeCodes.begin() + 1, typeCodes.end(), typed ? type.str(2) : "");
    if (code == typeCodes.end())
        refuse(origin, "the .npy holds no plain integers or floats");

    Npy array{static_cast<Scalar>(code - typeCodes.begin()), {}, std::move(content.erase(0, start))};
    const std::size_t size = numberType(array.scalar).bytes;
    auto bytes = static_cast<double>(size); // A product of extents may overflow any integer.
    std::istringstream extents(shape.str(1));
    for (std::string extent; std::getline(extents, extent, ',');)
        bytes *= static_cast<double>(array.shape.emplace_back(std::stoull(extent)));
    if (bytes != static_cast<double>(array.bytes.size()))
        refuse(origin, "the .npy's shape ({}) needs {} bytes, but it has {}", listed(array.shape), bytes,
               array.bytes.size());

    for (std::size_t at = 0; type[1] == ">" && at < array.bytes.size(); at += size)
        std::reverse(array.bytes.data() + at, array.bytes.data() + at + size);
    if (std::regex_search(header, std::regex(R"('fortran_order':[Tt]rue)")))
        array.bytes = fromFortranOrder(array, size);
    return array;
}

std::string npyHeader(Scalar scalar, const std::vector<std::size_t>& shape)
{
    std::string header = fmt::format(
        "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", numberType(scalar).bytes == 1 ? '|' : '<',
        typeCodes.at(static_cast<std::size_t>(scalar)), listed(shape), shape.size() == 1 ? "," : "");
    // The data starts at a multiple of 64 bytes.
    header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ').append("\n");
    return std::string(magic) +
           std::string{1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)} + header;
}

} // namespace osgCuda::detail

#pragma once

#include <osgCuda/Error.h>

#include <string>
#include <vector>

namespace osgCuda::detail {

struct ElfSymbol
{
    std::string name;
    bool defined;
    bool threadLocal;
    bool writable;
    std::size_t offset; ///< In a library, from its base or from that of its thread-local data.
    std::size_t bytes;
};

/// Of the bytes of an object file or library.
std::vector<ElfSymbol> symbolsOf(std::string object);

/// The source line of a library's code at `offset`, and then each that it was inlined at.
std::vector<Origin> linesAt(std::string library, std::size_t offset);

/// Whether the bytes are an ELF file with its tables of sections and segments, which come last.
bool isWholeElf(std::string file);

} // namespace osgCuda::detail

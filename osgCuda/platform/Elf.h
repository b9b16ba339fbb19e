#pragma once

#include <string>
#include <vector>

namespace osgCuda::detail {

struct ElfSymbol
{
    std::string name;
    bool defined;
    bool threadLocal;
};

/// Of an object file's bytes.
std::vector<ElfSymbol> symbolsOf(std::string object);

/// Whether the bytes are an ELF file with its tables of sections and segments, which come last.
bool isWholeElf(std::string file);

} // namespace osgCuda::detail

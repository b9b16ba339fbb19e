#include "platform/Elf.h"

#include <gelf.h>

#include <memory>

namespace osgCuda::detail {
namespace {

/// libelf takes null, and gives null for what is not there.
auto openElf(std::string& bytes)
{
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    return std::unique_ptr<Elf, decltype(&elf_end)>(elf_memory(bytes.data(), bytes.size()), elf_end);
}

} // namespace

std::vector<ElfSymbol> symbolsOf(std::string object)
{
    const auto elf = openElf(object);
    std::vector<ElfSymbol> symbols;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header{};
        gelf_getshdr(section, &header);
        Elf_Data* data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, nullptr) : nullptr;
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i)
            if (const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name))
                symbols.push_back({name, symbol.st_shndx != SHN_UNDEF, GELF_ST_TYPE(symbol.st_info) == STT_TLS});
    }
    return symbols;
}

bool isWholeElf(std::string file)
{
    const auto elf = openElf(file);
    GElf_Ehdr header{};
    return gelf_getehdr(elf.get(), &header) != nullptr &&
           header.e_shoff + gelf_fsize(elf.get(), ELF_T_SHDR, header.e_shnum, EV_CURRENT) <= file.size() &&
           header.e_phoff + gelf_fsize(elf.get(), ELF_T_PHDR, header.e_phnum, EV_CURRENT) <= file.size();
}

} // namespace osgCuda::detail

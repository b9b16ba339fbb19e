#include "platform/Elf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <functional>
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
            if (const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name)) {
                GElf_Shdr home{};
                gelf_getshdr(elf_getscn(elf.get(), symbol.st_shndx), &home);
                symbols.push_back({name, symbol.st_shndx != SHN_UNDEF, GELF_ST_TYPE(symbol.st_info) == STT_TLS,
                                   (home.sh_flags & SHF_WRITE) != 0, symbol.st_value, symbol.st_size});
            }
    }
    return symbols;
}

std::vector<Origin> linesAt(std::string library, std::size_t offset)
{
    const auto elf = openElf(library);
    const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                             dwarf_end);
    Dwarf_Die scope{};
    Dwarf_Files* files = nullptr;
    Dwarf_Line* line =
        dwarf_addrdie(dwarf.get(), offset, &scope) != nullptr ? dwarf_getsrc_die(&scope, offset) : nullptr;
    int number = 0;
    if (dwarf_lineno(line, &number) != 0 || dwarf_getsrcfiles(&scope, &files, nullptr) != 0)
        return {};
    std::vector<Origin> lines{{dwarf_linesrc(line, nullptr, nullptr), number}};

    // libdw's own search leaves out what a lambda or a local class holds.
    const std::function<bool(Dwarf_Die&)> search = [&](Dwarf_Die& parent) {
        Dwarf_Die child{};
        bool found = false;
        for (int end = dwarf_child(&parent, &child); end == 0 && !found; end = dwarf_siblingof(&child, &child))
            found = search(child);
        found = found || dwarf_haspc(&parent, offset) == 1;
        Dwarf_Attribute attribute{};
        Dwarf_Word file = 0;
        Dwarf_Word called = 0;
        if (found && dwarf_formudata(dwarf_attr(&parent, DW_AT_call_file, &attribute), &file) == 0 &&
            dwarf_formudata(dwarf_attr(&parent, DW_AT_call_line, &attribute), &called) == 0)
            lines.push_back({dwarf_filesrc(files, file, nullptr, nullptr), static_cast<int>(called)});
        return found;
    };
    search(scope);
    return lines;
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

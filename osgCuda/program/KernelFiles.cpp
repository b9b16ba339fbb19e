#include "program/KernelFiles.h"

#include "base/Errors.h"
#include "base/ReadFile.h"

#include <osgDB/FileNameUtils>
#include <osgDB/FileUtils>

#include <algorithm>
#include <cstring>

namespace osgCuda::detail {
namespace {

template <class Item, class Same> std::size_t findOrAdd(std::vector<Item>& items, const Item& item, Same same)
{
    const auto index = static_cast<std::size_t>(std::find_if(items.begin(), items.end(), same) - items.begin());
    if (index == items.size())
        items.push_back(item);
    return index;
}

const KernelSource& readOnce(const Pass::Spec& pass, KernelFiles& files)
{
    if (const auto known = files.byName.find(pass.source); known != files.byName.end())
        return known->second;
    const std::string path = osgDB::findDataFile(pass.source);
    if (path.empty())
        refuse(originOf(pass, "source"), "cannot find the kernel file '{}'", pass.source);
    const std::string extension = osgDB::getLowerCaseFileExtension(path);
    KernelSource source;
    source.precompiled = extension == "ptx" || extension == "cubin" || extension == "fatbin";
    source.code =
        source.precompiled ? readFile(path, originOf(pass, "source")) : readSource(path, originOf(pass, "source"));
    source.origin = {path, 1};
    return files.byName[pass.source] = std::move(source);
}

} // namespace

KernelSource loadSource(const Pass::Spec& pass, KernelFiles& files)
{
    KernelSource source;
    source.code = pass.code;
    source.origin = originOf(pass, "code");
    if (!pass.source.empty())
        source = readOnce(pass, files);
    source.revision = files.revision;
    source.defines = pass.defines;
    for (const auto& [macro, value] : pass.defines)
        if (!isIdentifier(macro) || value.find_first_of("\r\n") != std::string::npos)
            refuse(originOf(pass, "defines"), "the define '{}' needs a C identifier and a value on one line", macro);

    const std::string folder = osgDB::getFilePath(source.origin.file);
    source.includeDirs = {folder.empty() ? "." : folder};
    for (const std::string& includeDir : pass.includeDirs) {
        if (osgDB::fileType(includeDir) != osgDB::DIRECTORY)
            refuse(originOf(pass, "include_dirs"), "cannot find the include folder '{}'", includeDir);
        source.includeDirs.push_back(includeDir);
    }
    return source;
}

std::size_t addSymbol(std::vector<KernelSource::Symbol>& symbols, const KernelSource::Symbol& symbol)
{
    // The name is pasted into source, so it may be nothing but a qualified name with template arguments and types.
    std::string letters = symbol.name;
    if (!letters.empty() && letters.back() == ')' && std::count(letters.begin(), letters.end(), '(') == 1) {
        letters.pop_back();
        letters[letters.find('(')] = '_';
    }
    std::replace_if(
        letters.begin(), letters.end(), [](char c) { return std::strchr(":<>, -*", c) != nullptr; }, '_');
    if (!isIdentifier(letters) || symbol.name.find('\0') != std::string::npos)
        refuse(symbol.origin, "'{}' is no name of a kernel or variable, such as blur, ns::blur or blur<3>",
               symbol.name);
    return findOrAdd(symbols, symbol, [&](const KernelSource::Symbol& other) { return other == symbol; });
}

void addSource(Program& program, Call& call, KernelFiles& files)
{
    const Pass::Spec& pass = call.pass;
    KernelSource loaded = loadSource(pass, files);
    loaded.checked = program.checks.on && !call.isOurs;
    call.source = findOrAdd(program.sources, loaded, [&](const KernelSource& s) { return s.sameUnit(loaded); });
    KernelSource& source = program.sources[call.source];
    const auto isBuffer = [&](const Operand& arg) { return program.bufferOf(arg) != nullptr; };
    source.thorough =
        source.thorough ||
        (source.checked && (program.checks.thorough || std::any_of(call.args.begin(), call.args.end(), isBuffer)));
    if (call.generated)
        call.kernel = addSymbol(source.kernels, {pass.kernel, originOf(pass, "kernel")});
}

} // namespace osgCuda::detail

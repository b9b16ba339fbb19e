#include "backend/Cache.h"

#include "backend/EmbeddedFiles.h"
#include "base/Counters.h"
#include "base/Errors.h"
#include "base/ReadFile.h"
#include "platform/Drafts.h"
#include "platform/Files.h"
#include "platform/Parallel.h"
#include "program/Includes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <optional>
#include <sstream>

namespace osgCuda::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digestLength = 32;
constexpr const char* entryFormat = "2"; // Releases share a cache.

std::string digest(const std::string& data)
{
    const XXH128_hash_t hash = XXH3_128bits(data.data(), data.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path cacheFolder()
{
    for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "osgcuda"), std::pair("HOME", ".cache/osgcuda")})
        if (const char* base = std::getenv(variable); base != nullptr && base[0] == '/')
            return fs::path(base) / below;
    return {};
}

std::optional<std::string> keyOf(const Compiler& compiler, const KernelSource& source)
{
    const Includes includes = findIncludes(source);
    if (!includes.complete)
        return std::nullopt;
    std::string key = entryFormat + digest(compiler.identity()) + digest(translationUnit(source)) +
                      digest(listed(source.includeDirs));
    for (const KernelSource::Symbol& kernel : source.kernels)
        key += digest(listed(kernel.hints));
    for (const auto& [file, content] : includes.found)
        key += digest(file) + digest(content);
    for (const auto& file : embeddedFiles())
        key += digest(file.second);
    return digest(key);
}

// An entry is a digest of its key and of the rest, then a line for each symbol, then a byte for its effects, then the
// code.

std::optional<Binary> load(const fs::path& file, const KernelSource& source)
{
    std::string entry;
    errorOf([&] { entry = readFile(file, {}); });
    if (entry.size() < digestLength ||
        entry.substr(0, digestLength) != digest(file.filename().string() + entry.substr(digestLength)))
        return std::nullopt;

    Binary binary;
    binary.kernels.resize(source.kernels.size());
    binary.signatures.resize(source.kernels.size());
    binary.constants.resize(source.constants.size());
    std::istringstream stream(entry.substr(digestLength));
    for (auto* symbols : {&binary.kernels, &binary.signatures, &binary.constants})
        for (std::string& symbol : *symbols)
            std::getline(stream, symbol);
    binary.hasEffects = stream.get() == '1';
    binary.code = entry.substr(digestLength + static_cast<std::size_t>(stream.tellg()));
    return binary;
}

void store(const fs::path& file, const Binary& binary)
{
    std::string entry;
    for (const auto* symbols : {&binary.kernels, &binary.signatures, &binary.constants})
        for (const std::string& symbol : *symbols)
            entry += symbol + '\n';
    entry += (binary.hasEffects ? '1' : '0') + binary.code;
    entry.insert(0, digest(file.filename().string() + entry));

    errorOf([&] {
        Drafts drafts;
        drafts.write(file, [&](const std::string& draft) { writeBytes(draft, entry); });
        drafts.commit();
    });
}

} // namespace

Binary compileCached(const Compiler& compiler, const KernelSource& source)
{
    if (source.precompiled || compiler.delegates())
        return compiler.compile(source);
    const fs::path folder = cacheFolder();
    // Entries are code that this process will run, so nobody else may be able to write them.
    const std::optional<std::string> key = makePrivateFolder(folder) ? keyOf(compiler, source) : std::nullopt;
    if (key)
        if (std::optional<Binary> cached = load(folder / *key, source))
            return std::move(*cached);

    ++counters().compilations;
    Binary binary = compiler.compile(source);
    // An include that was saved during the compile may or may not be in the result.
    if (key && key == keyOf(compiler, source))
        store(folder / *key, binary);
    return binary;
}

std::vector<Binary> compileAll(const Compiler& compiler, const std::vector<KernelSource>& sources,
                               std::vector<Binary> binaries)
{
    binaries.resize(sources.size());
    parallelFor(sources.size(), [&](std::size_t i) {
        if (binaries[i].code.empty())
            binaries[i] = compileCached(compiler, sources[i]);
    });
    return binaries;
}

std::string describeCache()
{
    const fs::path folder = cacheFolder();
    if (folder.empty())
        return "off, since neither XDG_CACHE_HOME nor HOME is an absolute path";
    if (!makePrivateFolder(folder) || !isWritable(folder))
        return "off, since " + folder.string() + " is not a folder that you, and only you, can write";
    return folder;
}

} // namespace osgCuda::detail

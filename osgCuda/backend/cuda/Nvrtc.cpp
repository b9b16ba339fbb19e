#include "backend/cuda/Nvrtc.h"

#include "backend/EmbeddedFiles.h"
#include "backend/Precompiled.h"
#include "backend/cuda/Driver.h"
#include "backend/cuda/Nvcc.h"
#include "backend/cuda/Overloads.h"
#include "platform/Process.h"
#include "platform/SharedLibrary.h"
#include "program/Includes.h"

#include <cuda.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <regex>

namespace osgCuda::detail {
namespace {

namespace fs = std::filesystem;

struct Library : SharedLibrary
{
    Library()
        : SharedLibrary(nvrtcFiles(driverVersion()),
                        "NVRTC (libnvrtc.so) does not load; install CUDA Toolkit 12 or 13, or put its libraries on "
                        "LD_LIBRARY_PATH")
    {
        // NVRTC opens this by its bare name, which finds nothing if the toolkit is off the loader's path.
        int major = 0;
        int minor = 0;
        nvrtcVersion(&major, &minor);
        errorOf([&] {
            SharedLibrary({(file().parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).string()},
                          "");
        });
    }

    OSGCUDA_IMPORT(nvrtcVersion);
    OSGCUDA_IMPORT(nvrtcGetErrorString);
    OSGCUDA_IMPORT(nvrtcGetNumSupportedArchs);
    OSGCUDA_IMPORT(nvrtcGetSupportedArchs);
    OSGCUDA_IMPORT(nvrtcCreateProgram);
    OSGCUDA_IMPORT(nvrtcDestroyProgram);
    OSGCUDA_IMPORT(nvrtcAddNameExpression);
    OSGCUDA_IMPORT(nvrtcCompileProgram);
    OSGCUDA_IMPORT(nvrtcGetLoweredName);
    OSGCUDA_IMPORT(nvrtcGetProgramLogSize);
    OSGCUDA_IMPORT(nvrtcGetProgramLog);
    OSGCUDA_IMPORT(nvrtcGetCUBINSize);
    OSGCUDA_IMPORT(nvrtcGetCUBIN);
    OSGCUDA_IMPORT(nvrtcGetPTXSize);
    OSGCUDA_IMPORT(nvrtcGetPTX);
};

const Library& nvrtc()
{
    static const Library library;
    return library;
}

void check(nvrtcResult result)
{
    if (result != NVRTC_SUCCESS)
        fail("NVRTC failed: {}", nvrtc().nvrtcGetErrorString(result));
}

/// Where cuda_fp16.h and the like are: preferably beside the NVRTC that was loaded, so that the versions match.
fs::path toolkitIncludes()
{
    const char* home = std::getenv("CUDA_HOME");
    std::error_code ignored;
    for (const fs::path& folder :
         {nvrtc().file().parent_path().parent_path() / "include",
          fs::path(home != nullptr ? home : "/usr/local/cuda") / "include", fs::path(OSGCUDA_TOOLKIT_INCLUDES)})
        if (fs::exists(folder / "cuda_fp16.h", ignored))
            return folder;
    return {};
}

/// Empty if there is none.
fs::path findNvcc()
{
    const fs::path toolkit = toolkitIncludes().parent_path();
    // It finds its parts beside the name that it is called by, which must be no link.
    for (const fs::path& name : {toolkit / "bin/nvcc", toolkit / "../../bin/nvcc"})
        if (const fs::path found = findProgram(name); !found.empty())
            return fs::canonical(found);
    return findProgram("nvcc");
}

std::string fetch(nvrtcProgram program, decltype(&nvrtcGetPTXSize) getSize, decltype(&nvrtcGetPTX) get)
{
    std::size_t size = 0;
    check(getSize(program, &size));
    std::string data(size, '\0');
    check(get(program, data.data()));
    return data;
}

} // namespace

std::vector<std::string> nvrtcFiles(int driver)
{
    // A driver runs the code of its own major version, and of older ones.
    std::vector<int> majors{CUDA_VERSION / 1000, CUDA_VERSION / 1000 == 12 ? 13 : 12};
    std::stable_partition(majors.begin(), majors.end(), [&](int major) { return major <= driver / 1000; });
    std::vector<std::string> files;
    for (const int major : majors)
        for (const std::string& folder : {std::string(), std::string(OSGCUDA_TOOLKIT_LIBRARIES "/"),
                                          fmt::format("/usr/local/cuda-{}/lib64/", major)})
            files.push_back(fmt::format("{}libnvrtc.so.{}", folder, major));
    return files;
}

std::string chooseTarget(int device, const std::vector<int>& known)
{
    int best = 0;
    for (const int architecture : known)
        best = architecture <= device ? std::max(best, architecture) : best;
    if (best == 0)
        fail("this NVRTC cannot compile for a GPU of compute capability {}.{}; install an older CUDA Toolkit",
             device / 10, device % 10);
    return fmt::format("{}{}", best == device ? "sm_" : "compute_", best);
}

Nvrtc::Nvrtc(std::string target) : _target(std::move(target))
{
    // Line information costs no speed, and lets compute-sanitizer and profilers name the user's lines.
    _options = {"--gpu-architecture=" + _target, "--std=c++17", "--device-as-default-execution-space",
                "--generate-line-info"};
    if (const fs::path includes = toolkitIncludes(); !includes.empty())
        for (const fs::path& folder : {includes, includes / "cccl"})
            _options.push_back("--include-path=" + folder.string());
}

std::vector<int> Nvrtc::knownArchitectures()
{
    int count = 0;
    check(nvrtc().nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(static_cast<std::size_t>(count));
    check(nvrtc().nvrtcGetSupportedArchs(known.data()));
    return known;
}

std::string Nvrtc::version()
{
    int major = 0;
    int minor = 0;
    check(nvrtc().nvrtcVersion(&major, &minor));
    return fmt::format("{}.{}", major, minor);
}

std::string Nvrtc::identity() const
{
    std::error_code ignored; // The file's size tells patch releases apart.
    return fmt::format("NVRTC {}{}{}{}", version(), nvrtc().file().string(), fs::file_size(nvrtc().file(), ignored),
                       listed(_options));
}

Binary Nvrtc::compile(const KernelSource& source) const
{
    if (source.precompiled)
        return adoptPrecompiled(source);
    try {
        return compileWithHabits(source);
    } catch (const NoSingleKernel&) {
        KernelSource whole = source;
        whole.kernels.clear();
        KernelSource chosen = source;
        if (!chooseOverloads(chosen, Nvrtc(ptxTarget()).compileWithHabits(whole).code))
            throw;
        return compileWithHabits(chosen);
    }
}

/// These come one by one as the compiler misses them, so that they take no name from a file that has its own.
Binary Nvrtc::compileWithHabits(KernelSource source) const
{
    static const std::regex removed(R"re(identifier "(saturate|u?mul24|int_as_float|float_as_int)" is undefined)re");
    static const std::regex ambiguous(
        R"re(more than one instance of overloaded function "(?:std::)?(pow|sqrt|cbrt|hypot|fmod|fmin|fmax|fabs|exp2?|log(?:2|10)?|floor|ceil|round|trunc|rint|copysign|a?(?:sin|cos|tan)h?|atan2)")re");
    try {
        return compileWithEither(source);
    } catch (const Error& error) {
        std::cmatch match;
        std::string line;
        if (std::regex_search(error.what(), match, removed))
            line = fmt::format("#define {0} __{0}{1}", match.str(1), match[1] == "saturate" ? "f" : "");
        else if (std::regex_search(error.what(), match, ambiguous))
            line =
                fmt::format("#ifdef __CUDACC_RTC__\nOSGCUDA_MIXED_MATH({0}) namespace std {{ using ::{0}; }}\n#endif",
                            match.str(1));
        if (line.empty() || source.code.find(line) != std::string::npos)
            throw;
        source.code.insert(0, line + lineDirective(source.origin));
        return compileWithHabits(std::move(source));
    }
}

Binary Nvrtc::compileWithEither(const KernelSource& source) const
{
    try {
        return compileWithNvrtc(source);
    } catch (const NoSingleKernel&) {
        throw;
    } catch (const Error& error) {
        // nvcc takes seconds, which a slip in plain device code need not wait for.
        const bool isForHost = hasHostCode(source) || std::strstr(error.what(), "cannot find the header") != nullptr;
        if (error.kind() != Error::Kind::Input || (!isForHost && mentions(source, {"osgCuda"})) ||
            (!isForHost && !mentions(source, {"#include", "__host__", "cudaError", "cudaBind", "cudaArray"})))
            throw;
        const fs::path nvcc = findNvcc();
        try {
            if (nvcc.empty())
                fail("there is no nvcc");
            return compileWithNvcc(nvcc, source, _target);
        } catch (const Error& second) {
            if (isForHost && second.kind() == Error::Kind::Input)
                throw;
            if (isForHost)
                refuse({}, "{}\nHost code and its headers need nvcc, from the CUDA Toolkit, and g++: {}", error.what(),
                       second.what());
        }
        throw;
    }
}

Binary Nvrtc::compileWithNvrtc(const KernelSource& source) const
{
    std::vector<const char*> headerNames;
    std::vector<const char*> headers;
    for (const auto& [name, content] : embeddedFiles()) {
        headerNames.push_back(name.c_str());
        headers.push_back(content);
    }
    const CudaUnit unit(source);
    for (const auto& [name, content] : unit.headers) {
        headerNames.push_back(name.c_str());
        headers.push_back(content.c_str());
    }
    nvrtcProgram program = nullptr;
    check(nvrtc().nvrtcCreateProgram(&program, unit.code.c_str(), "osgcuda.cu", static_cast<int>(headers.size()),
                                     headers.data(), headerNames.data()));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtc().nvrtcDestroyProgram);

    // Each list starts as name expressions, and ends as their symbols.
    Binary binary;
    for (std::size_t i = 0; i < source.kernels.size(); ++i) {
        binary.kernels.push_back(expressionOf(source.kernels[i].name));
        binary.signatures.push_back(fmt::format("osgcuda_signature<{}, osgcuda_codes_{}>", i, i));
    }
    for (const KernelSource::Symbol& constant : source.constants)
        binary.constants.push_back("&" + constant.name);
    const auto lists = {&binary.kernels, &binary.signatures, &binary.constants};
    for (const auto* list : lists)
        for (const std::string& expression : *list)
            check(nvrtc().nvrtcAddNameExpression(program, expression.c_str()));

    std::vector<std::string> options;
    options.reserve(source.includeDirs.size() + _options.size());
    for (const std::string& folder : source.includeDirs)
        options.push_back("--include-path=" + folder);
    options.insert(options.end(), _options.begin(), _options.end());
    std::vector<const char*> words(options.size());
    std::transform(options.begin(), options.end(), words.begin(), [](const std::string& o) { return o.c_str(); });

    const nvrtcResult result = nvrtc().nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
    if (result != NVRTC_SUCCESS) {
        std::string log = fetch(program, nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog);
        log.pop_back(); // The terminator.
        if (result == NVRTC_ERROR_COMPILATION || result == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)
            refuseCompile(source, log);
        fail("NVRTC failed: {} {}", nvrtc().nvrtcGetErrorString(result), log);
    }

    for (auto* list : lists)
        for (std::string& expression : *list) {
            const char* symbol = nullptr;
            check(nvrtc().nvrtcGetLoweredName(program, expression.c_str(), &symbol));
            expression = symbol;
        }
    binary.code = _target.rfind("sm_", 0) == 0 ? fetch(program, nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN)
                                               : fetch(program, nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX);
    binary.hasEffects = importsEffects(binary.code);
    return binary;
}

} // namespace osgCuda::detail

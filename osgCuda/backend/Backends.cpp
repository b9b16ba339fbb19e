#include "backend/Backends.h"

#include "backend/Gpus.h"
#include "backend/HostCopy.h"
#include "backend/cpu/CpuDevice.h"
#include "backend/gl/GlBackend.h"
#include "base/Errors.h"
#include "base/Suggestions.h"

namespace osgCuda {

const std::vector<detail::BackendInfo>& detail::backends()
{
    static const std::vector<BackendInfo> table{
        {Backend::Cuda, "cuda", gpuTraits, true, true, openGpu, makeInterop, makeGpuCompiler},
        {Backend::Gl, "gl", glTraits, false, true, [](int) { return openGl(); }, makeInPlace, makePtxCompiler},
        {Backend::CudaCopy, "cuda-copy", gpuTraits, true, false, openGpu, makeHostCopy, makeGpuCompiler},
        {Backend::Cpu, "cpu", cpuTraits, false, false, [](int) { return openCpu(); }, makeHostCopy,
         [] { return openCpu()->compiler(); }},
    };
    return table;
}

const detail::BackendInfo& detail::infoOf(Backend backend)
{
    for (const BackendInfo& info : backends())
        if (info.backend == backend)
            return info;
    return backends().front();
}

const char* backendName(Backend backend)
{
    return backend == Backend::Auto ? "auto" : detail::infoOf(backend).name;
}

Backend parseBackend(const std::string& name)
{
    std::vector<std::string> names{backendName(Backend::Auto)};
    for (const detail::BackendInfo& info : detail::backends())
        if (names.emplace_back(info.name) == name)
            return info.backend;
    if (name != names.front())
        detail::refuse({}, "unknown backend '{}'{}", name, detail::suggest(name, names));
    return Backend::Auto;
}

} // namespace osgCuda

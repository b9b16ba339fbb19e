#pragma once

#include <osgCuda/Export.h>

#include <optional>
#include <string>

namespace osgCuda {

/// Where kernels run. A backend that is named runs or fails; only Auto falls back.
enum class Backend {
    Auto,     ///< What OSGCUDA_BACKEND names, or else the best of the others that works.
    Cuda,     ///< CUDA on the GL context's own textures.
    CudaCopy, ///< CUDA, with the textures copied through host memory.
    Cpu,      ///< The same kernel source, compiled for the host.
    Gl        ///< The same, as compute shaders in the GL context.
};

/// "auto", "cuda", "cuda-copy", "cpu" or "gl".
OSGCUDA_EXPORT const char* backendName(Backend backend);

/// The reverse of backendName(). Throws Error for any other text.
OSGCUDA_EXPORT Backend parseBackend(const std::string& name);

struct Diagnosis
{
    std::optional<Backend> backend; ///< The one that would run; nothing if what was asked for cannot.
    std::string report;             ///< For people: the devices, each backend's verdict, and the remedies.
};

/// Examines the GL context that is current on this thread, as a node would.
OSGCUDA_EXPORT Diagnosis diagnose(Backend backend = Backend::Auto, int device = -1);

} // namespace osgCuda

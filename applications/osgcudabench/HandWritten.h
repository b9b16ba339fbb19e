#pragma once

#include "backend/cuda/Driver.h"

#include <osg/State>
#include <osg/Texture>

#include <functional>
#include <vector>

using osgCuda::detail::check;
using osgCuda::detail::cuda;

/// Functions of the driver that the library has no use for.
struct MoreDriver : osgCuda::detail::SharedLibrary
{
    MoreDriver() : SharedLibrary(cuda()) {}

    OSGCUDA_IMPORT(cuMemcpyDtoDAsync);
    OSGCUDA_IMPORT(cuStreamBeginCapture);
    OSGCUDA_IMPORT(cuStreamEndCapture);
    OSGCUDA_IMPORT(cuGraphInstantiateWithFlags);
    OSGCUDA_IMPORT(cuGraphExecUpdate);
    OSGCUDA_IMPORT(cuGraphLaunch);
    OSGCUDA_IMPORT(cuGraphDestroy);
    OSGCUDA_IMPORT(cuGraphExecDestroy);
};

inline const MoreDriver& more()
{
    static const MoreDriver driver;
    return driver;
}

/// What a hand-written baseline sets up once: the context, which stays current, a stream, and its kernels.
/// It frees whatever is handed to atEnd(), in reverse order.
class HandWritten
{
public:
    explicit HandWritten(const char* source);
    HandWritten(const HandWritten&) = delete;
    HandWritten& operator=(const HandWritten&) = delete;
    ~HandWritten();

    CUstream stream() const { return _stream; }
    CUfunction kernel(const char* name) const;
    void atEnd(std::function<void()> cleanUp) { _cleanUps.push_back(std::move(cleanUp)); }

    /// With blocks of 32x8 threads.
    void launch(CUfunction kernel, int threadsWide, int threadsHigh, void** arguments) const;

private:
    CUstream _stream = nullptr;
    CUmodule _module = nullptr;
    std::vector<std::function<void()>> _cleanUps;
};

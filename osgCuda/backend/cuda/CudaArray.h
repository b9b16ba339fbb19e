#pragma once

#include "backend/Device.h"
#include "backend/cuda/Context.h"

namespace osgCuda::detail {

/// A CUDA array with its texture and surface objects, each made when first asked for.
class CudaArray final : public Array
{
public:
    /// Allocates.
    CudaArray(const ContextPtr& context, const Shape& shape);
    /// Borrows a mapped texture's array.
    CudaArray(ContextPtr context, const Shape& shape, CUarray mapped);

    static CUDA_ARRAY3D_DESCRIPTOR describe(const Shape& shape);

    ImageView input() override;
    ImageView output() override;
    unsigned long long texture(const Sampling& sampling) override;
    unsigned long long surface() override;
    CUarray_st* cudaArray() override { return _array; }

private:
    CUDA_RESOURCE_DESC resource() const;

    ContextPtr _context;
    CUarray _array = nullptr;
    Handle<CUarray> _owned;
    std::optional<ByteTally> _tally;
    Handle<CUsurfObject> _surface;
    std::map<std::tuple<bool, bool, Sampling::Wrap, bool>, Handle<CUtexObject>> _textures;
};

Handle<CUtexObject> makeTexture(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource, Format format,
                                const Sampling& sampling);

} // namespace osgCuda::detail

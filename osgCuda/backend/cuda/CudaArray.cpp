#include "backend/cuda/CudaArray.h"

namespace osgCuda::detail {
namespace {

CUarray_format arrayFormat(Element element)
{
    if (isFloat(element))
        return element == Element::Half ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    switch (elementBytes(element)) {
    case 1: return isSigned(element) ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
    case 2: return isSigned(element) ? CU_AD_FORMAT_SIGNED_INT16 : CU_AD_FORMAT_UNSIGNED_INT16;
    default: return isSigned(element) ? CU_AD_FORMAT_SIGNED_INT32 : CU_AD_FORMAT_UNSIGNED_INT32;
    }
}

CUaddress_mode addressMode(Sampling::Wrap wrap)
{
    switch (wrap) {
    case Sampling::Wrap::Repeat: return CU_TR_ADDRESS_MODE_WRAP;
    case Sampling::Wrap::Mirror: return CU_TR_ADDRESS_MODE_MIRROR;
    case Sampling::Wrap::Border: return CU_TR_ADDRESS_MODE_BORDER;
    default: return CU_TR_ADDRESS_MODE_CLAMP;
    }
}

} // namespace

Handle<CUtexObject> makeTexture(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource, Format format,
                                const Sampling& sampling)
{
    CUDA_TEXTURE_DESC description{};
    std::fill_n(description.addressMode, 3, addressMode(sampling.wrap));
    if (resource.resType != CU_RESOURCE_TYPE_ARRAY) // A table has one row, and no border above it.
        description.addressMode[1] = CU_TR_ADDRESS_MODE_CLAMP;
    description.filterMode = sampling.linearFilter ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    if (!sampling.normalizedRead && !isFloat(format.element))
        description.flags |= CU_TRSF_READ_AS_INTEGER;
    if (sampling.normalizedCoordinates)
        description.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    CUtexObject object = 0;
    check(cuda().cuTexObjectCreate(&object, &resource, &description, nullptr), "create a texture object");
    return {context, object, cuda().cuTexObjectDestroy};
}

CudaArray::CudaArray(const ContextPtr& context, const Shape& shape) : CudaArray(context, shape, nullptr)
{
    const CUDA_ARRAY3D_DESCRIPTOR descriptor = describe(shape);
    check(cuda().cuArray3DCreate(&_array, &descriptor),
          fmt::format("allocate an image of {}", sizeName(shape)).c_str());
    _owned = {context, _array, cuda().cuArrayDestroy};
    _tally.emplace(shape.bytes());
}

CudaArray::CudaArray(ContextPtr context, const Shape& shape, CUarray mapped)
    : Array(shape), _context(std::move(context)), _array(mapped)
{
}

CUDA_ARRAY3D_DESCRIPTOR CudaArray::describe(const Shape& shape)
{
    CUDA_ARRAY3D_DESCRIPTOR descriptor{};
    descriptor.Width = static_cast<std::size_t>(shape.width);
    descriptor.Height = static_cast<std::size_t>(shape.height);
    descriptor.Format = arrayFormat(shape.format.element);
    descriptor.NumChannels = static_cast<unsigned>(storedChannels(shape.format.layout));
    descriptor.Depth = shape.isFlat() ? 0 : static_cast<std::size_t>(shape.depth);
    descriptor.Flags = CUDA_ARRAY3D_SURFACE_LDST | (shape.kind == ImageKind::Array ? CUDA_ARRAY3D_LAYERED : 0) |
                       (shape.kind == ImageKind::Cube ? CUDA_ARRAY3D_CUBEMAP : 0);
    return descriptor;
}

CUDA_RESOURCE_DESC CudaArray::resource() const
{
    CUDA_RESOURCE_DESC description{};
    description.resType = CU_RESOURCE_TYPE_ARRAY;
    description.res.array.hArray = _array;
    return description;
}

ImageView CudaArray::input()
{
    Sampling sampling;
    sampling.normalizedRead = !isInteger(shape().format.element);
    sampling.normalizedCoordinates = shape().kind == ImageKind::Cube;
    return viewOf(texture(sampling));
}

ImageView CudaArray::output()
{
    return viewOf(surface());
}

unsigned long long CudaArray::texture(const Sampling& sampling)
{
    Handle<CUtexObject>& cached =
        _textures[{sampling.normalizedRead, sampling.linearFilter, sampling.wrap, sampling.normalizedCoordinates}];
    if (!cached)
        cached = makeTexture(_context, resource(), shape().format, sampling);
    return cached.get();
}

unsigned long long CudaArray::surface()
{
    if (!_surface) {
        const CUDA_RESOURCE_DESC array = resource();
        CUsurfObject object = 0;
        check(cuda().cuSurfObjectCreate(&object, &array), "create a surface object");
        _surface = {_context, object, cuda().cuSurfObjectDestroy};
    }
    return _surface.get();
}

} // namespace osgCuda::detail

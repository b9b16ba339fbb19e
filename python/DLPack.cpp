#include "DLPack.h"

#include "NumberTypes.h"

#include <dlpack/dlpack.h>

namespace {

constexpr const char* unusedCapsule = "dltensor"; // A consumer renames it, and then calls the deleter itself.

struct Export
{
    osgCuda::detail::Tensor tensor;
    DLManagedTensor managed = {};
};

void dropCapsule(PyObject* capsule)
{
    if (PyCapsule_IsValid(capsule, unusedCapsule) == 0)
        return;
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, unusedCapsule));
    managed->deleter(managed);
}

} // namespace

pybind11::object toCapsule(const osgCuda::detail::Tensor& tensor)
{
    const NumberType& type = numberTypes().at(tensor.type);
    auto* own = new Export{tensor};
    own->managed = {{const_cast<void*>(tensor.data),
                     {tensor.gpu < 0 ? kDLCPU : kDLCUDA, std::max(tensor.gpu, 0)},
                     static_cast<int>(tensor.shape.size()),
                     {type.code, static_cast<std::uint8_t>(8 * type.bytes), 1},
                     own->tensor.shape.data(),
                     nullptr,
                     0},
                    own,
                    [](DLManagedTensor* managed) { delete static_cast<Export*>(managed->manager_ctx); }};
    return pybind11::reinterpret_steal<pybind11::object>(PyCapsule_New(&own->managed, unusedCapsule, dropCapsule));
}

osgCuda::detail::Tensor fromCapsule(const pybind11::handle& capsule)
{
    const auto* managed = static_cast<const DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), unusedCapsule));
    if (managed == nullptr)
        throw pybind11::error_already_set();
    const DLTensor& given = managed->dl_tensor;
    osgCuda::detail::Tensor tensor{static_cast<const char*>(given.data) + given.byte_offset,
                                   given.device.device_type == kDLCUDA ? given.device.device_id : -1,
                                   0,
                                   {given.shape, given.shape + given.ndim}};
    if (given.strides != nullptr)
        tensor.strides.assign(given.strides, given.strides + given.ndim);
    for (const auto& [name, type] : numberTypes())
        if (type.code == given.dtype.code && 8 * type.bytes == given.dtype.bits && given.dtype.lanes == 1)
            tensor.type = name;
    return tensor;
}

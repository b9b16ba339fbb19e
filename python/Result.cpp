#include "Result.h"

#include "NumberTypes.h"
#include "model/Provenance.h"

#include <osgCuda/Files>

Result::Result(osg::BufferData* data) : _data(data)
{
    osg::Image* image = data->asImage();
    if (image == nullptr)
        return;
    // PyTorch takes no negative stride; and Image::flipVertical() swaps byte by byte.
    const auto rows = static_cast<unsigned>(image->t());
    std::vector<unsigned char> row(image->getRowStepInBytes());
    for (unsigned z = 0; z < static_cast<unsigned>(image->r()); ++z)
        for (unsigned y = 0; y < rows / 2; ++y) {
            std::copy_n(image->data(0, y, z), row.size(), row.data());
            std::copy_n(image->data(0, rows - 1 - y, z), row.size(), image->data(0, y, z));
            std::copy_n(row.data(), row.size(), image->data(0, rows - 1 - y, z));
        }
    image->setOrigin(osg::Image::TOP_LEFT);
}

pybind11::buffer_info Result::describe() const
{
    const osg::Image* image = _data->asImage();
    const auto [format, code, bytes] =
        numberTypes().at(image != nullptr ? image->getDataType() : _data->asArray()->getDataType());
    std::vector<pybind11::ssize_t> shape{_data->getTotalDataSize() / bytes};
    if (image != nullptr) {
        shape = {image->t(), image->s()};
        if (const unsigned channels = osg::Image::computeNumComponents(image->getPixelFormat()); channels > 1)
            shape.push_back(channels);
        if (bool sliced = false; image->getUserValue(osgCuda::detail::hasSlices, sliced))
            shape.insert(shape.begin(), image->r());
    }
    std::vector<pybind11::ssize_t> strides(shape.size(), bytes);
    for (std::size_t axis = shape.size() - 1; axis > 0; --axis)
        strides[axis - 1] = strides[axis] * shape[axis];
    static double nothing; // An empty array has no memory, and a buffer needs an address.
    void* memory = shape[0] > 0 ? const_cast<void*>(_data->getDataPointer()) : &nothing;
    return {memory, bytes, format, static_cast<pybind11::ssize_t>(shape.size()), shape, strides};
}

void Result::save(const std::string& file) const
{
    if (_data->asImage() != nullptr)
        osgCuda::writeImage(*_data->asImage(), file);
    else
        osgCuda::writeArray(*_data->asArray(), file);
}

#include <osgCuda/Value.h>

#include "base/Errors.h"

#include <algorithm>

namespace osgCuda {

Value::Value(const osg::Matrixd& matrix) : _size(16)
{
    std::copy_n(matrix.ptr(), _size, _numbers.begin());
}

Value::Value(const std::vector<double>& numbers) : _size(numbers.size())
{
    if (_size == 0 || (_size > 4 && _size != 16))
        detail::refuse({}, "a parameter has 1 to 4 numbers, or 16 for a matrix, not {}", _size);
    std::copy(numbers.begin(), numbers.end(), _numbers.begin());
}

Value Value::devicePointer(void* address)
{
    Value value;
    value._size = 0;
    value._pointer = address;
    return value;
}

bool Value::operator==(const Value& other) const
{
    return _size == other._size && _numbers == other._numbers && _pointer == other._pointer;
}

} // namespace osgCuda

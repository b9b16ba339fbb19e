#include "files/Ply.h"

#include "base/Errors.h"
#include "model/Provenance.h"

namespace osgCuda::detail {

std::string toPly(const osg::Array& points, const Origin& origin)
{
    auto lanes = static_cast<unsigned>(points.getDataSize());
    if (lanes == 1)
        points.getUserValue(lastExtent, lanes);
    if (points.getDataType() != GL_FLOAT || (lanes != 3 && lanes != 4))
        refuse(origin, "a .ply holds the points of a float3 or float4 buffer; use a .npy");
    return fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
                       "property float x\nproperty float y\nproperty float z\n{}end_header\n",
                       points.getTotalDataSize() / sizeof(float) / lanes,
                       lanes == 4 ? "property float intensity\n" : "")
        .append(static_cast<const char*>(points.getDataPointer()), points.getTotalDataSize());
}

} // namespace osgCuda::detail

#include "runtime/Finite.h"

#include "base/Errors.h"

#include <cmath>

namespace osgCuda::detail {
namespace {

/// What a resource is made of, if that is floats.
std::optional<Type> floatsOf(const Resource& resource)
{
    if (resource.buffer() != nullptr)
        return isFloating(resource.buffer()->type.scalar) ? std::optional(resource.buffer()->type) : std::nullopt;
    const Format format = resource.image()->shape.format;
    if (!isFloat(format.element))
        return std::nullopt;
    return numberType(format.element == Element::Half ? Scalar::Half : Scalar::Float,
                      static_cast<unsigned>(storedChannels(format.layout)));
}

std::string placeIn(const Resource& resource, std::size_t index)
{
    if (resource.buffer() != nullptr)
        return fmt::format("index {}", index);
    const Shape& shape = resource.image()->shape;
    const std::size_t row = index / shape.width;
    return shape.isFlat()
               ? fmt::format("pixel ({}, {})", index % shape.width, row)
               : fmt::format("voxel ({}, {}, {})", index % shape.width, row % shape.height, row / shape.height);
}

} // namespace

void requireFinite(const Frame& frame, std::size_t call)
{
    const std::vector<Argument>& arguments = frame.plan.launches[call].arguments;
    for (const Operand& output : frame.program.calls[call].outputs) {
        const Resource& resource = frame.program[output.resource()];
        const std::optional<Type> type = floatsOf(resource);
        const auto argument = std::find_if(arguments.begin(), arguments.end(),
                                           [&](const Argument& a) { return a.operand.is(resource.id); });
        // A filter's own intermediates have names that users cannot write.
        if (!type || argument == arguments.end() || resource.name.find(' ') != std::string::npos)
            continue;
        const Memory copy = frame.device.allocateHost(resource.bytes());
        if (argument->storage() == Storage::Memory)
            frame.device.download(copy, frame.resources.memory(resource.id));
        else
            frame.device.download(copy, frame.resources.array(resource.id));
        frame.device.fence()(true);

        const std::size_t step = numberType(type->scalar).bytes;
        for (std::size_t at = 0; at < copy.bytes; at += step)
            if (const double value = loadNumber(type->scalar, static_cast<const char*>(copy.address()) + at);
                !std::isfinite(value))
                fail("it leaves {} in '{}', at {}", std::isnan(value) ? "NaN" : "infinity", resource.name,
                     placeIn(resource, at / type->bytes));
    }
}

} // namespace osgCuda::detail

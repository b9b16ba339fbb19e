#pragma once

#include "plan/Plan.h"
#include "plan/Shapes.h"

#include <functional>

namespace osgCuda::detail {

/// From a program to its plan, for a draw and for check() alike. It remembers what compiled code has shown of the
/// passes, until they have a new revision.
class Planner
{
public:
    /// Compiles a specialized program, and tells of each call's kernel; or of nothing while that is under way.
    using Compile = std::function<std::optional<std::vector<KernelFacts>>(const Program&)>;

    explicit Planner(const DeviceTraits& traits) : _traits(traits) {}

    /// Starts anew for a program, which must last until the next start, and the shapes from chooseShapes().
    void start(const Program& program, ResourceTable<Shape> shapes);
    const ResourceTable<Shape>& shapes() const { return _shapes; }

    /// Nothing while kernels compile. Throws Error for whatever cannot work, before anything runs.
    std::optional<Plan> plan(const Compile& compile);
    /// The specialized program that the plan is for.
    const Program& program() const { return *_specialized; }

private:
    bool reviveCallsWithEffects(const std::vector<KernelFacts>& kernels);

    DeviceTraits _traits;
    const Program* _general = nullptr;
    ResourceTable<Shape> _shapes;
    std::optional<Program> _specialized;
    unsigned long _revision = 0;
    std::set<std::size_t> _passesWithEffects;
};

/// Throws Error if a parameter has a value that a kernel cannot take.
void checkParameters(const Plan& plan, const std::vector<Value>& parameters);

} // namespace osgCuda::detail

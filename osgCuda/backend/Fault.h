// The words of a check's report, which are the same on every backend.
#pragma once

#include "program/Program.h"
#include "ptx/Module.h"
#include "ptx/Report.h"

#include <array>

namespace osgCuda::detail {

/// Memory that a kernel may stray from.
struct Bounds
{
    std::string name; ///< "'hits'" or "shared memory".
    std::size_t bytes = 0;
    std::size_t count = 0; ///< Of a resource's elements or pixels.

    static Bounds of(const Resource& resource);
};

/// An access at `offset` that is outside, or else misaligned. With no offset, it is somewhere outside.
std::string describeStray(bool writes, const Bounds& bounds, std::optional<std::ptrdiff_t> offset);

std::string describeUndeclaredWrite(const Bounds& bounds);

std::string describeTimeLimit(double seconds);

/// `bounds` are those of the site's regions.
std::string describeEvent(const ptx::Module& module, const ptx::Site& site, const ptx::Report::Event& event,
                          const std::vector<Bounds>& bounds, double timeLimit);

/// Throws the fault of a report, or else returns those of its warnings that `hasWarned` does not yet mark.
std::vector<std::string> findingsIn(const ptx::Report& report, std::array<bool, 2>& hasWarned,
                                    const std::function<std::string(const ptx::Report::Event&)>& describe);

/// "k.cu:3: CAUSE, in thread (7, 0, 0) of the grid"
std::string locateFault(const Origin& origin, const std::string& cause, const std::array<unsigned, 3>& thread);

} // namespace osgCuda::detail

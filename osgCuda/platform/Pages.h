#pragma once

#include <cstddef>

namespace osgCuda::detail {

std::size_t physicalMemory();

/// Address space for a stack, with a guard page at its bottom. Only touched pages cost memory. Null if there is none.
void* mapStack(std::size_t bytes);
void unmapStack(void* base, std::size_t bytes) noexcept;

} // namespace osgCuda::detail

#pragma once

#include <cstddef>
#include <memory>

namespace osgCuda::detail {

std::size_t physicalMemory();

/// Zeroed pages between two margins that read as zeros and cost no memory. Null if there are none.
std::shared_ptr<void> mapWithMargins(std::size_t bytes, std::size_t margin);

/// Address space for a stack, with a guard page at its bottom. Only touched pages cost memory. Null if there is none.
void* mapStack(std::size_t bytes);
void unmapStack(void* base, std::size_t bytes) noexcept;

} // namespace osgCuda::detail

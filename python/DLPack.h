#pragma once

#include "offline/Tensors.h"

#include <pybind11/pybind11.h>

/// What __dlpack__() returns. It keeps the tensor's memory until its consumer is done.
pybind11::object toCapsule(const osgCuda::detail::Tensor& tensor);

/// Valid while the capsule lives, which stays unused. Its type is 0 if GL has no name for it.
osgCuda::detail::Tensor fromCapsule(const pybind11::handle& capsule);

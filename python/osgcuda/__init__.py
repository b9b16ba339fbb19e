"""Renders a .osgcuda pipeline without a window, with its frames as arrays."""

from ._core import Error
from ._frame import Array, Camera, DeviceArray, Frame
from ._renderer import Renderer

__all__ = ["Array", "Camera", "DeviceArray", "Error", "Frame", "Renderer"]

Error.__module__ = __name__

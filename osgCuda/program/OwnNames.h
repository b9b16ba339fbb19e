#pragma once

#include <string>

namespace osgCuda::detail {

/// The image that a PostProcessNode shows in place of one that cannot live in its texture.
inline const std::string displayCopy = "osgcuda_display";
/// Among the results of a node whose `scene` is data, the frame that a PostProcessNode would show.
inline const std::string displayResult = "the display";
/// Among the results, before the name of a buffer, the buffer that holds its length.
inline const std::string lengthResult = "the length of ";
/// Among the results, the image that the inspector has chosen.
inline const std::string probeResult = "the probe";

} // namespace osgCuda::detail

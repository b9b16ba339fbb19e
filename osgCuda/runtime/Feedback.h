#pragma once

#include "runtime/Offers.h"
#include "runtime/PendingDraws.h"
#include "runtime/ResultQueue.h"

namespace osgCuda::detail {

/// What draws send back to a node. It outlives the node for as long as a draw needs it.
struct Feedback
{
    NodeStatus status;
    ResultQueue results{status};
    PendingDraws draws;
    OfferBoard offers;
};

} // namespace osgCuda::detail

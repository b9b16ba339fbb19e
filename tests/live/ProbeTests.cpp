#include "live/Probe.h"
#include "support/Catch.h"
#include "support/Host.h"

#include <cmath>

TEST_CASE("A probe gives the value at a place, and the range of the finite ones")
{
    const std::vector<float> values{1, 2, -3.5F, 4, NAN, 6, 0.25F, INFINITY};
    const osgCuda::detail::Probe probe(*makeImage(2, 2, GL_RG, GL_FLOAT, values.data()));
    CHECK(probe.valueAt({0.75F, 0.25F}) == "(1, 0): -3.5, 4");
    CHECK(probe.valueAt({-1, 1}) == "(0, 1): nan, 6");
    CHECK(probe.range() == "-3.5 to 6, with 2 NaN or infinite");
}

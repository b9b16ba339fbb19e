#include "support/Catch.h"
#include "support/Host.h"

#include <osgCuda/Files>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

namespace {

struct Shown
{
    std::string out;
    std::vector<std::array<unsigned char, 3>> pixels;
};

Shown runExample(const std::string& name)
{
    const std::filesystem::path file =
        programFolder() / "../screenshots" / (osgCuda::backendName(backendUnderTest()) + ("-" + name) + ".png");
    std::filesystem::create_directories(file.parent_path());
    const Ran ran = run({"example_" + name, file});
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    CHECK(ran.err.empty());
    return {ran.out, valuesOf<std::array<unsigned char, 3>>(*osgCuda::readImage(file))};
}

template <class Condition> double shareOf(const Shown& shown, Condition condition)
{
    return static_cast<double>(std::count_if(shown.pixels.begin(), shown.pixels.end(), condition)) /
           static_cast<double>(shown.pixels.size());
}

} // namespace

TEST_CASE("example_texture shows bright echoes and dim green")
{
    const Shown shown = runExample("texture");
    const double bright = shareOf(shown, [](const auto& p) { return p[0] == 153 && p[1] == 255; });
    CHECK(bright > 0.03);
    CHECK(bright + shareOf(shown, [](const auto& p) { return p[0] == 0 && p[1] <= 115; }) == Approx(1));
}

TEST_CASE("example_luminance shows greys")
{
    const Shown shown = runExample("luminance");
    CHECK(shareOf(shown, [](const auto& p) { return p[0] == p[1] && p[1] == p[2]; }) == 1);
    CHECK(std::set(shown.pixels.begin(), shown.pixels.end()).size() > 100);
}

TEST_CASE("example_stencil counts the crossings of five strips with four")
{
    const Shown shown = runExample("stencil");
    CHECK(shown.out == "20 crossings\n");
    CHECK(shareOf(shown, [](const auto& p) { return p[0] == 255; }) == Approx(20.0 / (960 * 540)));
}

TEST_CASE("example_nvcc leaves four levels", "[cuda]")
{
    const Variable unchecked("OSGCUDA_CHECKED", "0"); // Checks would say that they do not cover a callback.
    const Shown shown = runExample("nvcc");
    CHECK(shareOf(shown, [](const auto& p) { return p[0] % 85 + p[1] % 85 + p[2] % 85 == 0; }) == 1);
    CHECK(std::set(shown.pixels.begin(), shown.pixels.end()).size() > 10);
}

TEST_CASE("Example_npp's mean and deviation are those of its picture", "[cuda][npp]")
{
    const Variable unchecked("OSGCUDA_CHECKED", "0"); // Checks would say that they do not cover a callback.
    const Shown shown = runExample("npp");
    double sum = 0;
    double squares = 0;
    for (const auto& pixel : shown.pixels) {
        sum += pixel[0];
        squares += pixel[0] * pixel[0];
    }
    const auto count = static_cast<double>(shown.pixels.size());
    std::string word;
    double mean = 0;
    double deviation = 0;
    std::istringstream(shown.out) >> word >> mean >> word >> deviation;
    CHECK(mean > 10);
    CHECK(mean == Approx(sum / count).epsilon(1e-5));
    CHECK(deviation == Approx(std::sqrt(squares / count - sum * sum / count / count)).epsilon(1e-5));
}

// `osgcuda view`, and the same panel in stock osgviewer, worked by real keys.
#include "support/Command.h"
#include "support/Screen.h"

namespace {

constexpr int width = 640;
constexpr int height = 360;

std::string pipelineWith(const std::string& code)
{
    return "[scene]\nmodel = \"" + dataFile("harbour.osgt") +
           "\"\n[parameters]\nblue = { value = 0, min = 0, max = 10 }\n"
           "radius = { value = 1, min = 0, max = 3 }\n[[pass]]\npixel = 'make_float3(0, 1, 0)'\noutput = "
           "'a'\n[[pass]]\n"
           "filter = 'box'\ninput = 'scene'\noutput = 'soft'\nradius = 'radius'\n[[pass]]\npixel = '" +
           code + "'\noutput = 'result'\n";
}

std::string tinted(const char* red)
{
    return pipelineWith(std::string("scene.height - pixel.y > 340 ? make_float3(") + red +
                        ", 0, blue) : make_float3(soft)");
}

/// At the bottom, where the panel never is.
auto isColour(int red, int green, int blue)
{
    return [=](const Bytes& seen) { return seen[0] == red && seen[1] == green && seen[2] == blue; };
}

/// Whether the top of the window has the red letters of an error.
bool hasError(const Bytes& seen)
{
    int count = 0;
    for (std::size_t i = std::size_t{3} * width * (height - 26); i < seen.size(); i += 3)
        count += seen[i] > 160 && seen[i] > seen[i + 1] + 60 ? 1 : 0;
    return count > 100;
}

void press(Words keys)
{
    keys.insert(keys.begin(), {"xdotool", "mousemove", "500", "300", "key", "--delay", "60"});
    REQUIRE(run(keys).status == 0);
}

} // namespace

TEST_CASE("In a window, keys adjust parameters, step through images and save a screenshot, and saves show at once")
{
    const std::string program = GENERATE("view", "osgviewer");
    const Screen screen;
    const Folder folder;
    const std::string file = folder.write("work.osgcuda", tinted("0.2f"));
    Process viewer(program == "view"
                       ? Words{"env", "-C", folder / "", programFolder() / "osgcuda", "view", file, "--size", "640x360"}
                       : Words{"env", "-C", folder / "", "osgviewer", "--window", "0", "0", "640", "360",
                               "--run-on-demand", file});
    const auto shows = [&](const char* name, const std::function<bool(const Bytes&)>& wanted) {
        return screen.shows(program + "-" + name, width, height, wanted);
    };
    REQUIRE(shows("start", isColour(51, 0, 0)));
    if (program == "osgviewer")
        press({"Tab"});
    // A step is a fiftieth of the range, and a radius stays whole and in its range.
    press({"Left", "Right", "Right", "Down", "Right", "Right", "Right"});
    REQUIRE(shows("adjusted", isColour(51, 0, 102)));
    press({"Next"});
    REQUIRE(shows("intermediate", [](const Bytes& seen) { return seen[0] == 255 && seen[1] == 255; })); // The depth.
    press({"Prior"});
    REQUIRE(shows("back", isColour(51, 0, 102)));

    press({"p"});
    REQUIRE(eventually([&] { return contentOf(folder / "work-1.png").find("IEND") != std::string::npos; }));
    const Bytes saved = pixelsOf<unsigned char>(folder / "work-1.png");
    CHECK(saved.size() == std::size_t{3} * width * height);
    CHECK(isColour(51, 0, 102)(saved));
    CHECK(saved.at(std::size_t{3} * width * (height - 1) + 2) == saved.at(saved.size() - 1)); // No panel.

    folder.write("work.osgcuda", pipelineWith("sceen"));
    CHECK(shows("broken", [](const Bytes& seen) { return hasError(seen) && isColour(51, 0, 102)(seen); }));
    folder.write("work.osgcuda", tinted("0.8f"));
    CHECK(shows("mended", [](const Bytes& seen) { return !hasError(seen) && isColour(204, 0, 102)(seen); }));

    // OSG's stats overlay has a line for each pass, in green letters.
    press({"Tab", "s", "s", "s"});
    const auto hasStats = [](const Bytes& seen) {
        int count = 0;
        for (std::size_t y = height * 2 / 3; y < height; ++y)
            for (std::size_t i = 3 * y * width; i < 3 * (y * width + 60); i += 3)
                count +=
                    seen[i + 1] > 100 && std::abs(seen[i] * 73 - seen[i + 1] * 46) < 600 && seen[i + 2] < 50 ? 1 : 0;
        return count > 3;
    };
    CHECK(shows("stats", hasStats));
    press({"Escape"});
    CHECK(viewer.wait() == 0);
    CHECK_THAT(viewer.err(), has("work.osgcuda:15: ") && has("did you mean 'scene'?"));
}

TEST_CASE("view ends with the status of what went wrong")
{
    const Screen screen;
    const Folder folder;
    const auto view = [&](const std::string& text, Words words) {
        words.insert(words.begin(), {"view", folder.write("a.osgcuda", text), "--frames", "2", "--size", "64x64"});
        return osgcuda(words);
    };
    CHECK(view(tinted("0"), {}).status == 0);
    CHECK(view(pipelineWith("sceen"), {}).status == 2);
    CHECK(view(tinted("0"), {"--backend", "cuda-copy", "--device", "99"}).status == 3);
}

TEST_CASE("view says so if there is no display")
{
    const Variable display("DISPLAY", "");
    const Ran ran = osgcuda({"view", dataFile("plain.osgcuda")});
    CHECK(ran.status == 3);
    CHECK_THAT(ran.err, has("is DISPLAY set?"));
}

TEST_CASE("A chosen float image shows NaN and infinity in their colours, and can be scaled to its range")
{
    const Screen screen;
    const Folder folder;
    const std::string file =
        folder.write("a.osgcuda", "[images]\nlevels = { format = 'r32f' }\n[[pass]]\noutput = 'levels'\npixel = "
                                  "'pixel.x < 100 ? sqrtf(-1 - pixel.x) : pixel.x < 200 ? 1 / float(pixel.x / 200) : "
                                  "pixel.x < 300 ? 10 : pixel.x < 400 ? 14 : 30'\n"
                                  "[[pass]]\npixel = '0.2f'\noutput = 'result'");
    Process viewer({"osgcuda", "view", file, "--size", "640x360"});
    const auto hasBands = [](int middle) {
        return [=](const Bytes& seen) {
            const auto at = [&](long x) { return Bytes(seen.begin() + 3 * x, seen.begin() + 3 * x + 3); };
            return at(50) == Bytes{255, 0, 255} && at(150) == Bytes{0, 255, 255} && at(350) == Bytes(3, middle);
        };
    };
    REQUIRE(screen.shows("values-start", width, height, isColour(51, 51, 51)));
    press({"Next"});
    REQUIRE(screen.shows("values", width, height, hasBands(255)));
    press({"n"});
    CHECK(screen.shows("values-scaled", width, height, hasBands(51)));
}

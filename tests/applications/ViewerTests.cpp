// Stock osgviewer in a real window, on an X server of the test's own. Screenshots stay in the build's screenshots/.
#include "support/Catch.h"
#include "support/Host.h"

#include <osgCuda/Files>

#include <arpa/inet.h>

namespace {

/// Xvfb, with its screen in a file.
class Screen
{
public:
    Screen()
    {
        REQUIRE(eventually([&] { return _server.out().find('\n') != std::string::npos; }));
        _display.emplace("DISPLAY", ":" + std::to_string(std::stoi(_server.out())));
    }

    /// The top left of the screen, as RGB with the bottom row first.
    osg::ref_ptr<osg::Image> grab(int width, int height) const
    {
        // An XWD file: a header of big-endian words, a colour table, then rows of BGRX.
        const std::string file = contentOf(_folder / "Xvfb_screen0");
        const auto word = [&](std::size_t index) {
            std::uint32_t value = 0;
            std::memcpy(&value, &file.at(4 * index), 4);
            return std::size_t{ntohl(value)};
        };
        Bytes pixels;
        for (auto y = static_cast<std::size_t>(height); y-- > 0;)
            for (std::size_t x = 0; x < static_cast<std::size_t>(width); ++x)
                for (const std::size_t channel : {2U, 1U, 0U})
                    pixels.push_back(
                        static_cast<unsigned char>(file.at(word(0) + 12 * word(19) + y * word(12) + 4 * x + channel)));
        return makeImage(width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    }

    /// Waits until the window at the top left shows just such a picture, and keeps a screenshot.
    bool shows(const std::string& name, int width, int height, const std::function<bool(const Bytes&)>& wanted) const
    {
        osg::ref_ptr<osg::Image> last;
        const bool seen = eventually([&] { return wanted(valuesOf<unsigned char>(*(last = grab(width, height)))); });
        const std::filesystem::path folder = programFolder() / "../screenshots";
        std::filesystem::create_directories(folder);
        osgCuda::writeImage(*last, folder / (osgCuda::backendName(backendUnderTest()) + ("-" + name) + ".png"));
        return seen;
    }

private:
    Folder _folder;
    Process _server{{"Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset", "-fbdir",
                     _folder / ""}};
    std::optional<Variable> _display;
    Variable _plugins{"OSG_LIBRARY_PATH",
                      (programFolder() / "../lib").string() + ":" +
                          (std::getenv("OSG_LIBRARY_PATH") != nullptr ? std::getenv("OSG_LIBRARY_PATH") : "")};
    // A GPU is not what Xvfb renders with, unless it is named.
    Variable _vendor{"__GLX_VENDOR_LIBRARY_NAME", backendUnderTest() == osgCuda::Backend::Cuda ? "nvidia" : "mesa"};
};

Bytes headless(const std::string& pipeline, int width, int height)
{
    const Folder folder;
    REQUIRE(run({"osgcuda", "render", dataFile(pipeline), "--size",
                 std::to_string(width) + "x" + std::to_string(height), "-o", folder / "a.png"})
                .status == 0);
    return valuesOf<unsigned char>(*osgCuda::readImage(folder / "a.png"));
}

/// Two GL drivers may differ along edges, but not in one channel of fifty.
auto like(const Bytes& expected)
{
    return [expected](const Bytes& seen) {
        std::size_t different = 0;
        auto wanted = expected.begin();
        for (const unsigned char value : seen)
            different += std::abs(value - *wanted++) > 8 ? 1 : 0;
        return different < seen.size() / 50;
    };
}

std::vector<std::string> osgviewer(const std::string& file)
{
    return {"osgviewer", "--window", "0", "0", "640", "360", file};
}

} // namespace

TEST_CASE("osgviewer shows the processed scene, and follows its window's size and its camera")
{
    const Screen screen;
    Process viewer(osgviewer(dataFile("invert.osgcuda")));
    REQUIRE(screen.shows("home", 640, 360, like(headless("invert.osgcuda", 640, 360))));

    REQUIRE(run({"xdotool", "mousemove", "300", "200", "search", "--class", "osgViewer", "windowsize", "960", "540"})
                .status == 0);
    const auto atHome = like(headless("invert.osgcuda", 960, 540));
    REQUIRE(screen.shows("resized", 960, 540, atHome));

    // The sky is (0.80, 0.90, 0.96), and must still be inverted in the top left corner.
    run({"xdotool", "mousedown", "1", "sleep", "0.2", "mousemove", "330", "210", "sleep", "0.2", "mousemove", "420",
         "230", "sleep", "0.5", "mouseup", "1"});
    CHECK(screen.shows("turned", 960, 540, [&](const Bytes& seen) {
        return !atHome(seen) && seen.at(std::size_t{3} * 960 * 539) == 255 - 204;
    }));
    run({"xdotool", "key", "Escape"});
    CHECK(viewer.wait() == 0);
    CHECK(viewer.err().empty());
}

TEST_CASE("After a kernel that does not compile, osgviewer goes on showing the scene")
{
    const Folder folder;
    folder.write("harbour.osgt", contentOf(dataFile("harbour.osgt")));
    const std::string kernel = folder.write("invert.cu", "\n\nnot CUDA");
    const Screen screen;
    const Process viewer(osgviewer(folder.write("a.osgcuda", contentOf(dataFile("invert.osgcuda")))));
    REQUIRE(eventually([&] { return !viewer.err().empty(); }));
    CHECK(screen.shows("unprocessed", 640, 360, like(headless("plain.osgcuda", 640, 360))));
    CHECK(viewer.err().rfind(kernel + ":3: ") == 0);
}

TEST_CASE("B1: with GL on Mesa and CUDA present, auto gives the same picture through cuda-copy, and says why once",
          "[cuda]")
{
    const Bytes expected = headless("invert.osgcuda", 640, 360);
    const Screen screen;
    const Variable mesa("__GLX_VENDOR_LIBRARY_NAME", "mesa");
    std::vector<Bytes> pictures;
    for (const std::string backend : {"cpu", "auto"}) {
        const Variable named("OSGCUDA_BACKEND", backend);
        REQUIRE(eventually([&] { return !like(expected)(valuesOf<unsigned char>(*screen.grab(640, 360))); }));
        const Process viewer(osgviewer(dataFile("invert.osgcuda")));
        REQUIRE(screen.shows("on-mesa", 640, 360, like(expected)));
        pictures.push_back(valuesOf<unsigned char>(*screen.grab(640, 360)));
        const std::string said = viewer.err();
        if (backend == "auto") {
            CHECK_THAT(said, has("using the cuda-copy backend") && has("llvmpipe") && has("__NV_PRIME_RENDER_OFFLOAD"));
            CHECK(said.find('\n') + 1 == said.size());
        }
    }
    CHECK((pictures[0] == pictures[1]));
}

// Pictures through the plugin for OpenImageIO. pictures.py makes them, and says what they show.
#include "support/Command.h"

#include <osgDB/FileNameUtils>

namespace {

std::vector<std::string> samplesIn(const Folder& folder)
{
    const Ran ran = run({"/usr/bin/python3", testFile("files/pictures.py"), folder / ""});
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    std::vector<std::string> files;
    for (const std::string& name : folder.names())
        if (osgDB::getFileExtension(name) != "npy")
            files.push_back(folder / name);
    return files;
}

auto contentOfImage(const std::string& file)
{
    const osg::ref_ptr<osg::Image> image = osgCuda::readImage(file);
    return std::tuple(image->s(), image->t(), image->getDataType(), valuesOf<unsigned char>(*image));
}

} // namespace

TEST_CASE("Each format reads with its real depth, alpha and orientation, and is refused by name if it is cut off")
{
    const Folder folder;
    const std::vector<std::string> files = samplesIn(folder);
    CHECK(files.size() == 35);
    for (const std::string& file : files) {
        INFO(file);
        CHECK((contentOfImage(file) == contentOfImage(file + ".npy")));
        const std::string whole = contentOf(file);
        for (const std::size_t length : {std::size_t{0}, std::size_t{20}, whole.size() / 2}) {
            const std::string cut = folder.write("cut." + osgDB::getFileExtension(file), whole.substr(0, length));
            CHECK_THAT(errorFrom([&] { osgCuda::readImage(cut); }), has(cut + ": cannot read it as a picture"));
        }
    }
}

TEST_CASE("EXR and TIFF are written with exact values, and the formats of bytes without loss")
{
    const Folder folder;
    const std::vector<float> floats{-3, 1e-20F, 70000.125F, 0.5, 1, 2, 3, 0};
    const std::vector<unsigned> integers{16777217, 4294967295, 0, 1, 2, 3, 4, 5};
    const Bytes bytes{200, 100, 50, 3, 1, 2, 3, 255};
    using Sample = std::pair<osg::ref_ptr<osg::Image>, Words>;
    for (const auto& [image, names] :
         {Sample{makeImage(1, 2, GL_RGBA, GL_FLOAT, floats.data()), {"a.exr", "a.tif"}},
          Sample{makeImage(4, 2, GL_RED, GL_FLOAT, floats.data()), {"a.exr", "a.TIFF"}},
          Sample{makeImage(4, 2, GL_RED_INTEGER, GL_UNSIGNED_INT, integers.data()), {"a.exr", "a.tif"}},
          Sample{makeImage(4, 2, GL_RED, GL_UNSIGNED_BYTE, bytes.data()), {"a.pgm", "a.tif"}},
          Sample{makeImage(1, 2, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data()), {"a.png", "a.tga", "a.webp", "a.tif"}}})
        for (const std::string& name : names) {
            INFO(name);
            osgCuda::writeImage(*image, folder / name);
            CHECK(pixelsOf<unsigned char>(folder / name) == valuesOf<unsigned char>(*image));
        }
}

TEST_CASE("A picture past the limits is refused by its header")
{
    const Folder folder;
    const auto error = [&](const std::string& header) {
        return errorFrom([&] { osgCuda::readImage(folder.write("a.ppm", header)); });
    };
    CHECK_THAT(error("P6 32769 1 255\n"), has("at most 32768 pixels a side"));
    CHECK_THAT(error("P6 32768 32768 255\n"), has("limit of 2048 MiB"));
}

TEST_CASE("The library starts without OpenImageIO")
{
    CHECK_THAT(run({"ldd", programFolder() / "osgcuda"}).out, has("libosgCuda") && !has("OpenImageIO"));
}

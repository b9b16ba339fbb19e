// Textures as applications have them.
#include "support/Rig.h"

#include <osgCuda/Counters>

#include <osg/ImageSequence>
#include <osg/Texture2DArray>
#include <osg/Texture3D>
#include <osg/TextureCubeMap>
#include <osg/TextureRectangle>

namespace {

template <class T> std::vector<T> repeated(const std::vector<T>& pixel, int count)
{
    std::vector<T> values;
    for (int i = 0; i < count; ++i)
        values.insert(values.end(), pixel.begin(), pixel.end());
    return values;
}

} // namespace

TEST_CASE("A kernel's grey result in a GL_LUMINANCE texture shows as grey, also where it cannot be registered")
{
    const Variable forced("OSGCUDA_STAGING", GENERATE("", "shader"));
    const Texture in = new osg::Texture2D(makeImage(5, 3, GL_LUMINANCE, GL_UNSIGNED_BYTE, Bytes(15, 55).data()));
    const Texture out = new osg::Texture2D;
    out->setInternalFormat(GENERATE(GL_LUMINANCE, GL_LUMINANCE8));
    Rig rig;
    rig.add({pixelNode(in, out, "1 - in.z"), showing(out)});
    rig.frames();
    CHECK(rig.pixel(8, 8) == Rgba{200, 200, 200, 255});
}

TEST_CASE("A kernel on bytes runs as it is at any width, and tex2D reads what it wrote")
{
    const int width = GENERATE(1, 33, 320, 1921);
    const Bytes grey = randomBytes(std::size_t{240} * width);
    constexpr const char* code = R"(
__global__ void invert(uchar* in, uchar* out, int width)
{
    const int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 255 - in[i];
}
__global__ void halve(cudaTextureObject_t in, uchar* out, int pitch)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * pitch + x] = tex2D<uchar>(in, x, y) / 2;
})";
    Rig rig;
    const Texture out = rig.texture(width, 240, GL_R8);
    const Node node = new osgCuda::KernelNode;
    osgCuda::Pipeline pipeline;
    pipeline.images["between"].format = "r8";
    pipeline.passes = {osgCuda::kernelCode(code, "invert").args({"in", "between", "in.width"}).output("between"),
                       osgCuda::kernelCode(code, "halve").args({"between", "out", "out.pitch"}).output("out")};
    node->setPipeline(pipeline);
    node->setTexture("in", new osg::Texture2D(makeImage(width, 240, GL_LUMINANCE, GL_UNSIGNED_BYTE, grey.data())));
    node->setTexture("out", out);
    rig.add({node});
    rig.frames();
    Bytes expected = grey;
    for (unsigned char& value : expected)
        value = (255 - value) / 2;
    CHECK((rig.read<unsigned char>(*out, 1, GL_RED) == expected));
}

TEST_CASE("RGB reads with alpha 1, into RGB float targets")
{
    Rig rig;
    const Texture in =
        new osg::Texture2D(makeImage(5, 3, GL_RGB, GL_UNSIGNED_BYTE, repeated<unsigned char>({10, 20, 30}, 15).data()));
    const Texture out = rig.texture(5, 3, GENERATE(GL_RGB32F, GL_RGB16F));
    rig.add({pixelNode(in, out, "floorf(in * 255 + 0.5f) + in.w")});
    rig.frames();
    CHECK(rig.read<float>(*out, 3, GL_RGB) == repeated<float>({11, 21, 31}, 15));
}

TEST_CASE("Values are exact, and the format is what GL made")
{
    Rig rig;
    const std::vector<float> floats{2.5, -1, 0.125, 1024};
    const unsigned word = 0xDEADBEEF;
    const Node node = new osgCuda::KernelNode;
    node->setTexture("floats", rig.texture(1, 1, GL_RGBA32F, GL_RGBA, GL_FLOAT, floats.data()));
    node->setTexture("word", rig.texture(1, 1, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &word));
    node->setTexture("unsized", rig.texture(1, 1, GL_RGBA, GL_RGBA, GL_FLOAT, floats.data()));
    node->setTexture("bytes", rig.texture(1, 1, GL_RGBA8));
    rig.add({node});
    const osgCuda::Results results = resultsOf(rig, *node, {"floats", "word", "unsized"});
    CHECK(valuesOf<float>(*results.images.at("floats")) == floats);
    CHECK(valuesOf<unsigned>(*results.images.at("word")).at(0) == word);
    CHECK(valuesOf<std::uint16_t>(*results.images.at("unsized")) ==
          std::vector<std::uint16_t>{0x4100, 0xbc00, 0x3000, 0x6400});

    const Messages quiet;
    node->addPass(osgCuda::kernelCode("__global__ void k(float4*) {}", "k").args({"bytes"}));
    rig.frames();
    CHECK_THAT(errorOf(*node), has("'bytes' as float4*") && has("rgba8"));
}

TEST_CASE("A kernel's (x, y) lands on that pixel, with row 0 at the bottom")
{
    const GLenum format = GENERATE(GL_R8UI, GL_RG16UI, GL_RG32UI, GL_RGBA32UI);
    Rig rig;
    const Texture out = rig.texture(37, 19, format, GL_RGBA_INTEGER);
    rig.add({pixelNode(nullptr, out, "make_float2(pixel.x + 10 * pixel.y, pixel.y)")});
    rig.frames();
    std::vector<unsigned> expected;
    for (unsigned i = 0; i < 37 * 19; ++i)
        expected.insert(expected.end(), {i % 37 + i / 37 * 10, format == GL_R8UI ? 0 : i / 37});
    CHECK(rig.read<unsigned>(*out, 2, GL_RG_INTEGER) == expected);
}

TEST_CASE("An output with OSG's default filter is right when minified")
{
    const Texture out = new osg::Texture2D;
    const int kind = GENERATE(0, 1, 2);
    out->setTextureSize(256, 256);
    out->setInternalFormat(GL_RGBA8);
    if (kind == 1)
        out->setNumMipmapLevels(9);
    if (kind == 2)
        out->setImage(makeImage(256, 256, GL_RGBA, GL_UNSIGNED_BYTE, Bytes(std::size_t{4} * 256 * 256, 77).data()));
    const Node node =
        pixelNode(nullptr, out, "colour * 0.8f * float(((pixel.x + 2) / 4 + (pixel.y + 2) / 4) % 2)"); // Squares.
    Rig rig(8, 8);
    rig.add({node, showing(out)});
    for (const int red : {1, 0, 1}) {
        node->setParameter("colour", osg::Vec3d(red, 1 - red, 0));
        rig.frames();
        CHECK(rig.pixel(4, 4) == Rgba{102 * red, 102 * (1 - red), 0, 255});
    }
}

TEST_CASE("An output takes the size and format that it lacks from the input, and follows it")
{
    Rig rig;
    const Texture bare = new osg::Texture2D;
    const Texture sized = new osg::Texture2D;
    sized->setTextureSize(2, 2);
    const Node node = pixelNode(nullptr, bare, "in * 2");
    node->setTexture("sized", sized);
    node->addPass(osgCuda::pixel("in").output("sized"));
    rig.add({node});
    for (const auto& [width, format] : {std::pair(7, GL_RG32F), std::pair(3, GL_RGBA16F), std::pair(7, GL_RG32F)}) {
        node->setTexture("in",
                         rig.texture(width, 5, format, GL_RG, GL_FLOAT, repeated<float>({-3, 8}, width * 5).data()));
        rig.frames();
        REQUIRE(errorOf(*node) == "no error");
        CHECK((bare->getInternalFormat() == format && sized->getInternalFormat() == format));
        CHECK(rig.read<float>(*bare, 2, GL_RG) == repeated<float>({-6, 16}, width * 5));
        CHECK(rig.read<float>(*sized, 2, GL_RG) == repeated<float>({-3, 8}, 4));
    }
}

TEST_CASE("Video shows frame N in frame N, through a change of size, without a registration each frame")
{
    const GLenum format = GENERATE(GL_RGB, GL_BGRA);
    const osg::ref_ptr<osg::Image> video = new osg::Image;
    const Texture out = new osg::Texture2D;
    Rig rig;
    rig.add({pixelNode(new osg::Texture2D(video), out, "make_float3(in.x, in.z, in.width / 255.0f)"), showing(out)});
    std::uint64_t registrations = 0;
    for (int frame = 0; frame < 20; ++frame) {
        const int width = frame < 10 ? 33 : 50;
        const auto stamp = static_cast<unsigned char>(frame);
        const Bytes pixels = repeated(format == GL_RGB ? Bytes{stamp, 0, 99} : Bytes{99, 0, stamp, 255}, width * 7);
        video->allocateImage(width, 7, 1, format, GL_UNSIGNED_BYTE);
        video->setInternalTextureFormat(format == GL_RGB ? GL_RGB : GL_RGBA);
        std::copy(pixels.begin(), pixels.end(), video->data());
        video->dirty();
        rig.frames();
        CHECK(rig.pixel(8, 8) == Rgba{frame, 99, width, 255});
        const std::uint64_t before = std::exchange(registrations, osgCuda::getCounters().registrations);
        if (frame % 10 > 1)
            CHECK(registrations == before);
    }
}

TEST_CASE("An image sequence plays, though no StateSet holds its texture")
{
    const osg::ref_ptr<osg::ImageSequence> film = new osg::ImageSequence;
    for (const Bytes& pixel : {Bytes{10, 0, 0, 255}, Bytes{20, 0, 0, 255}, Bytes{30, 0, 0, 255}})
        film->addImage(makeImage(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data()));
    film->setLength(3);
    film->setReferenceTime(0);
    film->play();
    const Texture out = new osg::Texture2D;
    Rig rig;
    rig.add({pixelNode(new osg::Texture2D(film), out), showing(out)});
    for (const auto& [time, red] : {std::pair(0.1, 10), {0.3, 10}, {0.5, 10}, {1.5, 20}, {2.5, 30}}) {
        rig.viewer.frame(time);
        CHECK(rig.pixel(8, 8)[0] == red);
    }
}

TEST_CASE("Bound textures learn of more contexts before those draw")
{
    struct Counting : osg::Texture2D
    {
        std::size_t contexts() const { return _textureObjectBuffer.size(); }
    };
    const osg::ref_ptr<Counting> texture = new Counting;
    pixelNode(texture, nullptr)->resizeGLObjectBuffers(40);
    CHECK(texture->contexts() == 40);
}

TEST_CASE("A camera's sRGB buffer reads as linear values, as the texture itself does")
{
    const Texture texture = new osg::Texture2D;
    const osg::ref_ptr<osg::Camera> camera = clearing(texture, 4, 4, {128 / 255.0F, 0, 0, 1});
    texture->setInternalFormat(GL_SRGB8_ALPHA8);
    texture->setSourceFormat(GL_RGBA);
    const bool encodes = GENERATE(false, true);
    camera->setPreDrawCallback(
        calling([=](osg::RenderInfo& info) { info.getState()->applyMode(GL_FRAMEBUFFER_SRGB, encodes); }));
    const Texture out = sized(4, 4, GL_RGBA32F);
    const Node node = pixelNode(nullptr, out);
    node->setCameraBuffer("in", camera, osg::Camera::COLOR_BUFFER);
    Rig rig;
    rig.add({camera, node});
    rig.frames();
    // Without GL_FRAMEBUFFER_SRGB the byte 128 is stored; with it, 188.
    CHECK(rig.read<float>(*out)[0] ==
          Approx(std::pow(((encodes ? 188 : 128) / 255.0 + 0.055) / 1.055, 2.4)).margin(1e-5));
}

TEST_CASE("A rectangle, layers of an array and faces of a cube map work as inputs and outputs")
{
    const Variable forced("OSGCUDA_STAGING", GENERATE("", "shader", "pbo"));
    const Bytes pixels = randomBytes(std::size_t{4} * 6 * 6);
    const osg::ref_ptr<osg::TextureRectangle> rectangle = new osg::TextureRectangle;
    const osg::ref_ptr<osg::Texture2DArray> array = new osg::Texture2DArray;
    const osg::ref_ptr<osg::TextureCubeMap> cube = new osg::TextureCubeMap;
    array->setTextureSize(6, 6, 3);
    cube->setTextureSize(6, 6);
    for (osg::Texture* texture : std::array<osg::Texture*, 2>{array, cube}) {
        texture->setInternalFormat(GL_RGBA8);
        texture->setSourceFormat(GL_RGBA);
    }

    // Each node passes the pixels on through GL, to the next place.
    Rig rig;
    const Texture last = new osg::Texture2D;
    std::vector<std::pair<osg::ref_ptr<osg::Texture>, unsigned>> places{
        {rig.texture(6, 6, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data()), 0},
        {rectangle, 0},
        {array, 2},
        {array, 1}};
    for (unsigned face = 0; face < 6; ++face)
        places.emplace_back(cube, face);
    places.emplace_back(last, 0);
    for (std::size_t i = 1; i < places.size(); ++i) {
        const Node node = pixelNode(nullptr, nullptr);
        node->setTexture("in", places[i - 1].first, places[i - 1].second);
        node->setTexture("out", places[i].first, places[i].second);
        rig.add({node});
    }
    rig.frames();
    CHECK(rig.read<unsigned char>(*last) == pixels);
    CHECK(rig.read<unsigned char>(*rectangle) == pixels);
    const Bytes layers = rig.read(*array, 3 * pixels.size(), GL_RGBA, GL_UNSIGNED_BYTE);
    CHECK(Bytes(layers.begin() + static_cast<std::ptrdiff_t>(pixels.size()), layers.end()) == repeated(pixels, 2));
    for (unsigned face = 0; face < 6; ++face)
        CHECK(rig.read(*cube, pixels.size(), GL_RGBA, GL_UNSIGNED_BYTE, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face) ==
              pixels);
}

TEST_CASE("A compressed texture is an input, and no output")
{
    const Variable forced("OSGCUDA_STAGING", GENERATE("", "pbo"));
    // One DXT1 block between red and blue, whose bottom row is the first colour and the rest the second.
    Bytes block{0x00, 0xf8, 0x1f, 0x00, 0x00, 0x55, 0x55, 0x55};
    const osg::ref_ptr<osg::Image> image = new osg::Image;
    image->setImage(4, 4, 1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_UNSIGNED_BYTE,
                    block.data(), osg::Image::NO_DELETE);
    const Texture compressed = new osg::Texture2D(image);
    compressed->setFilter(osg::Texture::MIN_FILTER, osg::Texture::LINEAR);
    const Messages quiet;
    Rig rig;
    const Texture out = rig.texture(4, 4, GL_RGBA8);
    const Node backwards = pixelNode(out, compressed);
    rig.add({pixelNode(compressed, out), backwards});
    rig.frames();
    Bytes expected = repeated<unsigned char>({255, 0, 0, 255}, 4);
    const Bytes blue = repeated<unsigned char>({0, 0, 255, 255}, 12);
    expected.insert(expected.end(), blue.begin(), blue.end());
    CHECK(rig.read<unsigned char>(*out) == expected);
    CHECK_THAT(errorOf(*backwards), has("cannot write 'out'") && has("compressed"));
}

TEST_CASE("A texture that cannot work is refused by name")
{
    const Messages quiet;
    Rig rig;
    const Texture good = rig.texture(2, 2, GL_RGBA8);
    const Node volume = pixelNode(new osg::Texture3D, good);
    const Node empty = pixelNode(new osg::Texture2D, good);
    const Node twice = pixelNode(good, good);
    const Node layer = pixelNode(nullptr, good);
    layer->setTexture("in", rig.texture(2, 2, GL_RGBA8), 1);
    const Node stencil = pixelNode(nullptr, good);
    stencil->setStencilTexture("in", rig.texture(2, 2, GL_RGBA8));
    rig.add({volume, empty, twice, layer, stencil});
    rig.frames(2);
    CHECK_THAT(errorOf(*volume), has("only 2D images, but 'in' is a volume"));
    CHECK_THAT(errorOf(*empty), has("'in' has no image, size or internal format"));
    CHECK_THAT(errorOf(*twice), has("same texture"));
    CHECK_THAT(errorOf(*layer), has("no layer 1"));
    CHECK_THAT(errorOf(*stencil), has("no stencil"));
    CHECK(quiet.all().size() == 5);
}

TEST_CASE("A kernel that writes part of a texture leaves the rest")
{
    Bytes pixels = randomBytes(std::size_t{4} * 9 * 2);
    Rig rig;
    const Texture texture = rig.texture(9, 2, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    const Node node = new osgCuda::KernelNode;
    node->setTexture("t", texture);
    node->addPass(osgCuda::kernelCode("__global__ void k(unsigned* t) { t[1] = 0; }", "k").args({"t"}).output("t"));
    rig.add({node});
    rig.frames();
    std::fill_n(pixels.begin() + 4, 4, 0);
    CHECK(rig.read<unsigned char>(*texture) == pixels);
}

#include "Bench.h"

#include <osgCuda/HeadlessContext>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>

Timing summarize(std::vector<double> microseconds)
{
    std::sort(microseconds.begin(), microseconds.end());
    return {microseconds[microseconds.size() / 2], microseconds.front(), microseconds.back()};
}

void report(const std::string& what, const Timing& timing, const Timing& baseline)
{
    std::printf("  %-52s %9.1f us  (%.1f to %.1f)  %6.3f x\n", what.c_str(), timing.median, timing.low, timing.high,
                timing.median / baseline.median);
    std::fflush(stdout);
}

void require(bool condition, const std::string& what)
{
    if (!condition)
        throw std::runtime_error(what);
}

std::vector<unsigned char> randomBytes(std::size_t count)
{
    std::mt19937 generator(count);
    std::vector<unsigned char> bytes(count);
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<unsigned char>(generator()); });
    return bytes;
}

osg::ref_ptr<osg::Image> makeImage(int width, int height, GLenum format, GLenum type, const void* bytes)
{
    osg::ref_ptr<osg::Image> image = new osg::Image;
    image->allocateImage(width, height, 1, format, type);
    std::memcpy(image->data(), bytes, image->getTotalSizeInBytes());
    return image;
}

Stage::Stage()
{
    const osg::ref_ptr<osgCuda::HeadlessContext> context = new osgCuda::HeadlessContext(64, 64);
    require(context->valid(), context->getError());
    _viewer.getCamera()->setGraphicsContext(context);
    _viewer.getCamera()->setViewport(0, 0, 64, 64);
    _viewer.getCamera()->setProjectionMatrixAsOrtho2D(0, 1, 0, 1);
    _viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    _viewer.setUseConfigureAffinity(false);
    _viewer.setReleaseContextAtEndOfFrameHint(false);
    _root->addChild(_scenery);
    _viewer.setSceneData(_root);
    _viewer.frame();
    context->makeCurrent();
}

osg::ref_ptr<osg::Texture2D> Stage::makeTexture(int width, int height, GLenum internalFormat, GLenum format,
                                                GLenum type, const void* pixels)
{
    osg::ref_ptr<osg::Texture2D> texture = new osg::Texture2D;
    texture->setTextureSize(width, height);
    texture->setInternalFormat(static_cast<GLint>(internalFormat));
    texture->setSourceFormat(format);
    texture->setSourceType(type);
    texture->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
    state().applyTextureAttribute(0, texture);
    if (pixels != nullptr)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, format, type, pixels);
    return texture;
}

std::vector<unsigned char> Stage::read(osg::Texture2D& texture)
{
    std::vector<unsigned char> pixels(std::size_t{4} * texture.getTextureWidth() * texture.getTextureHeight());
    state().setActiveTextureUnit(0);
    state().applyTextureAttribute(0, &texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
}

void Stage::draw(osg::Node& rival, int frames)
{
    _root->addChild(&rival);
    for (int i = 0; i < frames; ++i)
        _viewer.frame();
    glFinish();
    _root->removeChild(&rival);
    if (const auto* node = dynamic_cast<osgCuda::KernelNode*>(&rival); node != nullptr && node->getError())
        throw osgCuda::Error(*node->getError());
}

std::vector<Timing> Stage::race(const std::vector<osg::ref_ptr<osg::Node>>& rivals, int frames)
{
    constexpr int batches = 7;
    std::vector<std::vector<double>> times(rivals.size());
    for (int batch = 0; batch < batches; ++batch)
        for (std::size_t i = 0; i < rivals.size(); ++i) {
            draw(*rivals[i], 5);
            const auto start = std::chrono::steady_clock::now();
            draw(*rivals[i], frames);
            times[i].push_back(
                std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / frames);
        }
    std::vector<Timing> timings(rivals.size());
    std::transform(times.begin(), times.end(), timings.begin(), summarize);
    return timings;
}

osg::ref_ptr<osg::Camera> makeCallbackCamera(std::function<void()> work)
{
    struct Callback : osg::Camera::DrawCallback
    {
        explicit Callback(std::function<void()> function) : work(std::move(function)) {}
        void operator()(osg::RenderInfo& /*info*/) const override { work(); }
        std::function<void()> work;
    };
    osg::ref_ptr<osg::Camera> camera = new osg::Camera;
    camera->setRenderOrder(osg::Camera::PRE_RENDER);
    camera->setClearMask(0);
    camera->setCullingActive(false);
    camera->setFinalDrawCallback(new Callback(std::move(work)));
    return camera;
}

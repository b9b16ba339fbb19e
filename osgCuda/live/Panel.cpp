#include "live/Panel.h"

#include "scene/KernelCamera.h"

#include "gl/Gl.h"

#include <osg/BlendFunc>
#include <osg/Geometry>
#include <osg/PolygonMode>
#include <osgDB/FileUtils>
#include <osgText/Text>

#include <mutex>

namespace osgCuda::detail {
namespace {

constexpr float letterHeight = 14;
constexpr float lineHeight = 18;
constexpr float margin = 8;

/// Null leaves OSG's own, which is coarse but always there.
osg::ref_ptr<osgText::Font> findFont()
{
    for (const char* file : {"/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
                             "/usr/share/fonts/truetype/liberation/LiberationMono-Regular.ttf"})
        if (osgDB::fileExists(file))
            return osgText::readRefFontFile(file);
    return nullptr;
}

/// Pixels from the top left of whichever view is being culled, with y going up.
struct InPixels : osg::NodeCallback
{
    void operator()(osg::Node* camera, osg::NodeVisitor* nodeVisitor) override
    {
        osgUtil::CullVisitor& visitor = *nodeVisitor->asCullVisitor();
        const osg::Viewport& viewport = *visitor.getViewport();
        visitor.pushProjectionMatrix(
            new osg::RefMatrix(osg::Matrix::ortho2D(0, viewport.width(), -viewport.height(), 0)));
        traverse(camera, nodeVisitor);
        visitor.osg::CullStack::popProjectionMatrix();
    }
};

osg::ref_ptr<osg::Drawable> backdrop(const osg::BoundingBox& around)
{
    osg::ref_ptr<osg::Geometry> quad =
        osg::createTexturedQuadGeometry({}, {around.xMax() + margin, 0, 0}, {0, around.yMin() - margin, 0});
    const osg::Vec4 shade(0.05F, 0.06F, 0.09F, 0.82F);
    quad->setColorArray(new osg::Vec4Array(1, &shade), osg::Array::BIND_OVERALL);
    quad->getOrCreateStateSet()->setRenderBinDetails(-1, "RenderBin");
    return quad;
}

} // namespace

class Panel::Capture final : public osg::Camera::DrawCallback
{
public:
    void request(std::function<void(const osg::Image&)> use)
    {
        const std::lock_guard lock(_mutex);
        _use = std::move(use);
    }

    bool isWanted() const
    {
        const std::lock_guard lock(_mutex);
        return static_cast<bool>(_use);
    }

    void operator()(osg::RenderInfo& /*info*/) const override
    {
        std::unique_lock lock(_mutex);
        const auto use = std::exchange(_use, nullptr);
        lock.unlock();
        if (!use)
            return;
        const std::array<GLint, 4> area = gl::viewport();
        const osg::ref_ptr<osg::Image> image = new osg::Image;
        image->readPixels(area[0], area[1], area[2], area[3], GL_RGB, GL_UNSIGNED_BYTE);
        use(*image);
    }

private:
    mutable std::mutex _mutex;
    mutable std::function<void(const osg::Image&)> _use;
};

Panel::Panel() : _capture(new Capture), _camera(new osg::Camera)
{
    _camera->setName(unprocessedOverlay);
    _camera->setReferenceFrame(osg::Camera::ABSOLUTE_RF);
    _camera->setRenderOrder(osg::Camera::POST_RENDER, std::numeric_limits<int>::max());
    _camera->setClearMask(0);
    _camera->setComputeNearFarMode(osg::Camera::DO_NOT_COMPUTE_NEAR_FAR);
    _camera->setCullingMode(osg::Camera::NO_CULLING);
    _camera->setCullCallback(new InPixels);
    _camera->setInitialDrawCallback(_capture);
    constexpr unsigned kept = osg::StateAttribute::PROTECTED;
    osg::StateSet& state = *_camera->getOrCreateStateSet();
    for (const GLenum mode : {GL_LIGHTING, GL_DEPTH_TEST, GL_CULL_FACE})
        state.setMode(mode, osg::StateAttribute::OFF | kept);
    state.setAttributeAndModes(new osg::BlendFunc, osg::StateAttribute::ON | kept);
    state.setAttribute(new osg::PolygonMode, osg::StateAttribute::ON | kept);
}

Panel::~Panel() = default;

void Panel::show(const std::vector<Line>& lines)
{
    if (lines == _lines)
        return;
    _lines = lines;
    _camera->removeChildren(0, _camera->getNumChildren());
    if (lines.empty())
        return;
    if (_camera->getUserData() == nullptr)
        _camera->setUserData(findFont());
    osg::BoundingBox all;
    float y = -margin - letterHeight + 2;
    for (const Line& line : lines) {
        const osg::ref_ptr<osgText::Text> text = new osgText::Text;
        text->setFont(static_cast<osgText::Font*>(_camera->getUserData()));
        text->setFontResolution(static_cast<unsigned>(letterHeight), static_cast<unsigned>(letterHeight));
        text->setCharacterSize(letterHeight);
        text->setPosition({margin, y, 0});
        text->setColor(line.colour);
        text->setText(line.text, osgText::String::ENCODING_UTF8);
        all.expandBy(text->getBoundingBox());
        _camera->addChild(text);
        y -= lineHeight;
    }
    _camera->addChild(backdrop(all));
}

void Panel::capture(std::function<void(const osg::Image&)> use)
{
    _capture->request(std::move(use));
}

void Panel::cull(osgUtil::CullVisitor& visitor) const
{
    if (visitor.getViewport() != nullptr && (!_lines.empty() || _capture->isWanted()))
        _camera->accept(visitor);
}

} // namespace osgCuda::detail

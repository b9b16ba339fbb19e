#include "scene/Sceneries.h"

#include <osg/AlphaFunc>
#include <osg/AutoTransform>
#include <osg/ClipControl>
#include <osg/ClipNode>
#include <osg/Depth>
#include <osg/LightSource>
#include <osg/MatrixTransform>
#include <osg/OcclusionQueryNode>
#include <osg/Sampler>
#include <osg/Stencil>
#include <osgShadow/LightSpacePerspectiveShadowMap>
#include <osgShadow/ShadowedScene>

namespace {

using osg::Group;
constexpr int highest = std::numeric_limits<int>::max();

osg::ref_ptr<osg::Node> square(float low, float high, float z = 0)
{
    return rectangle(low, low, high, high, {1, 0.5, 0, 1}, z);
}

osg::ref_ptr<osg::Node> litSquare(float low, float high)
{
    const osg::ref_ptr<osg::Geometry> lit =
        osg::createTexturedQuadGeometry({low, low, 0}, {high - low, 0, 0}, {0, high - low, 0});
    lit->getOrCreateStateSet()->setMode(GL_LIGHTING, osg::StateAttribute::ON);
    return lit;
}

/// Green, in place of the headlight. It turns from frame to frame, so that what GL still holds of an earlier one is
/// wrong.
osg::ref_ptr<osg::Node> lamp()
{
    struct Turn : osg::NodeCallback
    {
        void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
        {
            const auto frame = static_cast<float>(visitor->getFrameStamp()->getFrameNumber());
            static_cast<osg::LightSource*>(node)->getLight()->setPosition({frame, 0, 1, 0});
        }
    };
    const osg::ref_ptr<osg::LightSource> source = new osg::LightSource;
    source->getLight()->setDiffuse({0, 1, 0, 1});
    source->setUpdateCallback(new Turn);
    source->setCullingActive(false);
    return source;
}

osg::ref_ptr<osg::Camera> overlay(std::initializer_list<osg::ref_ptr<osg::Node>> children)
{
    osg::ref_ptr<osg::Camera> camera = holding(new osg::Camera, children);
    camera->setClearMask(GL_DEPTH_BUFFER_BIT);
    return camera;
}

osg::ref_ptr<osg::Node> glass(const osg::Vec4& colour, float z)
{
    const osg::ref_ptr<osg::Geometry> pane = rectangle(0, 0, 1, 1, colour, z);
    pane->getOrCreateStateSet()->setMode(GL_BLEND, osg::StateAttribute::ON);
    return pane;
}

void useStencil(osg::Node& node, osg::Stencil::Function function, osg::Stencil::Operation operation, int bin)
{
    const osg::ref_ptr<osg::Stencil> stencil = new osg::Stencil;
    stencil->setFunction(function, 1, ~0U);
    stencil->setOperation(osg::Stencil::KEEP, osg::Stencil::KEEP, operation);
    node.getOrCreateStateSet()->setAttributeAndModes(stencil);
    node.getOrCreateStateSet()->setRenderBinDetails(bin, "RenderBin");
}

/// Draws with GL calls of its own, as osgSim's light points do.
struct RawTriangle : osg::Drawable
{
    RawTriangle()
    {
        setSupportsDisplayList(false);
        setInitialBound({0, 0, 0.5, 1, 1, 0.5});
        getOrCreateStateSet()->setMode(GL_LIGHTING, osg::StateAttribute::OFF);
        getOrCreateStateSet()->setRenderBinDetails(20, "RenderBin");
    }

    void drawImplementation(osg::RenderInfo& info) const override
    {
        static constexpr std::array<float, 9> corners{0, 0, 0.5, 0.5, 0, 0.5, 0, 0.9F, 0.5};
        glColor3d(info.getState()->getInitialViewMatrix()(3, 0), 0, 1);
        glEnableClientState(GL_VERTEX_ARRAY);
        glVertexPointer(3, GL_FLOAT, 0, corners.data());
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDisableClientState(GL_VERTEX_ARRAY);
    }
};

osg::ref_ptr<osg::Node> with(osg::StateAttribute* attribute, const osg::ref_ptr<osg::Node>& node)
{
    node->getOrCreateStateSet()->setAttributeAndModes(attribute);
    return node;
}

osg::ref_ptr<osg::Node> inBin(int number, const osg::ref_ptr<osg::Node>& node)
{
    node->getOrCreateStateSet()->setRenderBinDetails(number, "RenderBin");
    return node;
}

osg::ref_ptr<osg::Node> ordered(osg::Camera::RenderOrder order, int number, const osg::ref_ptr<osg::Node>& child)
{
    const osg::ref_ptr<osg::Camera> camera = overlay({child});
    camera->setRenderOrder(order, number);
    return camera;
}

/// The map is coarse, so its shadow shows to which bounds it was fitted.
osg::ref_ptr<osg::Node> shadowed()
{
    const osg::ref_ptr<osg::LightSource> sun = new osg::LightSource;
    sun->getLight()->setPosition({0.6F, 0.3F, 1, 0});
    const osg::ref_ptr<osg::Node> roof =
        holding(new osg::MatrixTransform(osg::Matrix::rotate(0.4, osg::Z_AXIS) * osg::Matrix::translate(0.3, 0, 0.3)),
                {litSquare(0.3F, 0.6F)});
    const osg::ref_ptr<osgShadow::LightSpacePerspectiveShadowMapCB> technique =
        new osgShadow::LightSpacePerspectiveShadowMapCB;
    technique->setTextureSize({16, 16});
    technique->setLight(sun->getLight());
    return holding(new osgShadow::ShadowedScene(technique), {sun, litSquare(0, 1), roof});
}

/// Draws its square only if that was seen in the frame before.
osg::ref_ptr<osg::Node> queried(float low, float high)
{
    const osg::ref_ptr<osg::OcclusionQueryNode> query = holding(new osg::OcclusionQueryNode, {square(low, high, -0.5)});
    query->setVisibilityThreshold(0);
    query->setQueryFrameCount(1);
    return query;
}

} // namespace

osg::ref_ptr<osg::Node> tilted(const osg::Vec4& colour, float z)
{
    return holding(new osg::MatrixTransform(osg::Matrix::rotate(0.3, osg::Z_AXIS)),
                   {rectangle(0.35F, 0.1F, 0.9F, 0.6F, colour, z)});
}

std::map<std::string, Scenery> wholeViewSceneries()
{
    return {
        {"edges on a sibling",
         [](Group& g) {
             return holding(new Group, {square(0, 0.7F, -0.5), holding(&g, {tilted({0, 0.3F, 1, 1})})});
         }},
        {"glass that writes no depth, before a sibling",
         [](Group& g) {
             const auto pane =
                 inBin(10, with(new osg::Depth(osg::Depth::LESS, 0, 1, false), glass({0, 1, 0, 0.5}, 0.5)));
             return holding(new Group, {holding(&g, {pane}), square(0, 0.5)});
         }},
        {"occlusion queries",
         [](Group& g) {
             return holding(new Group, {glass({0, 1, 0, 0.5}, 0.5),
                                        holding(&g, {queried(0, 0.5), square(0.6F, 1, 0.7F), queried(0.7F, 0.9F)})});
         }},
        {"a marker of a size in pixels",
         [](Group& g) {
             const osg::ref_ptr<osg::AutoTransform> marker = holding(new osg::AutoTransform, {square(0, 5)});
             marker->setAutoScaleToScreen(true);
             marker->setPosition({0.25, 0.25, 0});
             return holding(&g, {marker});
         }},
        {"bins of every order",
         [](Group& g) {
             return holding(new Group, {inBin(-highest, square(0, 0.8F, -0.5)),
                                        holding(&g, {inBin(highest, glass({0, 0, 1, 0.5}, 0.6F)),
                                                     inBin(-3, glass({1, 0, 0, 0.5}, 0))}),
                                        inBin(5, glass({0, 1, 0, 0.5}, 0.3F))});
         }},
        {"cameras of every order",
         [](Group& g) {
             return holding(new Group,
                            {holding(&g, {ordered(osg::Camera::NESTED_RENDER, 0, square(0, 0.25)),
                                          ordered(osg::Camera::POST_RENDER, -highest, tilted({1, 0, 1, 1}))}),
                             ordered(osg::Camera::POST_RENDER, highest, square(0.6F, 1))});
         }},
        {"a camera that renders to a texture last",
         [](Group& g) {
             const osg::ref_ptr<osg::Camera> camera = clearing(new osg::Texture2D, 4, 4, {0, 1, 1, 1});
             camera->setRenderOrder(osg::Camera::POST_RENDER);
             return holding(&g, {square(0, 0.5), camera});
         }},
        {"two parents",
         [](Group& g) {
             return holding(new Group, {holding(&g, {square(0, 0.25)}),
                                        holding(new osg::MatrixTransform(osg::Matrix::translate(0.5, 0, 0)), {&g})});
         }},
    };
}

std::map<std::string, Scenery> sceneries()
{
    return {
        {"a shadow map that is fitted to what is seen", [](Group& g) { return holding(&g, {shadowed()}); }},
        {"a sampler",
         [](Group& g) {
             const osg::ref_ptr<osg::Node> sampled = square(0, 0.5);
             sampled->getOrCreateStateSet()->setTextureAttribute(0, new osg::Sampler);
             sampled->getOrCreateStateSet()->setTextureAttribute(1, new osg::Sampler);
             return holding(&g, {sampled});
         }},
        {"an alpha test above",
         [](Group& g) {
             return with(new osg::AlphaFunc(osg::AlphaFunc::LESS, 0.9F), holding(&g, {tilted({1, 0, 0, 0.5})}));
         }},
        {"a clip origin at the top",
         [](Group& g) {
             return with(new osg::ClipControl(osg::ClipControl::UPPER_LEFT), holding(&g, {square(0, 0.5)}));
         }},

        {"a HUD",
         [](Group& g) {
             return holding(&g, {square(0, 0.5), overlay({square(0.75, 1)})});
         }},
        {"a HUD in a HUD",
         [](Group& g) {
             return holding(&g, {overlay({square(0, 0.25), overlay({square(0.5, 1)})})});
         }},
        {"a HUD with a camera and kernels",
         [](Group& g) {
             const Texture in = new osg::Texture2D;
             const Texture out = new osg::Texture2D;
             return holding(&g,
                            {overlay({clearing(in, 4, 4, {0, 1, 1, 1}), pixelNode(in, out), showing(out, 0, 0.5)})});
         }},

        {"on a HUD that tests no depth",
         [](Group& g) {
             const osg::ref_ptr<osg::Camera> camera = overlay({holding(&g, {square(0, 1, -0.5)})});
             camera->setClearMask(0);
             camera->getOrCreateStateSet()->setMode(GL_DEPTH_TEST, osg::StateAttribute::OFF);
             return holding(new Group, {rectangle(0, 0, 0.5, 0.5, {0, 0, 1, 1}, 0.5), camera});
         }},
        {"no depth test, beside a sibling",
         [](Group& g) {
             g.getOrCreateStateSet()->setMode(GL_DEPTH_TEST, osg::StateAttribute::OFF);
             return holding(new Group, {square(0, 0.25), holding(&g, {square(0.5, 1)})});
         }},
        {"a mask in the window's stencil",
         [](Group& g) {
             const osg::ref_ptr<osg::Node> mask = square(0, 0.5, -0.5);
             useStencil(*mask, osg::Stencil::ALWAYS, osg::Stencil::REPLACE, -1);
             useStencil(g, osg::Stencil::EQUAL, osg::Stencil::KEEP, 1);
             return holding(new Group, {mask, holding(&g, {rectangle(0, 0, 1, 1, {0, 0, 1, 1})})});
         }},
        {"a lamp below, on a sibling",
         [](Group& g) {
             return holding(new Group, {holding(&g, {lamp()}), litSquare(0, 0.5)});
         }},
        {"a lamp above, on a child's camera",
         [](Group& g) {
             const Texture texture = new osg::Texture2D;
             const osg::ref_ptr<osg::Camera> camera =
                 holding(clearing(texture, 4, 4, {0, 0, 0, 1}).get(), {litSquare(0, 1)});
             return holding(new Group, {lamp(), holding(&g, {camera, showing(texture)})});
         }},
        {"a clip plane above",
         [](Group& g) {
             const osg::ref_ptr<osg::ClipNode> clip = holding(new osg::ClipNode, {holding(&g, {square(0, 1)})});
             clip->addClipPlane(new osg::ClipPlane(0, 1, 0, 0, -0.25));
             return clip;
         }},
        {"sorted glass",
         [](Group& g) {
             g.getOrCreateStateSet()->setRenderingHint(osg::StateSet::TRANSPARENT_BIN);
             return holding(&g, {glass({1, 0, 0, 0.5}, 0.5), glass({0, 1, 0, 0.5}, -0.5), glass({0, 0, 1, 0.5}, 0)});
         }},
        {"a sibling with GL code of its own",
         [](Group& g) {
             return holding(new Group, {holding(&g, {square(0, 1)}), new RawTriangle});
         }},
        {"the view's matrix under a transform", [](Group& g) {
             return holding(new osg::MatrixTransform(osg::Matrix::translate(0.5, 0, 0)),
                            {holding(&g, {new RawTriangle})});
         }}};
}

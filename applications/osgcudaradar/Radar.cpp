#include "Radar.h"

#include <osgCuda/Files>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace {

constexpr const char* vertexShader = R"(#version 120
varying vec3 eye;
void main()
{
    eye = vec3(gl_ModelViewMatrix * gl_Vertex);
    gl_Position = ftransform();
})";

// The normal is the facet's, so a model needs none of its own.
constexpr const char* fragmentShader = R"(#version 120
uniform float reflectivity;
varying vec3 eye;
void main()
{
    vec3 normal = normalize(cross(dFdx(eye), dFdy(eye)));
    gl_FragColor = vec4(length(eye), reflectivity * abs(dot(normal, normalize(eye))), 0.0, 1.0);
})";

osg::ref_ptr<osg::StateSet> makeRangeState()
{
    const osg::ref_ptr<osg::Program> program = new osg::Program;
    program->addShader(new osg::Shader(osg::Shader::VERTEX, vertexShader));
    program->addShader(new osg::Shader(osg::Shader::FRAGMENT, fragmentShader));
    osg::ref_ptr<osg::StateSet> state = new osg::StateSet;
    state->setAttribute(program, osg::StateAttribute::OVERRIDE);
    state->setMode(GL_BLEND, osg::StateAttribute::OFF | osg::StateAttribute::OVERRIDE);
    state->addUniform(new osg::Uniform("reflectivity", 0.3F));
    return state;
}

osg::ref_ptr<osg::Texture2D> makeView(int side)
{
    osg::ref_ptr<osg::Texture2D> texture = new osg::Texture2D;
    texture->setTextureSize(side, side);
    texture->setInternalFormat(GL_RG32F);
    texture->setSourceFormat(GL_RG);
    texture->setSourceType(GL_FLOAT);
    texture->setFilter(osg::Texture::MIN_FILTER, osg::Texture::NEAREST);
    return texture;
}

/// Returns whether it changed anything.
bool resize(osgCuda::Pipeline& pipeline, const Radar::Sizes& sizes)
{
    static const std::set<std::string> polar{"spokes", "echo", "signal", "power", "detected", "glow"};
    bool changed = false;
    const auto set = [&](auto& number, auto value) { changed = std::exchange(number, value) != value || changed; };
    for (auto& [name, image] : pipeline.images) {
        if (name == "scope") {
            set(image.width, sizes.scope);
            set(image.height, sizes.scope);
        } else if (polar.count(name) > 0 || image.width == Radar::Sizes{}.bearings) { // Or one that an edit added.
            set(image.width, sizes.bearings);
            set(image.height, image.height == 1 ? 1 : sizes.ranges);
        }
    }
    if (const auto sums = pipeline.buffers.find("sums"); sums != pipeline.buffers.end())
        set(sums->second.count, static_cast<std::size_t>(sizes.bearings) * static_cast<std::size_t>(sizes.ranges));
    return changed;
}

} // namespace

/// A reload gives an edited declaration the file's size again, where the kernels need all sizes to agree. It may also
/// change what the cameras have to see.
class Radar::FollowEdits final : public osg::NodeCallback
{
public:
    void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
    {
        auto& radar = dynamic_cast<Radar&>(*node);
        if (osgCuda::Pipeline pipeline = radar._node->getPipeline(); resize(pipeline, radar._sizes))
            radar._node->setPipeline(std::move(pipeline));
        radar.aimCameras();
        traverse(node, visitor);
    }
};

Radar::Radar(osg::Node* scene, const osg::Vec3d& antenna, const Sizes& sizes) : _sizes(sizes)
{
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
    osgCuda::Pipeline pipeline =
        osgCuda::readPipeline(program.parent_path().parent_path() / "share/osgcuda/radar.osgcuda");
    resize(pipeline, sizes);
    _node->setPipeline(std::move(pipeline));
    _node->setOncePerFrame(true);
    _node->setTexture("scope", _scope);
    _scope->setFilter(osg::Texture::MIN_FILTER, osg::Texture::LINEAR);

    const osg::ref_ptr<osg::StateSet> state = makeRangeState();
    const std::array names{"north", "east", "south", "west"};
    for (std::size_t i = 0; i < 4; ++i) {
        const double bearing = static_cast<double>(i) * osg::PI_2;
        osg::Camera& camera = *(_cameras.at(i) = new osg::Camera);
        camera.setRenderOrder(osg::Camera::PRE_RENDER);
        camera.setRenderTargetImplementation(osg::Camera::FRAME_BUFFER_OBJECT);
        camera.setReferenceFrame(osg::Camera::ABSOLUTE_RF);
        camera.setViewMatrixAsLookAt(antenna, antenna + osg::Vec3d(std::sin(bearing), std::cos(bearing), 0),
                                     osg::Z_AXIS);
        camera.setStateSet(state); // Before the viewport, which a camera keeps in its StateSet.
        camera.setViewport(0, 0, sizes.camera, sizes.camera);
        camera.setComputeNearFarMode(osg::Camera::DO_NOT_COMPUTE_NEAR_FAR);
        camera.setCullingMode(osg::Camera::VIEW_FRUSTUM_SIDES_CULLING); // A buoy of one pixel still counts.
        camera.setClearColor({0, 0, 0, 0});
        camera.attach(osg::Camera::COLOR_BUFFER, _views.at(i) = makeView(sizes.camera));
        camera.addChild(scene);
        addChild(&camera);
        _node->setTexture(names.at(i), _views.at(i));
    }
    addChild(_node);
    aimCameras();
}

void Radar::reloadOnSave()
{
    _node->setAutoReload(true);
    _node->setChecked(false); // On the cpu, it has no time to spare.
    addUpdateCallback(new FollowEdits);
}

void Radar::aimCameras()
{
    const double far = get("range");
    const double near = far / 2000;
    const double top = near * std::tan(osg::DegreesToRadians(get("elevation")));
    for (const osg::ref_ptr<osg::Camera>& camera : _cameras)
        camera->setProjectionMatrixAsFrustum(-near, near, -top, top, near, far);
}

double Radar::get(const std::string& parameter) const
{
    const osgCuda::Pipeline& pipeline = _node->getPipeline();
    if (pipeline.parameters.count(parameter) == 0)
        throw osgCuda::Error(osgCuda::Error::Kind::Input, "the radar needs the parameter '" + parameter + "'",
                             pipeline.origin);
    return pipeline.parameters.at(parameter).value[0];
}

void Radar::set(const std::string& parameter, double value)
{
    const osgCuda::Pipeline::Parameter& declared = _node->getPipeline().parameters.at(parameter);
    _node->setParameter(parameter, std::clamp(value, declared.min, declared.max));
    aimCameras();
    if (parameter == "range")
        _node->reset();
}

std::vector<Detection> Radar::detectionsIn(const osgCuda::Results& results)
{
    const std::size_t found = dynamic_cast<const osg::UIntArray&>(*results.buffers.at("found")).front();
    const auto& plots = dynamic_cast<const osg::FloatArray&>(*results.buffers.at("plots"));
    if (4 * found > plots.size())
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime,
                             "one frame has " + std::to_string(found) + " detections, and room for " +
                                 std::to_string(plots.size() / 4) + "; lower the rate of false alarms");
    std::vector<Detection> detections;
    for (std::size_t i = 0; i < 4 * found; i += 4)
        detections.push_back({results.time - plots[i], plots[i + 1], plots[i + 2], plots[i + 3]});
    std::sort(detections.begin(), detections.end(), [](const Detection& a, const Detection& b) {
        return std::tie(a.time, a.bearing, a.range) < std::tie(b.time, b.bearing, b.range);
    });
    return detections;
}

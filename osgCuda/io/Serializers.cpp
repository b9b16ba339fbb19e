// Our nodes in .osgt, .osgb and .osgx. Binary files are positional: add to the end, behind a new wrapperVersion.
#include "base/Errors.h"
#include "files/PipelineWriter.h"
#include "scene/NodeState.h"
#include "scene/PrimitiveGuard.h"

#include <osgCuda/PostProcessNode.h>

#include <osgDB/InputStream>
#include <osgDB/ObjectWrapper>
#include <osgDB/OutputStream>

#include <charconv>
#include <filesystem>

namespace osgCuda::detail {
namespace {

/// 1 has no inputs, and 2 no arrays. A node is written as the lowest that holds it.
constexpr unsigned wrapperVersion = 3;
constexpr std::size_t hexBytesPerLine = 48;

/// What messages call the embedded text. osgDB tells only the file's folder, from which paths start.
std::string placeOf(const osgDB::Options* options)
{
    const bool known = options != nullptr && !options->getDatabasePathList().empty();
    return std::filesystem::path(known ? options->getDatabasePathList().front() : "") / "(embedded pipeline)";
}

// Text goes line by line, so that it can be read and compared; anything else in hexadecimal.

void writeContent(osgDB::OutputStream& os, const std::string& content)
{
    const bool isText =
        std::all_of(content.begin(), content.end(), [](unsigned char c) { return c >= ' ' || c == '\n' || c == '\t'; });
    std::vector<std::string> lines(1);
    for (const char c : content)
        if (isText && c == '\n') {
            lines.emplace_back();
        } else if (isText) {
            lines.back() += c;
        } else {
            std::string& line = lines.back().size() < 2 * hexBytesPerLine ? lines.back() : lines.emplace_back();
            for (const unsigned shift : {4U, 0U})
                line += "0123456789abcdef"[static_cast<unsigned char>(c) >> shift & 15U];
        }
    os << isText << static_cast<unsigned>(lines.size()) << os.BEGIN_BRACKET << std::endl;
    for (const std::string& line : lines) {
        os.writeWrappedString(line);
        os << std::endl;
    }
    os << os.END_BRACKET << std::endl;
}

/// A damaged file must not send a loop round four thousand million times.
template <class Read> void readEach(osgDB::InputStream& is, Read read)
{
    unsigned count = 0;
    is >> count >> is.BEGIN_BRACKET;
    for (unsigned i = 0; i < count && is.getException() == nullptr; ++i)
        read(i);
    is >> is.END_BRACKET;
}

std::string readString(osgDB::InputStream& is)
{
    std::string string;
    is.readWrappedString(string);
    return string;
}

std::string readContent(osgDB::InputStream& is)
{
    bool isText = false;
    is >> isText;
    std::string content;
    readEach(is, [&](unsigned index) {
        const std::string line = readString(is);
        if (isText)
            content += (index > 0 ? "\n" : "") + line;
        for (std::size_t at = 0; !isText && at + 1 < line.size(); at += 2) {
            unsigned char byte = 0;
            if (std::from_chars(&line[at], &line[at + 2], byte, 16).ptr != &line[at + 2])
                refuse({}, "an embedded file is damaged");
            content += static_cast<char>(byte);
        }
    });
    return content;
}

template <class Object> void writeOptional(osgDB::OutputStream& os, const Object* object)
{
    os << (object != nullptr) << std::endl;
    if (object != nullptr)
        os.writeObject(object);
}

template <class Object> osg::ref_ptr<Object> readOptional(osgDB::InputStream& is)
{
    bool present = false;
    is >> present;
    osg::ref_ptr<Object> object = present ? is.readObjectOfType<Object>() : nullptr;
    if (present && !object)
        refuse({}, "a texture, array, camera or source of the node cannot be read");
    return object;
}

void writeCamera(osgDB::OutputStream& os, const osg::Camera* camera)
{
    if (camera != nullptr && camera->getView() != nullptr)
        refuse({}, "the node uses a viewer's own camera, which is no part of the scene and cannot be saved");
    writeOptional(os, camera);
}

void writeSource(osgDB::OutputStream& os, const std::string& name, const BoundImage& source)
{
    os.writeWrappedString(name);
    const std::lock_guard lock(source.inferred->mutex);
    os << source.layer << (source.aspect == Aspect::Stencil) << (source.buffer ? static_cast<int>(*source.buffer) : -1)
       << source.inferred->width << source.inferred->height << source.inferred->internalFormat;
    writeOptional(os, source.texture.get());
}

void readSource(osgDB::InputStream& is, KernelNode& node)
{
    const std::string name = readString(is);
    int layer = 0;
    bool stencil = false;
    int buffer = -1;
    std::array<int, 3> inferred{};
    is >> layer >> stencil >> buffer >> inferred[0] >> inferred[1] >> inferred[2];
    (node.*(stencil ? &KernelNode::setStencilTexture : &KernelNode::setTexture))(name, readOptional<osg::Texture>(is),
                                                                                 static_cast<unsigned>(layer));
    BoundImage& source = stateOf(node).config.images[name];
    if (buffer >= 0 && buffer <= osg::Camera::COLOR_BUFFER15)
        source.buffer = static_cast<osg::Camera::BufferComponent>(buffer);
    std::tie(source.inferred->width, source.inferred->height, source.inferred->internalFormat) =
        std::tuple_cat(inferred);
}

void readArrays(osgDB::InputStream& is, KernelNode& node)
{
    is >> is.PROPERTY("Arrays");
    readEach(is, [&](unsigned) {
        const std::string name = readString(is);
        const osg::ref_ptr<osg::Object> bound = readOptional<osg::Object>(is);
        if (auto* array = dynamic_cast<osg::Array*>(bound.get()))
            node.setVertexArray(name, array);
        else if (auto* indices = dynamic_cast<osg::DrawElements*>(bound.get()))
            node.setIndexArray(name, indices);
        else
            node.setTexture(name, dynamic_cast<osg::Texture*>(bound.get()));
    });
    is >> is.PROPERTY("DrawCounts");
    readEach(is, [&](unsigned) {
        const std::string name = readString(is);
        node.setDrawCount(name, readOptional<osg::PrimitiveSet>(is));
    });
}

void write(osgDB::OutputStream& os, const KernelNode& node)
{
    const NodeState& state = stateOf(node);
    const NodeConfig& config = state.config;
    if (config.loadError)
        throw Error(*config.loadError);
    const PipelineText text = formatPipeline(config.pipeline, placeOf(os.getOptions()), true);
    const unsigned version = !config.arrays.empty() || !config.drawCounts.empty() ? 3 : !config.inputs.empty() ? 2 : 1;
    os << version << os.BEGIN_BRACKET << std::endl << os.PROPERTY("Text");
    writeContent(os, text.toml);
    const auto writeEach = [&](const char* property, const auto& items, auto writeItem) {
        os << os.PROPERTY(property) << static_cast<unsigned>(items.size()) << os.BEGIN_BRACKET << std::endl;
        for (const auto& [name, item] : items)
            writeItem(name, item);
        os << os.END_BRACKET << std::endl;
    };
    writeEach("Files", text.attachments, [&](const std::string& name, const std::string& content) {
        os.writeWrappedString(name);
        writeContent(os, content);
    });
    writeEach("Bindings", config.images,
              [&](const std::string& name, const BoundImage& source) { writeSource(os, name, source); });
    writeEach("Cameras", config.cameras, [&](const std::string& name, const std::shared_ptr<CameraWatch>& watch) {
        os.writeWrappedString(name);
        writeCamera(os, watch->camera());
    });
    os << os.PROPERTY("DrawCamera");
    writeCamera(os, state.drawHook ? state.drawHook->camera() : nullptr);
    const auto& [order, number, once] = config.placement;
    const Settings& settings = config.settings;
    os << os.PROPERTY("RenderOrder") << static_cast<int>(order) << number << std::endl
       << os.PROPERTY("OncePerFrame") << once << std::endl
       << os.PROPERTY("Backend") << std::string(backendName(settings.backend)) << settings.device << std::endl
       << os.PROPERTY("Waits") << settings.waitForCompile << settings.waitForKernels << std::endl
       << os.PROPERTY("Blending") << config.blends << std::endl;
    if (version > 1)
        writeEach("Inputs", config.inputs, [&](const std::string& name, const NodeConfig::Input& input) {
            os.writeWrappedString(name);
            os.writeWrappedString(*input.output);
            writeOptional(os, input.source.get());
        });
    if (version > 2) {
        writeEach("Arrays", config.arrays,
                  [&](const std::string& name, const std::shared_ptr<const BoundArray>& bound) {
                      os.writeWrappedString(name);
                      writeOptional(os, bound->texture ? static_cast<osg::Object*>(bound->texture) : bound->data.get());
                  });
        std::multimap<std::string, const osg::PrimitiveSet*> counted;
        for (const auto& [name, bound] : config.drawCounts)
            for (const osg::ref_ptr<osg::PrimitiveSet>& set : bound->counted)
                counted.emplace(name, set);
        writeEach("DrawCounts", counted, [&](const std::string& name, const osg::PrimitiveSet* set) {
            os.writeWrappedString(name);
            writeOptional(os, set);
        });
    }
    os << os.END_BRACKET << std::endl;
}

void read(osgDB::InputStream& is, KernelNode& node)
{
    unsigned version = 0;
    is >> version;
    if (version > wrapperVersion)
        refuse({}, "the node was saved as version {}, and this osgCuda reads up to {}; it needs a newer one", version,
               wrapperVersion);
    NodeConfig& config = stateOf(node).config;
    PipelineText text;
    is >> is.BEGIN_BRACKET >> is.PROPERTY("Text");
    text.toml = readContent(is);
    is >> is.PROPERTY("Files");
    readEach(is, [&](unsigned) {
        const std::string name = readString(is);
        text.attachments[name] = readContent(is);
    });
    is >> is.PROPERTY("Bindings");
    readEach(is, [&](unsigned) { readSource(is, node); });
    is >> is.PROPERTY("Cameras");
    readEach(is, [&](unsigned) {
        const std::string name = readString(is);
        node.setCamera(name, readOptional<osg::Camera>(is));
    });
    is >> is.PROPERTY("DrawCamera");
    node.setDrawCamera(readOptional<osg::Camera>(is));

    int order = 0;
    std::string backend;
    Settings& settings = config.settings;
    is >> is.PROPERTY("RenderOrder") >> order >> config.placement.number >> is.PROPERTY("OncePerFrame") >>
        config.placement.oncePerFrame >> is.PROPERTY("Backend") >> backend >> settings.device >> is.PROPERTY("Waits") >>
        settings.waitForCompile >> settings.waitForKernels >> is.PROPERTY("Blending") >> config.blends;
    if (version > 1) {
        is >> is.PROPERTY("Inputs");
        readEach(is, [&](unsigned) {
            const std::string name = readString(is);
            const std::string output = readString(is);
            node.setInput(name, readOptional<KernelNode>(is), output, {placeOf(is.getOptions()), 0});
        });
    }
    if (version > 2)
        readArrays(is, node);
    is >> is.END_BRACKET;
    if (is.getException() != nullptr)
        return;
    config.placement.order = order == osg::Camera::POST_RENDER ? osg::Camera::POST_RENDER : osg::Camera::PRE_RENDER;
    settings.backend = parseBackend(backend);
    for (const auto& [name, source] : config.images)
        if (!source.texture && !(source.buffer && config.cameras.count(name) > 0))
            refuse({}, "the image '{}' is bound to nothing", name);
    Pipeline remains;
    node.setPipeline(parsePipeline(text, placeOf(is.getOptions()), is.getOptions(), remains));
}

// osgDB finds these by their names. It reports what they throw as the failure of the whole file.

bool checkPipeline(const KernelNode& /*node*/)
{
    return true;
}

bool writePipeline(osgDB::OutputStream& os, const KernelNode& node)
{
    if (const std::optional<Error> error = errorOf([&] { write(os, node); }))
        os.throwException(error->what());
    return true;
}

bool readPipeline(osgDB::InputStream& is, KernelNode& node)
{
    if (const std::optional<Error> error = errorOf([&] { read(is, node); }))
        is.throwException(error->what());
    return true;
}

void addSerializers(osgDB::ObjectWrapper* wrapper)
{
    using MyClass = KernelNode;
    ADD_USER_SERIALIZER(Pipeline);
}

const std::string group = "osg::Object osg::Node osg::Group osgCuda::KernelNode";
const osgDB::RegisterWrapperProxy kernelNode([]() -> osg::Object* { return new KernelNode; }, "osgCuda::KernelNode",
                                             group, addSerializers);
const osgDB::RegisterWrapperProxy postProcessNode([]() -> osg::Object* { return new PostProcessNode; },
                                                  "osgCuda::PostProcessNode", group + " osgCuda::PostProcessNode",
                                                  nullptr);
// It stays on a camera that is saved. Loaded, it is empty until a node finds it there.
const osgDB::RegisterWrapperProxy drawHook(DrawHook::makeCallback, "osgCuda::DrawHook",
                                           "osg::Object osg::Callback osgCuda::DrawHook", nullptr);
// Likewise on a geometry.
const osgDB::RegisterWrapperProxy primitiveGuard([]() -> osg::Object* { return new PrimitiveGuard; },
                                                 "osgCuda::PrimitiveGuard", "osg::Object osgCuda::PrimitiveGuard",
                                                 nullptr);

} // namespace
} // namespace osgCuda::detail

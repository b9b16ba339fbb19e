#include <osgCuda/PostProcessNode>

#include <osgDB/FileNameUtils>
#include <osgDB/FileUtils>
#include <osgDB/Registry>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace {

/// The value of "model=FILE" among osgDB's options. Quotes keep a name with spaces together.
std::optional<std::string> modelOption(const osgDB::Options* options)
{
    const std::string key = " model=";
    const std::string text = options != nullptr ? " " + options->getOptionString() : "";
    const std::size_t at = text.find(key);
    if (at == std::string::npos)
        return std::nullopt;
    std::string model;
    std::istringstream(text.substr(at + key.size())) >> std::quoted(model);
    return model;
}

/// Loads a .osgcuda file as a PostProcessNode over its model.
class ReaderWriterOsgCuda : public osgDB::ReaderWriter
{
public:
    ReaderWriterOsgCuda()
    {
        supportsExtension("osgcuda", "osgCuda pipeline");
        supportsOption("model=FILE", "Process this model in place of the file's own");
    }

    const char* className() const override { return "osgCuda pipeline reader"; }

    ReadResult readObject(const std::string& file, const Options* options) const override
    {
        return readNode(file, options);
    }

    ReadResult readNode(const std::string& file, const Options* options) const override
    {
        if (!acceptsExtension(osgDB::getLowerCaseFileExtension(file)))
            return ReadResult::FILE_NOT_HANDLED;
        const std::string path = osgDB::findDataFile(file, options);
        if (path.empty())
            return ReadResult::FILE_NOT_FOUND;

        // A model may be a pipeline itself, but not one that is being loaded.
        thread_local std::vector<std::string> loading;
        const std::string identity = osgDB::getRealPath(path);
        if (std::find(loading.begin(), loading.end(), identity) != loading.end())
            return {path + ": the pipeline is its own model"};
        loading.push_back(identity);
        ReadResult result = ReadResult::ERROR_IN_READING_FILE;
        try {
            result = load(path, options).get();
        } catch (const std::exception& error) {
            result = ReadResult(error.what());
        }
        loading.pop_back();
        return result;
    }

private:
    /// A pipeline with a mistake still loads if it has a model to show; the node then reports the mistake.
    static osg::ref_ptr<osg::Node> load(const std::string& path, const Options* options)
    {
        osg::ref_ptr<osgCuda::PostProcessNode> node = new osgCuda::PostProcessNode;
        node->setName(osgDB::getSimpleFileName(path));
        const bool loaded = node->loadPipeline(path, options);
        const osgCuda::Pipeline::Scene& scene = node->getPipeline().scene;
        const std::optional<std::string> replacement = modelOption(options);
        const std::string model = replacement.value_or(scene.model);
        if (model.empty() && !loaded)
            node->check();
        if (model.empty())
            return node;

        osg::ref_ptr<Options> forModel = options != nullptr ? options->cloneOptions() : new Options;
        if (replacement) // It is meant for this pipeline, not for one that is its model.
            forModel->setOptionString(std::string(forModel->getOptionString())
                                          .replace(forModel->getOptionString().rfind("model="), 6, "outer="));
        ReadResult result = osgDB::Registry::instance()->readNode(model, forModel);
        if (!result.validNode())
            throw osgCuda::Error(osgCuda::Error::Kind::Input,
                                 "cannot load the model '" + model + "': " + result.statusMessage(),
                                 replacement ? osgCuda::Origin{} : scene.origin);
        node->addChild(result.getNode());
        return node;
    }
};

} // namespace

// NOLINTNEXTLINE(cert-err58-cpp): how every OSG plugin registers.
REGISTER_OSGPLUGIN(osgcuda, ReaderWriterOsgCuda)

#pragma once

#include "runtime/Snapshot.h"

#include <osgCuda/Results.h>

#include <osgDB/Options>

namespace osgCuda::detail {

class CameraWatch;

/// What the application has told a node. Plain data, copied with the node.
struct NodeConfig
{
    struct Placement
    {
        osg::Camera::RenderOrder order = osg::Camera::PRE_RENDER;
        int number = std::numeric_limits<int>::max();
        bool oncePerFrame = false;
    };

    Pipeline pipeline;
    std::optional<Error> loadError;
    osg::ref_ptr<const osgDB::Options> options; ///< That the file was loaded with, for reloading it.
    BoundImages images;
    /// For every texture that was ever bound and still lives, since it may be bound again.
    std::vector<std::pair<osg::observer_ptr<osg::Texture>, std::shared_ptr<InferredShape>>> inferred;
    std::map<std::string, std::shared_ptr<CameraWatch>> cameras;
    Settings settings;
    Placement placement;
    std::vector<std::string> results;
    std::function<void(const Results&)> resultCallback;
    unsigned resets = 0;
    bool displays = false; ///< Of a PostProcessNode.
    bool blends = false;
    std::string shown; ///< The image that the inspector shows in place of the result.
};

/// Turns a configuration into the immutable parts of snapshots, and makes them anew only when it has changed.
class SnapshotBuilder
{
public:
    /// The passes have changed, so their files and includes are read again.
    void invalidatePasses();
    /// The same, where `tried` has read them already, and they have been compiled.
    void adoptPasses(const SnapshotBuilder& tried, std::shared_ptr<const Compilation> compiled);
    void invalidateSetup() { _setup = nullptr; }
    void invalidateValues() { _valuesStale = true; }

    /// Its array is copied again, dirty or not.
    void invalidateBuffer(const std::string& name);

    void refresh(const NodeConfig& config);

    const std::shared_ptr<const Setup>& setup() const { return _setup; }
    const std::shared_ptr<const Values>& values() const { return _values; }

private:
    /// An array as it was when it was last copied.
    struct Copy
    {
        osg::ref_ptr<const osg::Array> array;
        std::optional<unsigned> modifiedCount;
        unsigned size = 0;
        Scalar scalar = Scalar::None;
        std::shared_ptr<const Bytes> bytes;
    };

    void copyDirtyArrays(const NodeConfig& config);
    Values makeValues(const NodeConfig& config);

    std::shared_ptr<const Setup> _setup;
    std::shared_ptr<const Values> _values;
    bool _valuesStale = true;
    KernelFiles _files;
    std::shared_ptr<const Compilation> _compiled;
    std::map<std::string, Copy> _copies;
    std::set<std::string> _warnings; ///< Each is given once.
};

} // namespace osgCuda::detail

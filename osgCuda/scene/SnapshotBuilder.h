#pragma once

#include "program/KernelFiles.h"
#include "runtime/NodeStatus.h"
#include "scene/NodeConfig.h"

namespace osgCuda::detail {

/// Turns a configuration into the immutable parts of snapshots, and makes them anew only when it has changed.
class SnapshotBuilder
{
public:
    /// The passes have changed, so their files and includes are read again.
    void invalidatePasses();
    /// The same, where `tried` has read them already, and they have been compiled.
    void adoptPasses(const SnapshotBuilder& tried, std::shared_ptr<const Compilation> compiled);
    void invalidateSetup() { _setup = nullptr; }
    /// A name that was bound to a texture has another one.
    void invalidateImages() { _images = nullptr; }
    void invalidateValues() { _valuesStale = true; }

    /// Its array is copied again, dirty or not.
    void invalidateBuffer(const std::string& name);

    /// Whether the program that stands has it, as it may from a nested pipeline.
    bool hasParameter(const std::string& name, std::size_t size) const;

    void refresh(const NodeConfig& config, NodeStatus& status);

    const std::shared_ptr<const Compilation>& compiled() const { return _compiled; }
    const std::shared_ptr<const Setup>& setup() const { return _setup; }
    const std::shared_ptr<const BoundImages>& images() const { return _images; }
    const std::shared_ptr<const Values>& values() const { return _values; }

private:
    /// An array as it was when it was last copied.
    struct Copy
    {
        osg::ref_ptr<const osg::Array> array;
        std::optional<unsigned> modifiedCount;
        unsigned size = 0;
        Scalar scalar = Scalar::None;
        std::shared_ptr<const void> bytes;
        bool isNested = false;
    };

    void copyDirtyArrays(const NodeConfig& config);
    Values makeValues(const NodeConfig& config);

    std::shared_ptr<const Setup> _setup;
    std::shared_ptr<const BoundImages> _images;
    std::shared_ptr<const Values> _values;
    bool _valuesStale = true;
    KernelFiles _files;
    std::shared_ptr<const Compilation> _compiled;
    std::map<std::string, Copy> _copies;
    std::vector<std::pair<const osg::BufferData*, unsigned>> _arraySizes; ///< Of those that are bound.
    std::vector<unsigned long> _sourceRevisions; ///< Of the nodes that feed this one, whose types it takes.
};

} // namespace osgCuda::detail

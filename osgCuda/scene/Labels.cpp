#include "scene/Labels.h"

#include "scene/SurfaceShaders.h"

#include <osg/Texture>

namespace osgCuda::detail {

Labels::Labels(const IdTable::Ids* ids, const Survey& now, const Survey* before) : _ids(ids), _now(now), _before(before)
{
    of({});
}

unsigned Labels::of(const SurfaceCuller::Lineage& lineage)
{
    Entry entry{0, 0};
    if (_ids != nullptr && _ids->numbers.count(lineage.name) > 0)
        entry.first = _ids->numbers.at(lineage.name);
    if (const TransformKey key = lineage.transforms; _before != nullptr && _before->transforms.count(key) > 0 &&
                                                     _now.transforms.count(key) > 0 &&
                                                     _before->transforms.at(key) != _now.transforms.at(key))
        entry.second = key;
    return _entries.try_emplace(entry, _entries.size()).first->second;
}

void Labels::write(osg::Image& table, const Sighting& now, const Sighting& before) const
{
    const auto rows = static_cast<int>(4 * _entries.size() / labelTableWidth + 1);
    if (table.t() < rows)
        table.allocateImage(labelTableWidth, rows, 1, GL_RGBA, GL_FLOAT);
    const osg::Matrixd toWorld = osg::Matrixd::inverse(now.view);
    const osg::Matrixd still = now.view == before.view ? before.projection : toWorld * before.view * before.projection;
    for (const auto& [entry, label] : _entries) {
        const auto [id, key] = entry;
        const osg::Matrixd earlier = key == 0 ? still
                                              : toWorld * osg::Matrixd::inverse(_now.transforms.at(key)) *
                                                    _before->transforms.at(key) * before.view * before.projection;
        auto* texel = reinterpret_cast<osg::Vec4f*>(table.data()) + std::size_t{4} * label;
        for (const int column : {0, 1, 3}) {
            for (int row = 0; row < 4; ++row)
                (*texel)[row] = static_cast<float>(earlier(row, column) - now.projection(row, column));
            ++texel;
        }
        *texel = {static_cast<float>(id), 0, 0, 0};
    }
    table.dirty();
}

} // namespace osgCuda::detail

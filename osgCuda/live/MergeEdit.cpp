#include "live/MergeEdit.h"

#include "program/AllParameters.h"
#include "scene/Home.h"

#include <algorithm>
#include <cstring>

namespace osgCuda::detail {
namespace {

bool sameBytes(const osg::BufferData* a, const osg::BufferData* b)
{
    if (a == nullptr || b == nullptr)
        return a == b;
    return a->getTotalDataSize() == b->getTotalDataSize() &&
           (a->getTotalDataSize() == 0 ||
            std::memcmp(a->getDataPointer(), b->getDataPointer(), a->getTotalDataSize()) == 0);
}

bool same(const Pipeline::Parameter& a, const Pipeline::Parameter& b)
{
    return a.value == b.value && a.min == b.min && a.max == b.max;
}

bool same(const Pipeline::Image& a, const Pipeline::Image& b)
{
    const auto plain = [](const Pipeline::Image& i) {
        return std::tuple(i.format, i.width, i.height, i.depth, i.kind, i.sizeFrom, i.scale, i.persistent, i.initial,
                          i.data ? i.data->s() : 0, i.data ? i.data->t() : 0);
    };
    const auto camera = [](const Pipeline::Image& i) {
        return i.camera ? std::optional(std::tuple(i.camera->view, i.camera->projection, i.camera->zeroToOne))
                        : std::nullopt;
    };
    return plain(a) == plain(b) && camera(a) == camera(b) && sameBytes(a.data, b.data);
}

bool same(const Pipeline::Buffer& a, const Pipeline::Buffer& b)
{
    const auto plain = [](const Pipeline::Buffer& i) {
        return std::tie(i.type, i.count, i.countFrom, i.length, i.stride, i.persistent, i.initial);
    };
    return plain(a) == plain(b) && sameBytes(a.data, b.data);
}

template <class Items> void merge(const Items& before, Items& after, const Items& current)
{
    for (const auto& [name, item] : current) {
        const auto was = before.find(name);
        const auto is = after.find(name);
        if (was == before.end() && is == after.end()) {
            after[name] = item;
        } else if (was != before.end() && is != after.end() && same(was->second, is->second)) {
            const Origin origin = is->second.origin;
            is->second = item;
            is->second.origin = origin;
        }
    }
}

} // namespace

Pipeline mergeEdit(const Pipeline& before, Pipeline after, const Pipeline& current)
{
    // What was set on a nested pipeline lasts as long as its declaration does.
    std::map<std::string, Pipeline::Parameter> set = current.parameters;
    const std::map<std::string, Pipeline::Parameter> nestedBefore = allParametersOf(before);
    const std::map<std::string, Pipeline::Parameter> nestedAfter = allParametersOf(after);
    for (const auto& [name, was] : nestedBefore)
        if (name.find('.') != std::string::npos && (nestedAfter.count(name) == 0 || !same(was, nestedAfter.at(name))))
            set.erase(name);
    merge(before.parameters, after.parameters, set);
    for (const auto& camera : current.cameras)
        if (before.cameras.count(camera.first) == 0)
            after.cameras.insert(camera);
    for (const Pipeline::Draw& draw : current.draws)
        if (draw.origin.file != after.origin.file)
            after.draws.push_back(draw);
    if (!Home::isSet(before.scene.viewpoint) && !Home::isSet(after.scene.viewpoint))
        after.scene.viewpoint = current.scene.viewpoint;
    merge(before.images, after.images, current.images);
    merge(before.buffers, after.buffers, current.buffers);
    const auto mergeSetting = [](const auto& was, auto& is, const auto& set) { is = is == was ? set : is; };
    mergeSetting(before.scene.model, after.scene.model, current.scene.model);
    mergeSetting(before.scene.format, after.scene.format, current.scene.format);
    mergeSetting(before.scene.fixedFormat, after.scene.fixedFormat, current.scene.fixedFormat);
    mergeSetting(before.scene.scope, after.scene.scope, current.scene.scope);
    mergeSetting(before.scene.samples, after.scene.samples, current.scene.samples);
    mergeSetting(before.scene.clear, after.scene.clear, current.scene.clear);
    mergeSetting(before.display, after.display, current.display);

    // The application's passes keep their number, or their place at the end.
    const auto isFiles = [file = after.origin.file](const Pass& pass) { return pass.spec().origin.file == file; };
    for (auto pass = current.passes.begin(); pass != current.passes.end(); ++pass)
        if (!isFiles(*pass)) {
            const auto size = static_cast<std::ptrdiff_t>(after.passes.size());
            const bool last = std::none_of(pass, current.passes.end(), isFiles);
            after.passes.insert(after.passes.begin() + (last ? size : std::min(pass - current.passes.begin(), size)),
                                *pass);
        }
    return after;
}

} // namespace osgCuda::detail

#include "files/CameraReader.h"

#include "base/ReadFile.h"
#include "model/Format.h"
#include "program/Cameras.h"

#include <regex>
#include <sstream>

namespace osgCuda::detail {
namespace {

/// As osgviewer records one. OSG's own reader would pass over a mistake, and lose the last line of some files.
osg::ref_ptr<osg::AnimationPath> parsePath(const std::string& text, const std::string& file)
{
    osg::ref_ptr<osg::AnimationPath> path = new osg::AnimationPath;
    std::istringstream lines(std::regex_replace(text, std::regex("\r\n?"), "\n"));
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        std::istringstream words(line.substr(0, line.find('#')));
        words.imbue(std::locale::classic());
        if ((words >> std::ws).eof())
            continue;
        double time = 0;
        osg::Vec3d position;
        osg::Quat rotation;
        words >> time >> position.x() >> position.y() >> position.z() >> rotation.x() >> rotation.y() >> rotation.z() >>
            rotation.w();
        if (std::string more; words.fail() || words >> more || !std::isnormal(rotation.length()))
            refuse({file, number}, "a line of a path has eight numbers with spaces between them: the time, x y z, and "
                                   "a quaternion's x y z w");
        if (!path->empty() && time < path->getLastTime())
            refuse({file, number}, "the time goes back, from {} to {}", path->getLastTime(), time);
        path->insert(time, {position, rotation / rotation.length()});
    }
    if (path->empty())
        refuse({file, 0}, "the path has no points");
    return path;
}

} // namespace

Pipeline::Viewpoint readViewpoint(const Field& table, std::vector<std::string> others, const Places& places)
{
    Pipeline::Viewpoint viewpoint;
    others.insert(others.end(), {"path", "follow"});
    for (const ViewpointKey& key : viewpointKeys)
        others.emplace_back(key.key);
    table.allowKeys(others);
    for (const ViewpointKey& key : viewpointKeys)
        if (const auto field = table.find(key.key)) {
            if (!field->isString() && field->items().size() != key.size)
                refuse(field->origin(), "'{}' takes {} number(s), or a parameter of as many", key.key, key.size);
            viewpoint.*key.member = settingOf(*field);
        }
    for (const Field& field : table.members())
        viewpoint.lines[field.key()] = field.origin().line;
    if (const auto follow = table.find("follow"))
        viewpoint.follow = follow->string();
    if (const auto file = table.find("path"))
        viewpoint.path = at(*file, [&] {
            if (const std::string* text = places.attached(*file))
                return parsePath(*text, file->string());
            const std::string name = places.pathOf(*file);
            osg::ref_ptr<osg::AnimationPath> path = parsePath(readSource(name, {}), name);
            path->setName(name);
            return path;
        });
    return viewpoint;
}

Pipeline::Camera readCamera(const Field& table, const Places& places)
{
    Pipeline::Camera camera;
    camera.origin = table.origin();
    camera.viewpoint = readViewpoint(table, {"kind", "size", "format", "outputs"}, places);
    if (const auto kind = table.find("kind"))
        camera.cube = kind->choice({"plain", "cube"}) == 1;
    if (const auto size = table.find("size")) {
        const std::vector<Field> sides = size->items();
        if (sides.size() != 2)
            refuse(size->origin(), "'size' must be [width, height]");
        camera.width = static_cast<int>(sides[0].integer(1, maxImageSide));
        camera.height = static_cast<int>(sides[1].integer(1, maxImageSide));
    }
    if (const auto format = table.find("format"))
        camera.format = formatName(parseSceneFormat(format->string(), format->origin()));
    if (const auto outputs = table.find("outputs"))
        for (const Field& output : outputs->members()) {
            cameraOutputFor(output.key(), output.origin());
            camera.outputs[output.key()] = output.string();
        }
    return camera;
}

} // namespace osgCuda::detail

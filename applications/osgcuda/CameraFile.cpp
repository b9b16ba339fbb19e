#include "CameraFile.h"

#include <osgCuda/Error>

#include <nlohmann/json.hpp>

#include <cstring>
#include <filesystem>
#include <fstream>

void writeCamera(const osgCuda::CameraInfo& camera, unsigned frame, double time, const std::string& file)
{
    using Json = nlohmann::ordered_json;
    if (const std::string extension = std::filesystem::path(file).extension();
        extension != ".json" && extension != ".JSON")
        throw osgCuda::Error(osgCuda::Error::Kind::Input, "a camera can only be written as .json", {file, 0});
    const osg::Matrixd cv = camera.view * osg::Matrixd::scale(1, -1, -1); // OpenCV's camera has y down and z ahead.
    Json json{{"frame", frame}, {"time", time}, {"size", {camera.width, camera.height}}};
    if (const std::optional<osg::Vec4d> intrinsics = camera.intrinsics())
        json["intrinsics"] = intrinsics->_v;
    json["position"] = osg::Matrixd::inverse(camera.view).getTrans()._v;
    for (int row = 0; row < 3; ++row)
        json["rotation"].push_back({cv(0, row), cv(1, row), cv(2, row)});
    json["translation"] = cv.getTrans()._v;
    json["view"] = std::vector(camera.view.ptr(), camera.view.ptr() + 16);
    json["projection"] = std::vector(camera.projection.ptr(), camera.projection.ptr() + 16);
    json["zero_to_one"] = camera.zeroToOne;
    json["ids"] = Json::object();
    for (const auto& [id, name] : camera.ids)
        json["ids"].get_ref<Json::object_t&>().emplace_back(std::to_string(id), name);
    std::ofstream stream(file);
    stream << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    if (stream.close(); !stream)
        throw osgCuda::Error(osgCuda::Error::Kind::Runtime, std::string("cannot write it: ") + std::strerror(errno),
                             {file, 0});
}

osgCuda::CameraInfo readCamera(const std::string& file)
{
    const auto refusal = [&](const std::string& cause) {
        return osgCuda::Error(osgCuda::Error::Kind::Input, cause, {file, 0});
    };
    std::error_code error;
    if (std::filesystem::file_size(file, error) > (64U << 20U))
        throw refusal(error ? "no such file" : "a camera's file has at most 64 MiB");
    try {
        const auto json = nlohmann::json::parse(std::ifstream(file));
        const auto matrix = [&](const char* key) {
            return osg::Matrixd(json.at(key).get<std::array<double, 16>>().data());
        };
        osgCuda::CameraInfo camera{json.at("size").at(0),
                                   json.at("size").at(1),
                                   matrix("view"),
                                   matrix("projection"),
                                   json.value("zero_to_one", false),
                                   {}};
        if (osg::Matrixd inverse;
            !inverse.invert(camera.view) || !inverse.valid() || !inverse.invert(camera.projection) || !inverse.valid())
            throw std::invalid_argument("a matrix has no inverse");
        if (json.contains("ids"))
            for (const auto& id : json.at("ids").items())
                camera.ids[static_cast<unsigned>(std::stoul(id.key()))] = id.value();
        return camera;
    } catch (const std::exception& cause) {
        throw refusal(std::string("it is no camera as --save NAME.camera writes one (") + cause.what() + ")");
    }
}

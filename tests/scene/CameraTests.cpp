// A pipeline's cameras against arithmetic: what they give, and from where.
#include "scene/Filming.h"

#include <osgCuda/Counters>

#include <osg/ShapeDrawable>
#include <osgDB/ReadFile>
#include <osgDB/WriteFile>
#include <osgGA/KeySwitchMatrixManipulator>
#include <osgGA/TrackballManipulator>

namespace {

osg::Vec3d eyeOf(const osg::Matrixd& view)
{
    return osg::Matrixd::inverse(view).getTrans();
}

bool isNear(const osg::Vec3d& a, const osg::Vec3d& b, double tolerance = 1e-9)
{
    return (a - b).length() <= tolerance;
}

/// The view's eye, and where it looks and has its top.
void checkPose(const osg::Matrixd& view, const osg::Vec3d& eye, const osg::Vec3d& ahead, const osg::Vec3d& up)
{
    CHECK(isNear(eyeOf(view), eye, 1e-6));
    CHECK(isNear(osg::Matrixd::transform3x3(view, osg::Vec3d(0, 0, -1)), ahead, 1e-6));
    CHECK(isNear(osg::Matrixd::transform3x3(view, osg::Vec3d(0, 1, 0)), up, 1e-6));
}

} // namespace

TEST_CASE("A plane and a sphere have the distance, position, normal and id that arithmetic gives")
{
    const Messages messages;
    Filming film("eye = [0, -10, 0]\nlook_at = [0, 0, 0]\nfov = 60", "",
                 GENERATE(osgViewer::Viewer::SingleThreaded, osgViewer::Viewer::DrawThreadPerContext));
    const osg::ref_ptr<osg::TessellationHints> fine = new osg::TessellationHints;
    fine->setDetailRatio(4);
    film.add("ball", placed(osg::Matrixd::scale(2, 2, 2), new osg::ShapeDrawable(new osg::Sphere({}, 1), fine)));
    film.add("floor", placed(osg::Matrixd::rotate(osg::PI_2, osg::X_AXIS) * osg::Matrixd::translate(0, 0, -3),
                             wall(0, 0, 0, 30, {0, 1, 0, 1})));
    film.shoot({"color", "depth", "distance", "position", "normal", "id"}, 3);
    const osg::Vec3d eye(0, -10, 0);
    std::map<std::string, int> seen;
    for (unsigned y = 0; y < 48; ++y)
        for (unsigned x = 0; x < 64; ++x) {
            osg::Vec3d ray(x - 31.5, focalLength, y - 23.5);
            ray.normalize();
            const double inside = 4 - (eye ^ ray).length2();
            const double toFloor = ray.z() < 0 ? -3 / ray.z() : 1e9;
            const double reach = std::max(std::abs(ray.x() * toFloor), std::abs(ray.y() * toFloor - 10));
            if (std::abs(inside) < 0.5 || std::abs(reach - 30) < 1)
                continue;
            INFO(x << ", " << y);
            const std::string name = inside > 0 ? "ball" : reach < 30 ? "floor" : "nothing";
            const double distance = name == "ball" ? -(eye * ray) - std::sqrt(inside) : name == "floor" ? toFloor : 0;
            const osg::Vec3d position = eye + ray * distance;
            const double tolerance =
                name == "ball" ? 3e-3 : 1e-3 * distance; // The ball has facets; GL rounds the floor's corners.
            const auto vectorIn = [&](const char* image) { return osg::Vec4d(film.at<osg::Vec4f>(image, x, y)); };
            ++seen[name];
            REQUIRE(film.nameAt(x, y) == name);
            REQUIRE(film.at<float>("distance", x, y) == Approx(distance).margin(tolerance));
            REQUIRE((vectorIn("position") - (distance > 0 ? osg::Vec4d(position, 1) : osg::Vec4d())).length() <=
                    tolerance);
            REQUIRE((vectorIn("normal") -
                     (distance > 0 ? osg::Vec4d(name == "ball" ? position / 2 : osg::Vec3d(0, 0, 1), 1) : osg::Vec4d()))
                        .length() <= 2e-3);
            REQUIRE((film.at<float>("depth", x, y) < 1) == (distance > 0));
            if (name != "ball")
                REQUIRE(film.at<osg::Vec4ub>("color", x, y) == osg::Vec4ub(0, name == "floor" ? 255 : 0, 0, 255));
        }
    CHECK((seen["ball"] > 150 && seen["floor"] > 1000 && seen["nothing"] > 1000));
    CHECK(film.camera().ids == std::map<unsigned, std::string>{{1, "ball"}, {2, "floor"}});
    CHECK(messages.all() == none);
}

TEST_CASE("What a pixel sees projects back onto it by OpenCV's model, or lies on an orthographic grid")
{
    Filming film("eye = [3, -9, 4]\nlook_at = [0.5, 0, 0]\nup = [0.2, 0, 1]\nintrinsics = [70, 80, 20.25, 30.5]");
    film.add("wall", wall(0, 0, 0, 30));
    film.shoot({"position"});
    CHECK((*film.camera().intrinsics() - osg::Vec4d(70, 80, 20.25, 30.5)).length() < 1e-9);
    osg::Vec3d z = osg::Vec3d(0.5, 0, 0) - osg::Vec3d(3, -9, 4);
    z.normalize();
    osg::Vec3d x = z ^ osg::Vec3d(0.2, 0, 1);
    x.normalize();
    for (const auto& [u, v] : {std::pair(0U, 0U), {63U, 47U}, {10U, 40U}}) {
        const auto position = film.at<osg::Vec3f>("position", u, 47 - v);
        const osg::Vec3d p = osg::Vec3d(position) - osg::Vec3d(3, -9, 4);
        CHECK(position.y() == Approx(0).margin(2e-3));
        CHECK(70 * (p * x) / (p * z) + 20.25 == Approx(u).margin(0.01));
        CHECK(80 * (p * (z ^ x)) / (p * z) + 30.5 == Approx(v).margin(0.01));
    }

    Filming flat("eye = [0, -10, 0]\nlook_at = [0, 0, 0]\northo = [32, 12]\nfar = 15");
    flat.add("behind the eye", wall(0, -11, 0, 30));
    flat.add("wall", wall(8, 2, 0, 8));
    flat.add("beyond far", wall(0, 6, 0, 30));
    flat.shoot({"position", "distance"});
    CHECK(!flat.camera().intrinsics());
    CHECK(isNear(flat.at<osg::Vec3f>("position", 40, 0), {4.25, 2, -5.875}, 1e-5));
    CHECK(flat.at<float>("distance", 40, 0) == Approx(12));
    CHECK(flat.at<float>("distance", 20, 0) == 0);
}

TEST_CASE("Motion is what the camera and the transforms have moved, also for what was out of view")
{
    Filming film("eye = 'eye'\nlook_at = 'target'\nfov = 60", "[parameters]\neye = [0, -10, 0]\ntarget = [0, 0, 0]");
    const osg::ref_ptr<osg::MatrixTransform> mover = placed(osg::Matrixd::translate(100, 0, 0), wall(0, 0, 0, 1));
    film.add("mover", mover);
    film.add("still", wall(0, 10, 0, 30));
    const auto checkMotion = [&](const osg::Vec2d& ofMover, const osg::Vec2d& ofStill) {
        film.shoot({"motion"});
        CHECK((osg::Vec2d(film.at<osg::Vec2f>("motion", 32, 24)) - ofMover).length() <= 1e-5 * ofMover.length());
        CHECK((osg::Vec2d(film.at<osg::Vec2f>("motion", 3, 40)) - ofStill).length() <= 1e-5 * ofStill.length());
    };
    checkMotion({}, {});
    mover->setMatrix(osg::Matrixd::translate(0, 0, 0.5));
    checkMotion({-100 * focalLength / 10, 0.5 * focalLength / 10}, {});
    checkMotion({}, {});
    film.node->setParameter("eye", osg::Vec3(0.25F, -10, 0));
    film.node->setParameter("target", osg::Vec3(0.25F, 0, 0));
    checkMotion({-0.25 * focalLength / 10, 0}, {-0.25 * focalLength / 20, 0});
}

TEST_CASE("A camera rides a path, a node or the view, also after it is saved")
{
    Filming onPath("path = 'drive.path'\neye = [0, 1, 0]");
    for (const double x : {1, 2, 3, 1}) { // A sixtieth of a second each.
        onPath.shoot({});
        checkPose(onPath.camera().view, {x, 1, 5}, {0, 0, -1}, {0, 1, 0});
    }
    REQUIRE(osgDB::writeNodeFile(*onPath.node, onPath.folder / "a.osgt"));
    std::filesystem::remove(onPath.folder / "drive.path");
    onPath.rig.add({onPath.node = osgDB::readRefFile<osgCuda::KernelNode>(onPath.folder / "a.osgt")});
    onPath.shoot({"distance"});
    checkPose(onPath.camera().view, {2, 1, 5}, {0, 0, -1}, {0, 1, 0});

    Filming onNode("follow = 'Truck'\neye = [0, 1, 2]");
    const osg::ref_ptr<osg::MatrixTransform> truck =
        placed(osg::Matrixd::rotate(osg::PI_2, osg::Z_AXIS), wall(0, 0, 0, 1));
    truck->setName("Truck");
    onNode.add("", placed(osg::Matrixd::translate(10, 0, 0), truck));
    onNode.shoot({});
    checkPose(onNode.camera().view, {9, 0, 2}, {-1, 0, 0}, {0, 0, 1});

    Filming onView("follow = 'view'\neye = [0.5, 0, 0]");
    onView.rig.viewer.getCamera()->setViewMatrixAsLookAt({0, -4, 0}, {}, {0, 0, 1});
    onView.shoot({});
    checkPose(onView.camera().view, {0.5, -4, 0}, {0, 1, 0}, {0, 0, 1});
}

TEST_CASE("The scene's pose is the view, or the home of a manipulator, which the user may then leave")
{
    const Folder folder;
    const Node node = new osgCuda::PostProcessNode;
    node->loadPipeline(folder.write(
        "a.osgcuda",
        "[scene]\neye = 'eye'\nlook_at = [0, 0, 0]\nfov = 90\nnear = 2\nfar = 50\n[parameters]\neye = [0, -10, 0]"));
    node->addChild(wall(0, 0, 0, 1));
    Rig rig;
    rig.add({node});
    const osgCuda::CameraInfo camera = resultsOf(rig, *node, {"scene.camera"}).cameras.at("scene");
    checkPose(camera.view, {0, -10, 0}, {0, 1, 0}, {0, 0, 1});
    const osg::Matrixd expected = osg::Matrixd::perspective(90, 1, 2, 50);
    for (int i = 0; i < 16; ++i)
        CHECK(camera.projection.ptr()[i] == Approx(expected.ptr()[i]).margin(1e-12));

    const osg::ref_ptr<osgGA::TrackballManipulator> trackball = new osgGA::TrackballManipulator;
    const osg::ref_ptr<osgGA::KeySwitchMatrixManipulator> choice =
        new osgGA::KeySwitchMatrixManipulator; // As in osgviewer.
    choice->addMatrixManipulator('1', "Trackball", trackball);
    rig.viewer.setCameraManipulator(choice);
    const auto eyeAfterFrame = [&] {
        rig.frames();
        return eyeOf(rig.viewer.getCamera()->getViewMatrix());
    };
    CHECK(isNear(eyeAfterFrame(), {0, -10, 0}));
    trackball->setDistance(7);
    CHECK(isNear(eyeAfterFrame(), {0, -7, 0}));
    node->setParameter("eye", osg::Vec3(5, 0, 0));
    CHECK(isNear(eyeAfterFrame(), {5, 0, 0}));
}

TEST_CASE("Cameras share one handover, draw only for what is read, and register nothing in a steady frame")
{
    struct Count : osg::Drawable::DrawCallback
    {
        void drawImplementation(osg::RenderInfo& /*info*/, const osg::Drawable* /*drawable*/) const override
        {
            ++draws;
        }
        mutable int draws = 0;
    };
    Filming film("fov = 60\neye = [0, -10, 0]",
                 "[cameras.other]\nsize = [8, 8]\neye = [0, -5, 0]\noutputs = { color = 'second' }");
    const osg::ref_ptr<Count> count = new Count;
    const osg::ref_ptr<osg::Geometry> quad = wall(0, 0, 0, 1);
    quad->setUseDisplayList(false);
    quad->setDrawCallback(count);
    film.add("quad", quad);
    for (const auto& [names, draws] :
         std::vector<std::pair<std::vector<std::string>, int>>{{{}, 0},
                                                               {{"second"}, 1},
                                                               {{"second", "color", "depth"}, 2},
                                                               {{"distance", "id", "motion"}, 1},
                                                               {{"second", "color", "normal"}, 4}}) {
        film.node->setResultCallback(names, [](const osgCuda::Results&) {});
        film.rig.frames(2);
        film.node->flushResults();
        count->draws = -1; // The view draws it too.
        const osgCuda::Counters before = osgCuda::getCounters();
        film.rig.frames();
        CHECK(count->draws == draws);
        CHECK(osgCuda::getCounters().handovers - before.handovers <= 1);
        CHECK(osgCuda::getCounters().registrations == before.registrations);
    }
}

TEST_CASE("A mistake in a camera is named with its line", "[cpu]")
{
    const Messages quiet;
    for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
             {"fov = 180", ":4: 'fov' must be above 0 and below 180 degrees"},
             {"fov = 50\northo = [1, 1]", ":1: a lens has only one of fov, intrinsics and ortho"},
             {"eye = [1, 2]", ":4: 'eye' takes 3 number(s)"},
             {"eye = 'nowhere'", ":4: 'nowhere' is no image, buffer, parameter or number"},
             {"eye = [1, 1, 1]\nlook_at = [1, 1, 1]", ":5: 'look_at' is the same point as 'eye'"},
             {"near = 5\nfar = 2", ":4: 'near' must be less than 'far'"},
             {"follow = 'Wall'", ":4: follow: the model has no node named 'Wall'; did you mean 'wall'?"},
             {"path = 'a.osgcuda'", ":1: a line of a path has eight numbers"},
             {"[cameras.b]\noutputs = { normals = 'n' }",
              ":5: a camera has no output 'normals'; did you mean 'normal'?"},
             {"[cameras.b]\noutputs = { color = 'id' }", ":1: camera 'cam' cannot give its id to 'id', which is taken"},
             {"[images]\nid = { format = 'r8' }", ":5: camera 'cam' gives 'id' its size, format and content"}}) {
        Filming film(keys);
        film.add("wall", wall(0, 0, 0, 1));
        CHECK_THAT(errorFrom([&] { film.shoot({"id"}); }), has("a.osgcuda" + message));
    }
}

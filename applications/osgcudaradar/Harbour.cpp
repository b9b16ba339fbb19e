#include "Harbour.h"

#include "Mesh.h"

#include <osg/MatrixTransform>

#include <algorithm>
#include <array>

namespace {

using osg::Vec2;
using osg::Vec3;

const Vec3 white(0.95F, 0.94F, 0.9F);
const Vec3 concrete(0.66F, 0.65F, 0.62F);
const Vec3 red(0.8F, 0.2F, 0.16F);
const std::array<Vec3, 5> paints{red, Vec3(0.95F, 0.72F, 0.2F), Vec3(0.18F, 0.48F, 0.76F), Vec3(0.22F, 0.62F, 0.48F),
                                 white};

/// From 0 to 1, and the same on every machine.
float chance(int a, int b)
{
    auto key = static_cast<unsigned>(a) * 0x9e3779b1U + static_cast<unsigned>(b) * 0x85ebca77U + 1;
    for (int round = 0; round < 2; ++round)
        key = (key ^ key >> 15U) * 0x2c1b3c6dU;
    return static_cast<float>(key >> 8U) / 0x1p24F;
}

Vec3 paintFor(int a, int b)
{
    return paints.at(static_cast<std::size_t>(chance(a, b) * paints.size()));
}

/// Smooth, from -1 to 1, with features about `size` across.
float bumps(const Vec2& place, float size)
{
    const Vec2 cell(std::floor(place.x() / size), std::floor(place.y() / size));
    float sum = 0;
    for (const int i : {0, 1})
        for (const int j : {0, 1}) {
            const auto weight = [](float distance) { return 0.5F + 0.5F * std::cos(distance * osg::PIf); };
            const Vec2 offset = place / size - cell - Vec2(static_cast<float>(i), static_cast<float>(j));
            sum += weight(offset.x()) * weight(offset.y()) *
                   chance(static_cast<int>(cell.x()) + i, static_cast<int>(cell.y()) + j);
        }
    return 2 * sum - 1;
}

float groundAt(const Vec2& place)
{
    // How far inland: outside the bay and its mouth, or on an island.
    float inland = std::min((place - Vec2(-40, -60)).length() - 1130, (place - Vec2(1300, -1750)).length() - 1500);
    for (const Vec3& island : {Vec3(1120, -760, 150), Vec3(-560, -330, 85), Vec3(420, -1560, 110)})
        inland = std::max(inland, 1.5F * (island.z() - (place - Vec2(island.x(), island.y())).length()));
    inland += 170 * bumps(place, 520) * std::min(std::abs(inland) / 200 + 0.6F, 1.0F) + 55 * bumps(place, 170);
    const float hills = 1 + 0.45F * bumps(place, 380) + 0.2F * bumps(place, 130);
    return inland < 0 ? inland / 6 : 210 * std::tanh(inland / 1000) * hills + std::min(inland / 8, 5.0F);
}

osg::ref_ptr<osg::Node> makeLand()
{
    constexpr int cells = 70;
    constexpr float cell = 40;
    const auto corner = [](int i, int j) {
        const Vec2 place =
            Vec2(static_cast<float>(i) + 0.5F * chance(i, j), static_cast<float>(j) + 0.5F * chance(j, i)) * cell;
        return Vec3(place, groundAt(place));
    };
    Mesh mesh;
    for (int i = -cells; i < cells; ++i)
        for (int j = -cells; j < cells; ++j)
            for (const auto& [a, b, c] : {std::array{corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)},
                                          std::array{corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)}}) {
                const float height = std::max({a.z(), b.z(), c.z()});
                const float wood = std::clamp(height / 160 + 0.35F * bumps({a.x(), a.y()}, 210), 0.0F, 1.0F);
                const Vec3 green = Vec3(0.52F, 0.7F, 0.34F) * (1 - wood) + Vec3(0.2F, 0.44F, 0.28F) * wood;
                if (height > 0)
                    mesh.triangle(a, b, c, std::min({a.z(), b.z(), c.z()}) < 0.5F ? Vec3(0.88F, 0.8F, 0.6F) : green);
            }
    return mesh.finish(0.12F);
}

osg::ref_ptr<osg::Node> makeSea()
{
    // Facets that lean a little, as waves do, give the clutter its grain. They grow with the distance.
    constexpr int spokes = 180;
    const auto corner = [](int ring, int spoke) {
        const float angle = (static_cast<float>(spoke) + 0.5F * static_cast<float>(ring % 2)) * 2 * osg::PIf / spokes;
        const float radius = 4 * std::expm1(static_cast<float>(ring) / 16);
        return Vec3(radius * std::cos(angle), radius * std::sin(angle), -0.5F * chance(ring, spoke % spokes));
    };
    Mesh mesh;
    for (int ring = 0; ring < 140; ++ring)
        for (int spoke = 0; spoke < spokes; ++spoke) {
            const Vec3 blue(0.13F, 0.42F, 0.62F);
            mesh.triangle(corner(ring, spoke), corner(ring + 1, spoke), corner(ring + 1, spoke + 1), blue);
            mesh.triangle(corner(ring, spoke), corner(ring + 1, spoke + 1), corner(ring, spoke + 1), blue);
        }
    return mesh.finish(0.0006F);
}

void addPort(Mesh& mesh)
{
    mesh.box({0, 1030}, {900, 170}, 0, -1, 4, concrete);
    for (int pier = 0; pier < 4; ++pier) {
        const float x = 230 * static_cast<float>(pier) - 350;
        mesh.box({x, 830}, {36, 250}, 0, -1, 4, concrete);
        for (const float y : {750.0F, 830.0F, 900.0F}) {
            mesh.box({x, y}, {13, 11}, 0.4F, 4, 40, paints[1], 0.4F);
            mesh.box({x + 14, y}, {66, 4}, 0, 36, 40, paints[1]);
        }
    }
    for (int i = 0; i < 46; ++i)
        for (int j = 0; j < 4; ++j)
            if (const Vec2 place(18 * static_cast<float>(i) - 410, 26 * static_cast<float>(j) + 975);
                chance(i, j) > 0.3F)
                mesh.box(place, {12, 16}, 0, 4, 4 + 14 * chance(j, i), paintFor(i + 99, j));
    // Two breakwaters, and a light at the head of each.
    for (const auto& [from, to] :
         {std::pair(Vec2(1180, 60), Vec2(560, -330)), std::pair(Vec2(-330, -1230), Vec2(130, -700))}) {
        mesh.box((from + to) / 2, {(to - from).length(), 22}, std::atan2((to - from).y(), (to - from).x()), -1, 6,
                 concrete, 0.97F);
        mesh.box(to, {11, 11}, 0, 6, 26, to.x() > 300 ? paints[3] : red, 0.5F);
    }
}

osg::ref_ptr<osg::Node> makeBuildings()
{
    Mesh mesh;
    addPort(mesh);
    for (int i = 0; i < 2600; ++i) {
        const Vec2 place(3400 * chance(i, 1) - 1700, 2100 * chance(i, 2) - 300);
        if (const float ground = groundAt(place); ground > 5 && ground < 75 && bumps(place, 450) > -0.2F) {
            const float height = ground + 8 + 22 * chance(i, 3) * chance(i, 4);
            const Vec2 size(16 + 18 * chance(i, 5), 14);
            mesh.box(place, size, 3 * chance(i, 6), ground - 6, height, white * 0.75F + paintFor(i, 7) * 0.25F);
            mesh.box(place, size * 1.1F, 3 * chance(i, 6), height, height + 4, {0.72F, 0.33F, 0.24F}, 0.4F);
        }
    }
    // The fairway's buoys, and the radar's own tower, whose top is too narrow to be in its view.
    for (int i = 0; i < 8; ++i)
        for (const float side : {-1.0F, 1.0F})
            mesh.box(Vec2(170, -260) + Vec2(135, -165) * static_cast<float>(i) + Vec2(85, 70) * side, {4, 4}, 0.6F, -1,
                     7, side < 0 ? red : paints[3], 0.3F);
    mesh.box({}, {34, 34}, 0.5F, -1, 4, concrete, 0.8F);
    for (int band = 0; band < 4; ++band)
        mesh.box({}, Vec2(1, 1) * (11 - static_cast<float>(2 * band)), 0.5F, static_cast<float>(4 + 9 * band),
                 static_cast<float>(13 + 9 * band), band % 2 == 0 ? white : red, 0.8F);
    return mesh.finish(1);
}

/// Takes its node round an ellipse, bow first.
class Voyage : public osg::NodeCallback
{
public:
    Voyage(const Vec2& centre, const Vec2& major, float minor, double period, double start)
        : _centre(centre), _major(major), _minor(Vec2(-major.y(), major.x()) * (minor / major.length())),
          _period(period), _start(start)
    {
    }

    void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
    {
        const double angle = 2 * osg::PI * (_start + visitor->getFrameStamp()->getSimulationTime() / _period);
        const osg::Vec2d place = _centre + _major * std::cos(angle) + _minor * std::sin(angle);
        const osg::Vec2d course = _minor * std::cos(angle) - _major * std::sin(angle);
        static_cast<osg::MatrixTransform*>(node)->setMatrix(
            osg::Matrix::rotate(std::atan2(course.y(), course.x()), osg::Z_AXIS) *
            osg::Matrix::translate(place.x(), place.y(), 0));
    }

private:
    osg::Vec2d _centre;
    osg::Vec2d _major;
    osg::Vec2d _minor;
    double _period;
    double _start;
};

osg::ref_ptr<osg::Node> makeShip(int length, Voyage* voyage)
{
    const auto size = static_cast<float>(length);
    const float beam = 3 + 0.13F * size;
    const float deck = 1.5F + 0.055F * size;
    Mesh mesh;
    mesh.prism({{-size / 2, -beam / 2},
                {0.33F * size, -beam / 2},
                {size / 2, 0},
                {0.33F * size, beam / 2},
                {-size / 2, beam / 2}},
               -1, deck, length > 60 ? paintFor(length, 0) * 0.7F : white);
    mesh.box({-0.34F * size, 0}, {4 + 0.1F * size, 0.85F * beam}, 0, deck, 2.6F * deck, white, 0.9F);
    mesh.box({-0.4F * size, 0}, {0.2F * beam, 0.2F * beam}, 0, deck, 3.3F * deck, red);
    for (int bay = 0; length > 60 && bay < length / 26; ++bay)
        mesh.box({14 * static_cast<float>(bay) - 0.2F * size, 0}, {12.5F, 0.85F * beam}, 0, deck,
                 deck + 4 + 7 * chance(bay, length), paintFor(bay, length + 1));
    Mesh wake;
    wake.triangle({-size / 2, beam / 3, 0.3F}, {-size / 2 - 40 - size / 2, 0, 0.3F}, {-size / 2, -beam / 3, 0.3F},
                  {0.75F, 0.88F, 0.95F});

    osg::ref_ptr<osg::MatrixTransform> ship = new osg::MatrixTransform;
    ship->addChild(mesh.finish(1));
    ship->addChild(wake.finish(0.003F));
    ship->setUpdateCallback(voyage);
    return ship;
}

} // namespace

osg::ref_ptr<osg::Node> makeHarbour()
{
    const osg::ref_ptr<osg::Group> harbour = new osg::Group;
    for (const osg::ref_ptr<osg::Node>& part :
         {makeLand(), makeSea(), makeBuildings(), makeShip(190, new Voyage({40, 400}, {520, 40}, 170, 330, 0.64)),
          makeShip(120, new Voyage({760, -980}, {520, -640}, 60, 380, 0.8)),
          makeShip(85, new Voyage({620, 230}, {130, -260}, 110, 170, 0.5)),
          makeShip(40, new Voyage({-620, 280}, {160, 260}, 120, 110, 0.1)),
          makeShip(26, new Voyage({-200, -650}, {170, 150}, 110, 70, 0.3)),
          makeShip(18, new Voyage({0, 0}, {260, 60}, 150, 75, 0.47)),
          makeShip(30, new Voyage({1350, -1250}, {200, 260}, 150, 90, 0.2))})
        harbour->addChild(part);
    return harbour;
}

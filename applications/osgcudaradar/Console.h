#pragma once

#include "Radar.h"

#include <osgGA/GUIEventHandler>
#include <osgText/Text>
#include <osgViewer/View>

/// The operator's place: the radar's display beside a view of the scene, its labels, and the keys that work it.
class Console : public osgGA::GUIEventHandler
{
public:
    explicit Console(Radar* radar);

    /// Draws the display; it belongs in the scene, after the radar.
    osg::Node* display() const { return _camera; }
    /// Shares the window between the view's own camera and the display, which is square.
    void layOut(osgViewer::View& view);
    void showDetections(const std::vector<Detection>& detections, double time);

    bool handle(const osgGA::GUIEventAdapter& event, osgGA::GUIActionAdapter& action) override;

protected:
    ~Console() override = default;

private:
    osgText::Text* addLabel(const osg::Vec2& place, osgText::Text::AlignmentType alignment, float size = 1);
    void writeLabels();

    osg::ref_ptr<Radar> _radar;
    osg::ref_ptr<osg::Camera> _camera = new osg::Camera;
    osg::ref_ptr<osgText::Font> _font;
    std::array<osgText::Text*, 3> _rings{}; // The camera owns them.
    osgText::Text* _range;
    osgText::Text* _receiver;
    osgText::Text* _plots;
    std::vector<Detection> _lastTurn;
    osg::Vec2i _window;
};

#include <osgCuda/Inspector.h>

#include "base/Errors.h"
#include "live/Panel.h"
#include "live/Probe.h"
#include "program/AllParameters.h"
#include "scene/NodeState.h"

#include <osgCuda/Files.h>

#include <osgViewer/ViewerEventHandlers>

#include <filesystem>
#include <sstream>

namespace osgCuda {
namespace {

using namespace detail;
using Event = osgGA::GUIEventAdapter;

const osg::Vec4 plain(0.92F, 0.93F, 0.95F, 1);
const osg::Vec4 faint(0.62F, 0.67F, 0.74F, 1);
const osg::Vec4 chosen(1, 0.84F, 0.35F, 1);
const osg::Vec4 alarming(1, 0.52F, 0.48F, 1);

/// One number of a parameter.
struct Knob
{
    std::string name;
    std::size_t lane;
};

std::vector<Knob> knobsOf(const Pipeline& pipeline)
{
    std::vector<Knob> knobs;
    for (const auto& [name, parameter] : allParametersOf(pipeline))
        for (std::size_t lane = 0; lane < parameter.value.size() && parameter.value.size() <= 4; ++lane)
            knobs.push_back({name, lane});
    return knobs;
}

std::size_t stepped(std::size_t index, int step, std::size_t count)
{
    return count == 0 ? 0 : (index + (step < 0 ? count - 1 : 1)) % count;
}

/// The first of NAME-1.png, NAME-2.png and so on that the working folder lacks.
std::string screenshotName(const Pipeline& pipeline)
{
    const std::string stem = std::filesystem::path(pipeline.origin.file).stem();
    std::error_code ignored;
    for (int number = 1;; ++number)
        if (std::string name = fmt::format("{}-{}.png", stem.empty() ? "osgcuda" : stem, number);
            !std::filesystem::exists(name, ignored))
            return name;
}

/// What a screenshot's draw has to say.
struct Notice
{
    std::mutex mutex;
    std::string text;
};

class Inspector final : public osg::NodeCallback
{
public:
    Inspector(std::shared_ptr<Panel> panel, bool open) : _panel(std::move(panel)), _open(open) {}

    void operator()(osg::Node* visited, osg::NodeVisitor* visitor) override
    {
        traverse(visited, visitor);
        auto& node = static_cast<KernelNode&>(*visited);
        auto* view = dynamic_cast<osgViewer::View*>(visitor->asEventVisitor()->getActionAdapter());
        for (const osg::ref_ptr<osgGA::Event>& any : visitor->asEventVisitor()->getEvents()) {
            const Event* event = any->asGUIEventAdapter();
            if (event == nullptr || view == nullptr || event->getHandled())
                continue;
            if (event->getEventType() == Event::KEYDOWN)
                event->setHandled(press(node, *event));
            if (event->getEventType() == Event::MOVE || event->getEventType() == Event::DRAG)
                _mouse = osg::Vec2(event->getXnormalized() + 1, event->getYnormalized() + 1) / 2;
            if (event->getEventType() == Event::FRAME) {
                noteTimings(node, *view, event->getTime());
                noteValues(node, event->getTime());
            }
            _panel->show(linesOf(node, view->getCamera()->getViewport()));
        }
    }

private:
    bool press(KernelNode& node, const Event& event)
    {
        const int key = event.getKey();
        if (key == Event::KEY_Tab) {
            _open = !_open;
            return true;
        }
        if (!_open)
            return false;
        const std::size_t knobs = knobsOf(node.getPipeline()).size();
        const double stride = (event.getModKeyMask() & Event::MODKEY_SHIFT) != 0 ? 0.1 : 1;
        switch (key) {
        case Event::KEY_Up: _knob = stepped(_knob, -1, knobs); break;
        case Event::KEY_Down: _knob = stepped(_knob, 1, knobs); break;
        case Event::KEY_Left: turn(node, -stride); break;
        case Event::KEY_Right: turn(node, stride); break;
        case Event::KEY_Page_Up: showNext(node, -1); break;
        case Event::KEY_Page_Down: showNext(node, 1); break;
        case 'n': showAs(node, _scaled = !_scaled); break;
        case 'p': saveScreenshot(node); break;
        case 'r': node.reset(); break;
        default: return false;
        }
        return true;
    }

    /// By a fiftieth of the range; without one, by a round number near a tenth of the value.
    void turn(KernelNode& node, double stride) const
    {
        const std::vector<Knob> knobs = knobsOf(node.getPipeline());
        if (_knob >= knobs.size())
            return;
        const auto& [name, lane] = knobs[_knob];
        const Pipeline::Parameter parameter = allParametersOf(node.getPipeline()).at(name);
        std::vector<double> numbers;
        numbers.reserve(parameter.value.size());
        for (std::size_t i = 0; i < parameter.value.size(); ++i)
            numbers.push_back(parameter.value[i]);
        const double range = parameter.max - parameter.min;
        double step = stride * (std::isfinite(range)
                                    ? range / 50
                                    : std::pow(10, std::round(std::log10(std::max(std::abs(numbers[lane]), 0.1))) - 1));
        double low = parameter.min;
        double high = parameter.max;
        if (stateOf(node).feedback->status.planInputs().wholeParameters.count(name) > 0) {
            step = std::copysign(std::max(std::round(std::abs(step)), 1.0), step);
            low = std::ceil(low);
            high = std::floor(high);
        }
        numbers[lane] = std::max(low, std::min(numbers[lane] + step, high));
        node.setParameter(name, Value(numbers));
    }

    /// The pipeline's own choice comes first.
    void showNext(KernelNode& node, int step)
    {
        NodeState& state = stateOf(node);
        std::vector<std::string> names{""};
        state.builder.refresh(state.config, state.feedback->status);
        const Program& program = state.builder.setup()->program;
        for (const Resource& image : program.resources)
            if (state.config.displays && image.image() != nullptr && image.image()->kind == ImageKind::Flat &&
                image.name != displayCopy && (image.isImported() || image.image()->data || program.isWritten(image.id)))
                names.push_back(image.name);
        const auto now =
            static_cast<std::size_t>(std::find(names.begin(), names.end(), state.config.shown) - names.begin());
        state.config.shown = names[stepped(now % names.size(), step, names.size())];
        state.config.shownAs.clear();
        _probe.reset();
        _scaled = false;
        _framesToSkip = 4; // Their results may still be of the image before.
        refresh(node);
    }

    /// Any setter makes the node read its configuration again.
    static void refresh(KernelNode& node) { node.setTimingEnabled(stateOf(node).config.settings.timing); }

    void showAs(KernelNode& node, bool scaled) const
    {
        NodeConfig& config = stateOf(node).config;
        const std::string code = _probe ? _probe->displayCode(config.shown, scaled) : "";
        if (std::exchange(config.shownAs, code) != code)
            refresh(node);
    }

    void noteValues(KernelNode& node, double time)
    {
        NodeState& state = stateOf(node);

        if (_framesToSkip > 0) {
            --_framesToSkip;
            state.probed = nullptr;
        }
        if (!state.probed || state.config.shown.empty() || (_probe && std::abs(time - _probeTaken) < 0.5))
            return;
        const bool isFirst = !_probe;
        _probe.emplace(*std::exchange(state.probed, nullptr));
        _probeTaken = time;
        if (isFirst)
            showAs(node, false);
    }

    void saveScreenshot(const KernelNode& node) const
    {
        _panel->capture([notice = _notice, file = screenshotName(node.getPipeline())](const osg::Image& image) {
            const std::optional<Error> error = errorOf([&] { writeImage(image, file); });
            const std::lock_guard lock(notice->mutex);
            notice->text = error ? error->what() : "Saved " + file;
        });
    }

    void noteTimings(const KernelNode& node, osgViewer::View& view, double time)
    {
        const Timings timings = node.getTimings();
        if (std::abs(time - _timingsTaken) > 0.5 ||
            timings.passes.size() != _timings.passes.size()) { // Slow enough to read.
            _timings = timings;
            _timingsTaken = time;
        }
        osgViewer::StatsHandler* overlay = nullptr;
        for (const auto& handler : view.getEventHandlers())
            overlay = overlay != nullptr ? overlay : dynamic_cast<osgViewer::StatsHandler*>(handler.get());
        osg::Stats* stats = view.getViewerBase() != nullptr ? view.getViewerBase()->getViewerStats() : nullptr;
        if (stats == nullptr || timings.passes.empty())
            return;

        // The overlay has room for short labels only.
        std::map<std::string, std::string> labels;
        for (const Timings::Pass& pass : timings.passes) {
            const std::string attribute =
                fmt::format("osgCuda {}{}{}", node.getName(), node.getName().empty() ? "" : " ", pass.name);
            stats->setAttribute(timings.frameNumber, attribute, pass.microseconds / 1e6);
            const std::size_t number = pass.name.find(' ');
            labels[attribute] =
                fmt::format("CUDA{} us", number == std::string::npos
                                             ? " out"
                                             : pass.name.substr(number, pass.name.find(' ', number + 1) - number));
        }
        if (overlay == nullptr || labels == _labels)
            return;
        for (const auto& old : std::exchange(_labels, labels))
            overlay->removeUserStatsLine(old.second);
        for (const auto& [attribute, label] : labels)
            overlay->addUserStatsLine(label, {0.46F, 0.73F, 0, 1}, {0.46F, 0.73F, 0, 0.5F}, attribute, 1e6F, true,
                                      false, "", "", 2000);
    }

    std::vector<Panel::Line> linesOf(const KernelNode& node, const osg::Viewport* viewport) const
    {
        std::vector<Panel::Line> lines;
        if (const std::optional<Error> error = node.getError()) {
            constexpr double letterWidth = 10;
            constexpr std::size_t mostLines = 12;
            const auto columns = static_cast<std::size_t>(
                std::max(viewport != nullptr ? viewport->width() / letterWidth - 2 : 80, 20.0));
            std::istringstream message(error->what());
            for (std::string line; std::getline(message, line);)
                for (std::size_t at = 0; at < line.size() && lines.size() < mostLines; at += columns)
                    lines.push_back({line.substr(at, columns), alarming});
        }
        if (!_open)
            return lines;

        const std::string& shown = stateOf(node).config.shown;
        lines.push_back({fmt::format("Showing {}, on {}", shown.empty() ? "the result" : shown,
                                     backendName(node.getActiveBackend())),
                         plain});
        if (_probe) {
            lines.push_back({"  At " + _probe->valueAt(_mouse), plain});
            lines.push_back({fmt::format("  From {}{}", _probe->range(), _scaled ? "; scaled" : ""), plain});
        }
        std::size_t index = 0;
        const std::map<std::string, Pipeline::Parameter> parameters = allParametersOf(node.getPipeline());
        for (const auto& [name, lane] : knobsOf(node.getPipeline())) {
            const Pipeline::Parameter& parameter = parameters.at(name);
            const bool isChosen = index++ == _knob;
            const bool ranged = std::isfinite(parameter.min) || std::isfinite(parameter.max);
            lines.push_back({fmt::format("{}{:20}{:<9.5g}{}", isChosen ? "> " : "  ",
                                         parameter.value.size() > 1 ? fmt::format("{}.{}", name, "xyzw"[lane]) : name,
                                         parameter.value[lane],
                                         ranged ? fmt::format(" {} to {}", parameter.min, parameter.max) : ""),
                             isChosen ? chosen : plain});
        }
        for (const Timings::Pass& pass : _timings.passes)
            lines.push_back({fmt::format("  {:28}{:7.0f} us", pass.name, pass.microseconds), plain});
        for (const char* keys : {"Up, Down: choose    Left, Right: adjust (Shift: finely)",
                                 "PgUp, PgDn: image  N: scale  P: screenshot  R: reset  Tab"})
            lines.push_back({keys, faint});
        if (const std::lock_guard lock(_notice->mutex); !_notice->text.empty())
            lines.push_back({_notice->text, chosen});
        return lines;
    }

    std::shared_ptr<Panel> _panel;
    std::shared_ptr<Notice> _notice = std::make_shared<Notice>();
    bool _open;
    std::size_t _knob = 0;
    Timings _timings;
    double _timingsTaken = 0;
    std::optional<Probe> _probe;
    double _probeTaken = 0;
    int _framesToSkip = 0;
    bool _scaled = false;
    osg::Vec2 _mouse{0.5F, 0.5F};
    std::map<std::string, std::string> _labels; ///< Of the stats overlay's lines, by their attributes.
};

class PanelCuller final : public osg::NodeCallback
{
public:
    explicit PanelCuller(std::shared_ptr<Panel> panel) : _panel(std::move(panel)) {}

    void operator()(osg::Node* node, osg::NodeVisitor* visitor) override
    {
        traverse(node, visitor);
        _panel->cull(*visitor->asCullVisitor());
    }

    void releaseGLObjects(osg::State* state) const override
    {
        osg::NodeCallback::releaseGLObjects(state);
        _panel->releaseGLObjects(state);
    }

private:
    std::shared_ptr<Panel> _panel;
};

} // namespace

void inspect(KernelNode& node, bool open)
{
    const auto panel = std::make_shared<Panel>();
    node.setAutoReload(true);
    node.setTimingEnabled(true);
    node.addEventCallback(new Inspector(panel, open));
    node.addCullCallback(new PanelCuller(panel));
}

} // namespace osgCuda

#pragma once

#include <osgCuda/CameraInfo.h>
#include <osgCuda/Pass.h>
#include <osgCuda/Value.h>

#include <osg/AnimationPath>
#include <osg/Array>
#include <osg/BoundingBox>
#include <osg/Image>
#include <osg/Vec4>

#include <array>
#include <limits>
#include <optional>

namespace osgCuda {

/// Named images, buffers and parameters, and the passes that work on them: what a .osgcuda file describes.
/// Plain data. A node checks it when it first draws it, or in KernelNode::check().
struct Pipeline
{
    /// The last three are taken as a whole, by InputVolume and OutputVolume.
    enum class ImageKind { Plain, Volume, Array, Cube };

    struct Image
    {
        std::string format; ///< GL's name in lower case; empty for the default.
        int width = 0;      ///< With height; 0 for the frame's size times `scale`.
        int height = 0;
        std::optional<double> scale; ///< With neither, the size of the frame, or of a filter's input.
        bool persistent = false;
        std::optional<osg::Vec4d> initial;
        osg::ref_ptr<const osg::Image> data; ///< Content and size. Read once; KernelNode::setImage() replaces it.
        Origin origin;
        /// An entry such as "left.width", or a parameter, that the width, height or depth follows.
        std::array<std::string, 3> sizeFrom = {};
        std::optional<CameraInfo> camera = {}; ///< That took `data`, for its matrices.
        int depth = 0;                         ///< A volume's third size, or an array's layers.
        ImageKind kind = ImageKind::Plain;     ///< With a depth, or data that has one, this means a volume.
    };

    struct Buffer
    {
        std::string type;       ///< Empty takes the type of `data`.
        std::size_t count = 0;  ///< 0 takes the length of `data`.
        std::size_t stride = 0; ///< Bytes an element, for the type "struct".
        bool persistent = false;
        std::optional<double> initial;
        osg::ref_ptr<const osg::Array> data; ///< Content. Read again after its dirty().
        Origin origin;
        std::string countFrom = {}; ///< An entry such as "depth.count", or a parameter, that the count follows.
        std::string length = {};    ///< A buffer of one uint: results hold only that many elements.
    };

    struct Parameter
    {
        Value value;
        double min = -std::numeric_limits<double>::infinity();
        double max = std::numeric_limits<double>::infinity();
        Origin origin;
    };

    /// A pose and a lens, in the coordinates of the node's children. What is left out is as in the view.
    struct Viewpoint
    {
        std::optional<Setting> fov;        ///< Vertical, in degrees.
        std::optional<Setting> intrinsics; ///< OpenCV's fx, fy, cx and cy.
        std::optional<Setting> ortho;      ///< The width and height of what is seen.
        std::optional<Setting> zNear;      ///< By default computed, as the next is.
        std::optional<Setting> zFar;
        std::optional<Setting> eye; ///< Relative to `path` or `follow`, as the next two are.
        std::optional<Setting> lookAt;
        std::optional<Setting> up;
        osg::ref_ptr<const osg::AnimationPath> path;
        std::string follow;               ///< The name of a node among the children, or "view".
        std::map<std::string, int> lines; ///< For messages: each key's line in a file. Leave it as it is.
    };

    /// Renders the node's children into images.
    struct Camera
    {
        int width = 0; ///< With height; 0 for the viewport's.
        int height = 0;
        std::string format = "rgba8";
        Viewpoint viewpoint;
        /// The image for each of color, color1 to color3, depth, stencil, distance, position, normal, id and motion.
        std::map<std::string, std::string> outputs;
        Origin origin;
        bool cube = false; ///< It looks all around, and its outputs are cube maps.
    };

    /// Geometry from buffers, which the node draws among its children.
    struct Draw
    {
        enum class Mode { Points, Lines, Triangles, Grid };

        Mode mode = Mode::Points;
        std::string vertices; ///< The name of a buffer, as the next four are unless empty.
        std::string colors;
        std::string normals;
        std::string texcoords;
        std::string indices;
        std::vector<std::string> grid; ///< Its columns and rows: numbers, or entries such as "sea.width".
        Setting pointSize = Value(1);
        std::optional<bool> lighting; ///< By default, whether it has normals.
        osg::BoundingBox bound;       ///< Without one it is never culled, and has no say in near and far.
        Origin origin;
    };

    /// What a PostProcessNode processes.
    struct Scene
    {
        enum class Scope {
            Children, ///< It renders them into images of its own.
            View,     ///< They are drawn as a group's, and it takes all that its camera drew, siblings too.
        };

        std::string model; ///< What the plugin loads as the node's child.
        std::string format = "rgba8";
        int samples = 0;                ///< 0 for as many as the view has, and 1 for no multisampling.
        std::optional<osg::Vec4> clear; ///< By default the view's clear colour.
        Origin origin;
        Scope scope = Scope::Children;
        bool fixedFormat = false; ///< Without it, "rgba8" gives way to the view's format. A file's `format` sets it.
        Viewpoint viewpoint = {}; ///< The home position of a viewer's manipulator; without one, the view.
    };

    std::map<std::string, Image> images;
    std::map<std::string, Buffer> buffers;
    std::map<std::string, Parameter> parameters;
    std::vector<Pass> passes;
    Scene scene;
    std::string display; ///< What a PostProcessNode shows; by default the last image written.
    Origin origin;
    std::map<std::string, Camera> cameras = {};
    std::vector<Draw> draws = {};
};

} // namespace osgCuda

#pragma once

#include <osgCuda/Pipeline.h>

namespace osgDB {
class Options;
}

/// Each function here throws Error, naming the file and the cause. Relative paths are looked up as osgDB does.
namespace osgCuda {

/// Reads a .osgcuda file, with the images and buffers that it names.
OSGCUDA_EXPORT Pipeline readPipeline(const std::string& file, const osgDB::Options* options = nullptr);

/// The same from its text. `file` need not exist: messages name it, and paths are relative to its folder.
OSGCUDA_EXPORT Pipeline pipelineFromText(const std::string& text, const std::string& file);

/// Writes a .osgcuda file. Kernels and data that came from files are named by relative paths; other data goes into .npy
/// files beside it. A callback pass or a device pointer is an error, and then nothing is written.
OSGCUDA_EXPORT void writePipeline(const Pipeline& pipeline, const std::string& file);

/// Reads a picture, or a .npy of shape (height, width) or (height, width, channels).
OSGCUDA_EXPORT osg::ref_ptr<osg::Image> readImage(const std::string& file);

/// Reads a .npy of shape (depth, height, width) or (depth, height, width, channels). readImage() takes the latter too.
OSGCUDA_EXPORT osg::ref_ptr<osg::Image> readVolume(const std::string& file);

/// Reads the numbers of a .npy.
OSGCUDA_EXPORT osg::ref_ptr<osg::Array> readArray(const std::string& file);

/// Writes a .npy, .tif or .exr with the exact values, or another picture with them as they would be shown.
OSGCUDA_EXPORT void writeImage(const osg::Image& image, const std::string& file);

/// Writes a .npy; or a .ply of the points in a Vec3Array, or in a Vec4Array with w as their intensity.
OSGCUDA_EXPORT void writeArray(const osg::Array& array, const std::string& file);

} // namespace osgCuda

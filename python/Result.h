#pragma once

#include <osgCuda/Results>

#include <pybind11/pybind11.h>

/// An image or buffer of one frame, laid out as its .npy would be. It needs no renderer.
class Result
{
public:
    /// Takes it over, and turns an image's rows around.
    explicit Result(osg::BufferData* data);

    pybind11::buffer_info describe() const;
    void save(const std::string& file) const;

private:
    osg::ref_ptr<osg::BufferData> _data;
};

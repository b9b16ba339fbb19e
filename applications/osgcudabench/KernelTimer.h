#pragma once

#include "Bench.h"

/// Times passes on the GPU, by events that callback passes record before and after them. Each node maps a texture
/// first, which gives the host a head start: so launching costs no rival anything, as in an application.
class KernelTimer
{
public:
    /// `in` is bound as "in" in every node.
    KernelTimer(Stage& stage, osg::Texture2D* in) : _stage(stage), _in(in) {}

    /// A node on the cuda backend that runs the pipeline between the two events.
    osg::ref_ptr<osgCuda::KernelNode> node(osgCuda::Pipeline pipeline);
    /// Each rival's frames alternate with the others' in batches.
    std::vector<Timing> race(const std::vector<osg::ref_ptr<osgCuda::KernelNode>>& rivals);

private:
    Stage& _stage;
    osg::ref_ptr<osg::Texture2D> _in;
    std::vector<double> _samples;
};

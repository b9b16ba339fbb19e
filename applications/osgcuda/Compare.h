// What `osgcuda test` does with a result and its reference.
#pragma once

#include <osg/Array>
#include <osg/Image>

#include <string>

struct Limits
{
    double tolerance = 1.0 / 255; ///< For each value, as kernels read it.
    double maxMismatch = 0;       ///< The share of pixels or elements that may be further off.
};

struct Verdict
{
    bool passed = false;
    std::string summary;
    osg::ref_ptr<osg::Image>
        difference; ///< Of a failed image of the right size: the result dimmed, and red where it is off.
};

/// `exact` says that the reference is a .npy, which must have just the result's channels.
Verdict compare(const osg::Image& result, const osg::Image& reference, bool exact, const Limits& limits);
/// A reference has the result's vectors flat, or as its last axis.
Verdict compare(const osg::Array& result, const osg::Array& reference, const Limits& limits);

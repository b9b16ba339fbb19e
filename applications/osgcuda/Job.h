#pragma once

#include <osgCuda/PostProcessNode>

#include <string>
#include <vector>

/// What the command line asks for.
struct Job
{
    std::string file;
    std::string output;
    std::string model;
    std::vector<std::string> inputs; ///< NAME=FILE
    std::vector<std::string> saves;  ///< NAME=FILE
    std::vector<std::string> sets;   ///< NAME=VALUE
    std::string size;                ///< WxH; empty for the default.
    unsigned frames = 1;
    std::string backend = "auto";
    int device = -1;
};

// All of these throw osgCuda::Error.

[[noreturn]] void badUsage(const std::string& cause);

/// The two sides of an option's NAME=VALUE.
std::pair<std::string, std::string> splitAssignment(const std::string& option, const std::string& assignment);

/// The job's pipeline over its model, with its inputs, parameters and backend.
osg::ref_ptr<osgCuda::PostProcessNode> load(const Job& job);

/// The node, and the pipelines within its model.
std::vector<osgCuda::KernelNode*> nodesUnder(osg::Node& root);

void render(const Job& job);

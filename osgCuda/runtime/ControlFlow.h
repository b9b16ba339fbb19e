#pragma once

#include "runtime/ResourceStore.h"

namespace osgCuda::detail {

/// Which of one runner's blocks run in a frame, and how often. Blocks go by their index in the program.
class ControlFlow
{
public:
    /// For each new plan. A once-block that has run, and has not changed, does not run again.
    void adopt(const Program& program);
    /// After the store's beginFrame(). A once-block runs again if what it wrote has started anew.
    void beginFrame(const Program& program, const ResourceStore& resources);

    /// Returns whether the block runs.
    bool enter(const Block& block, std::size_t index, const Values& values);
    /// At its end: returns whether it runs again.
    bool repeats(std::size_t index);
    unsigned iteration(std::size_t index) const { return _states[index].iteration; }

private:
    struct State
    {
        std::string fingerprint;
        bool hasRun = false;
        unsigned runs = 0;
        unsigned iteration = 0;
    };

    std::vector<State> _states;
};

} // namespace osgCuda::detail

// What the writers of generated kernels share.
#pragma once

#include "program/Program.h"

#include <array>

namespace osgCuda::detail {

/// The program that specialize() is making.
struct Target
{
    Program& program;
    std::vector<Shape>& shapes;
    bool onCpu;

    const Shape& shapeOf(const Operand& image) const { return shapes[image.index]; }
    /// Storage that lasts from one kernel of a pass to the next.
    Operand addScratch(const Shape& shape) const;
    Operand addScratch(Scalar scalar, std::size_t count) const;
};

using Size2 = std::array<int, 2>;

/// A kernel of our own making, for one pass or for several that are fused.
class GeneratedKernel
{
public:
    /// It takes its label, its place and its include folders from `pass`.
    GeneratedKernel(const Target& target, const Program::Call& pass);

    Program::Call& call() { return _call; }

    /// The name of the kernel's parameter for an entry, which is added if it is new.
    std::string parameter(const std::string& type, const Operand& entry);
    /// With `replaces`, it writes all of it and reads none.
    void writes(const Operand& entry, bool replaces);
    /// Enough blocks to cover `shape`, each with `threads` that make `pixels` together.
    void cover(const Shape& shape, Size2 threads, Size2 pixels);
    void launch(Size2 blocks, Size2 threads);

    /// Adds it to the program. `before` comes ahead of the kernel, and `body` sees the namespace osgCuda::detail.
    void finish(const std::string& before, const std::string& body);

private:
    const Target& _target;
    Program::Call _call;
    std::vector<std::string> _parameters;
};

/// The format as a type for kernels/Tile.cuh.
std::string pixelType(Format format);

/// How many pixels of a row a GPU's thread should take: 16 bytes, or at most `most`.
int runLength(Format format, int most);

} // namespace osgCuda::detail

#include "plan/Specialize.h"

#include "codegen/FilterKernels.h"
#include "codegen/Fusion.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

using Call = Program::Call;
using Kind = Operand::Kind;

/// The images and buffers whose content, at some point of the frame, somebody will still look at.
class Liveness
{
public:
    /// At the end of the frame.
    explicit Liveness(const Program& program)
    {
        for (const Program::Image& image : program.images)
            _images.push_back(image.bound || image.spec.persistent || program.display == _images.size());
        for (const Program::Buffer& buffer : program.buffers)
            _buffers.push_back(buffer.spec.persistent);
        for (const Operand& result : program.results)
            set(result, true);
    }

    bool has(const Operand& entry) const { return (entry.kind == Kind::Image ? _images : _buffers)[entry.index]; }
    const std::vector<bool>& images() const { return _images; }

    void stepBackOver(const Call& call)
    {
        for (const Operand& entry : call.args)
            set(entry, !call.replaces(entry));
        for (const auto& constant : call.constants)
            set(constant.second, true);
    }

private:
    void set(const Operand& entry, bool wanted)
    {
        if (entry.isResource())
            (entry.kind == Kind::Image ? _images : _buffers)[entry.index] = wanted;
    }

    std::vector<bool> _images;
    std::vector<bool> _buffers;
};

/// Whether a pass may matter beyond its outputs. A kernel can leave things in its file's variables for another.
bool hasEffects(const Program& program, const Call& call)
{
    const bool kernel = call.pass.kind == Pass::Spec::Kind::Kernel;
    const std::string& code = kernel ? program.sources[call.source].code : call.pass.code;
    const auto isPointer = [&](const Operand& e) {
        return e.kind == Kind::Parameter && program.parameters[e.index].size == 0;
    };
    const auto sharesFile = [&](const Call& other) {
        return &other != &call && other.pass.kind == Pass::Spec::Kind::Kernel && other.source == call.source;
    };
    return call.isCallback() || call.outputs.empty() || std::any_of(call.args.begin(), call.args.end(), isPointer) ||
           code.find("printf") != std::string::npos || code.find("assert") != std::string::npos ||
           (kernel && std::any_of(program.calls.begin(), program.calls.end(), sharesFile));
}

} // namespace

Program specialize(const Program& program, std::vector<Shape>& shapes, bool onCpu)
{
    std::vector<Call> calls = program.calls;
    std::vector<std::vector<bool>> wantedAfter(calls.size());
    Liveness wanted(program);
    for (std::size_t i = calls.size(); i-- > 0;) {
        Call& call = calls[i];
        wantedAfter[i] = wanted.images();
        call.dropped =
            std::none_of(call.outputs.begin(), call.outputs.end(), [&](const Operand& e) { return wanted.has(e); }) &&
            !hasEffects(program, program.calls[i]);
        if (!call.dropped)
            wanted.stepBackOver(call);
    }

    Program special = program;
    special.calls.clear();
    Target target{special, shapes, onCpu};
    std::vector<const Call*> group;
    const auto closeGroup = [&] {
        if (!group.empty())
            addPixelKernel(target, group, wantedAfter[group.back()->number]);
        group.clear();
    };
    for (const Call& call : calls) {
        const Pass::Spec::Kind kind = call.pass.kind;
        const bool fuses = kind == Pass::Spec::Kind::Pixel && !call.dropped;
        if (!call.dropped && !(fuses && canJoin(group, call, shapes)))
            closeGroup();
        if (fuses)
            group.push_back(&call);
        else if (kind == Pass::Spec::Kind::Pixel) // It is still compiled, so that its mistakes are reported.
            addPixelKernel(target, {&call}, wantedAfter[call.number]);
        else if (kind == Pass::Spec::Kind::Filter)
            addFilterKernels(target, call);
        else
            special.calls.push_back(call);
    }
    closeGroup();
    markUse(special);
    return special;
}

} // namespace osgCuda::detail

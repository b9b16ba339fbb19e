#pragma once

#include "backend/Transport.h"
#include "backend/gl/Translation.h"
#include "gl/Buffer.h"
#include "gl/Compute.h"

namespace osgCuda::detail {

/// What a context's modules have in common. It outlives them.
struct ShaderContext
{
    ptx::Target target;
    Shared<std::string, gl::ComputeProgram> programs = {}; ///< By their code.
    gl::PlainSampler sampler = {};
};

/// PTX, with a compute shader for each call of its kernels.
class GlModule final : public Module
{
public:
    /// Throws Error.
    GlModule(ShaderContext& context, Device& device, const Binary& binary, const KernelSource& source);

    KernelFacts facts(std::size_t kernel) const override { return _facts[kernel]; }
    const Memory& constant(std::size_t index) const override { return _constants[index]; }
    bool prepare(const Program& program, const Launch& launch, bool wait) override;
    void launch(std::size_t kernel, const Launch& launch, std::size_t sharedBytes, void** arguments) override;
    std::vector<std::string> findings(const Launch& launch) override;

private:
    struct Prepared
    {
        const ptx::Function* kernel = nullptr;
        Translation translation;
        ptx::Shader shader;
        std::shared_ptr<gl::ComputeProgram> program;
        std::unique_ptr<gl::Buffer> report;
        std::vector<gl::Dispatch::Row> uniforms;
        std::array<bool, 2> hasWarned = {};
    };

    void setUniforms(Prepared& call, const Launch& launch, void** arguments) const;
    void print(const Prepared& call) const;

    ShaderContext& _context;
    ptx::Module _ptx;
    std::vector<const ptx::Function*> _kernels;
    std::vector<KernelFacts> _facts;
    Memory _variables;
    std::vector<ptx::Bits> _addresses; ///< Of the constants.
    std::vector<Memory> _constants;
    std::map<std::size_t, Prepared> _calls;
};

} // namespace osgCuda::detail

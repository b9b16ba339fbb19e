// From a planned call to what ptx/ takes.
#pragma once

#include "backend/Compiler.h"
#include "backend/Fault.h"
#include "plan/Plan.h"
#include "ptx/Translate.h"

namespace osgCuda::detail {

/// Throws Error for a callback or a device pointer.
void declineCudaObjects(const Call& call, const Launch& launch);

struct Translation
{
    ptx::Specialization specialization;
    std::vector<std::size_t> arguments; ///< For each of its resources, the first that passes it.
    std::vector<Bounds> bounds;         ///< For each of them.
};

std::vector<ptx::Bits> addressesOfConstants(const ptx::Module& module, const Binary& binary);

Translation describeCall(const Program& program, const Call& call, const Launch& launch, const ptx::Function& kernel,
                         const std::vector<ptx::Bits>& constants);

/// What a shader has reported, with its line and thread.
std::string describeEvent(const ptx::Module& module, const Translation& translation, const ptx::Shader& shader,
                          const ptx::Report::Event& event);

/// Throws Error, which names the pass.
ptx::Shader translateCall(const Call& call, const ptx::Module& module, const ptx::Function& kernel,
                          const Translation& translation, const ptx::Target& target);

} // namespace osgCuda::detail

// points, compact, scan and sort: the filters that write a list, of which only a part may be in use.
#pragma once

#include "program/Program.h"

namespace osgCuda::detail {

/// As Pipeline::Buffer::length, it asks for a buffer of its own, named "NAME.length".
inline const std::string ownLength = "its own";
/// The same, where all is in use until a pass says otherwise.
inline const std::string ownFullLength = "its own, and full";
/// The same, for an output that is bound outside a nested pipeline before its input is declared.
inline const std::string unknownList = "its own, of no type yet";

inline bool isOwnLength(const std::string& length)
{
    return length == ownLength || length == ownFullLength || length == unknownList;
}

bool isListFilter(const Pass::Spec& pass);

/// For an output that is not declared.
Pipeline::Buffer defaultListOf(const Pass::Spec& pass, const Program& program, const Scope& scope);

/// Checks the input, the output and the settings that name resources, and adds what else the call uses. Throws Error.
void resolveListFilter(Call& call, const Operand& input, const Operand& output, const Program& program);

/// The buffer that says how much of another is in use.
std::optional<Operand> lengthOf(const Operand& buffer, const Program& program);

} // namespace osgCuda::detail

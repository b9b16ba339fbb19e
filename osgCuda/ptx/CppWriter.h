#pragma once

#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {

/// The functions and variables of a module that its C++ mentions, which are written in turn.
class CppSymbols
{
public:
    explicit CppSymbols(const Module& module);

    /// An expression for the address of either.
    std::string nameOf(const std::string& symbol);
    std::size_t offsetOfShared(std::size_t index) const;

    std::vector<std::string> mentioned;

private:
    const Module& _module;
    std::vector<std::size_t> _shared;
    std::map<std::string, std::size_t> _numbers;
};

/// The body of a function, whose frame's variables are f0, f1 and so on. It returns true if the thread is to end.
std::string writeCppBody(const Module& module, const Function& function, CppSymbols& symbols, bool checked);

/// As a C++ string literal.
std::string literalOf(std::string_view bytes);

} // namespace osgCuda::detail::ptx

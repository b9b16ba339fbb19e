// A PTX file as plain data, with its names resolved.
#pragma once

#include <osgCuda/Error.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace osgCuda::detail::ptx {

using Bits = std::uint64_t;

struct Type
{
    enum Kind { Raw, Unsigned, Signed, Float, HalfPair, Predicate };
    Kind kind = Raw;
    unsigned bits = 0; ///< 0 for a type that is not covered.

    bool isInteger() const { return kind <= Signed; }
    bool isFloating() const { return kind == Float || kind == HalfPair; }
    Bits mask() const { return bits == 64 ? ~Bits{0} : (Bits{1} << bits) - 1; }
    /// The low bits of `value`, extended by this type's sign.
    Bits extend(Bits value) const;
    /// "u32"
    std::string name() const;
};

std::optional<Type> parseType(std::string_view name);

struct Operand
{
    enum Kind {
        Number,
        Register,
        Shared,  ///< The address of one of the module's shared variables.
        Frame,   ///< That of one of the function's parameters or local variables.
        Label,   ///< `index` is that of an instruction.
        Name,    ///< A special register, a function, or the sink `_`.
        List,    ///< {a, b}, (a, b) or a|b
        Address, ///< [base + bits], or [handle, {coordinates}]
    };
    Kind kind = Number;
    std::size_t index = 0;
    Bits bits = 0;
    unsigned floatBits = 0; ///< Of a number that was written as a float.
    bool negated = false;
    std::string name = {}; ///< Of all that is written by name; a variable is a Number, its address.
    std::vector<Operand> items = {};

    static Operand number(Bits bits) { return {Number, 0, bits}; }
    static Operand reg(std::size_t index) { return {Register, index}; }
    static Operand address(Operand base) { return {Address, 0, 0, 0, false, {}, {std::move(base)}}; }

    /// Those of a list, or else itself.
    std::vector<Operand> elements() const { return kind == List ? items : std::vector{*this}; }
    /// A number's bits as an operand of that width.
    Bits as(unsigned width) const;
};

/// Calls `visit` with each operand that has none within it.
template <class Each, class Visit> void forEachLeaf(Each& operand, const Visit& visit)
{
    if (operand.kind != Operand::List && operand.kind != Operand::Address)
        visit(operand);
    for (auto& item : operand.items)
        forEachLeaf(item, visit);
}

struct Instruction
{
    std::string opcode;
    std::vector<std::string> modifiers;
    std::vector<Type> types;
    std::vector<Operand> operands;
    std::size_t location = 0;
    std::optional<Operand> guard = {};
    std::size_t begin = 0, end = 0; ///< In the text.
    std::size_t run = 0;            ///< The same for those with no label, brace or declaration between them.
    bool isAssembly = false;        ///< It starts what the source has in asm().

    bool has(std::string_view modifier) const;
    /// The last, which is that of the sources.
    Type type() const { return types.empty() ? Type{} : types.back(); }
    /// Whether the first operand is written.
    bool hasResult() const;
    /// Null if it has none.
    const Operand* address() const;
    /// By a load, store or atomic. 0 if its type is not covered.
    std::size_t bytesMoved() const;
    /// "add.rn.f32"
    std::string name() const;
};

struct Variable
{
    std::size_t bytes = 0; ///< 0 for dynamic shared memory.
    std::size_t alignment = 1;
    std::size_t offset = 0;
    bool isParameter = false;
    bool isConstant = false;
};

struct Function
{
    std::vector<Type> registers;
    std::vector<Variable> frame;
    std::size_t frameBytes = 0;
    /// Indices into `frame`. A kernel's parameters come first there, so their offsets are those of its arguments.
    std::vector<std::size_t> parameters, results;
    std::vector<Instruction> code;
    bool isKernel = false;
    std::size_t maxThreads = 1024;
    std::size_t begin = 0, end = 0; ///< Of the text within its braces.
    std::size_t location = 0;
};

struct Module
{
    struct Location
    {
        std::optional<std::size_t> file; ///< None for a line of the PTX itself.
        int line = 0;
        std::optional<std::size_t> caller = {}; ///< An earlier location, where this one was inlined.
    };

    std::string name;          ///< Of the PTX, for messages.
    std::size_t headerEnd = 0; ///< In the text, where declarations can start.
    std::map<std::string, Function> functions;
    std::set<std::string> externals;  ///< Functions such as vprintf.
    std::set<std::size_t> signatures; ///< Where the name ends in the text, in each other .func and each .callprototype.
    std::vector<Variable> shared;

    // __device__ and __constant__ variables lie in one block of memory.
    std::map<std::string, Variable> variables;
    std::size_t variableBytes = 0;
    std::map<std::size_t, std::string> initialValues; ///< By offset. The rest is 0.
    std::map<std::size_t, std::string> addresses; ///< Among those: the variable or function that a word points into.
    bool usesVariables = false;                   ///< NVRTC leaves one for each constexpr member, used or not.

    std::vector<Location> locations;
    std::map<std::size_t, std::string> files;

    /// The nearest line that the user wrote.
    Origin originOf(std::size_t location) const;
    /// Throws Error if a callee is one of the user's that is only declared.
    void requireDefinition(const std::string& callee, std::size_t location) const;
    /// Whether a call of `callee` may come to `function`.
    bool leadsTo(const std::string& callee, const Function& function) const;
};

inline std::size_t alignUp(std::size_t offset, std::size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

} // namespace osgCuda::detail::ptx

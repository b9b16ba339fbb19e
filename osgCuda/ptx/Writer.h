// What the parts of the GLSL writer share. A register is a bool, a uint or a uint64_t, with narrower values
// zero-extended; an instruction casts it to the GLSL type of its own PTX type.
#pragma once

#include "ptx/Origins.h"
#include "ptx/Ranges.h"

namespace osgCuda::detail::ptx {

constexpr Type u32{Type::Unsigned, 32};
constexpr Type s32{Type::Signed, 32};
constexpr Type u64{Type::Unsigned, 64};
constexpr Type f32{Type::Float, 32};
constexpr Type pred{Type::Predicate, 1};

/// Halves are computed as float, and narrow integers as int or uint.
const char* glslType(Type type);

/// Its methods throw Error.
class Writer
{
public:
    /// How the shader reaches a region. It is declared last, when this is known.
    struct Usage
    {
        std::set<unsigned> widths;   ///< In bytes.
        std::set<std::string> views; ///< The other GLSL types that atomics and narrow stores see it as.
        bool reads = false;
        bool writes = false;
    };

    Writer(const Module& ptx, const Graph& kernel, const Specialization& fixed, const Target& gl);

    template <class... Values> void line(fmt::format_string<Values...> text, Values&&... values)
    {
        fmt::format_to(std::back_inserter(body), text, std::forward<Values>(values)...);
        body += '\n';
    }

    /// Of the instruction at hand.
    const Operand& operand(std::size_t index) const;
    /// Declines it if it has any other modifier.
    void allow(std::initializer_list<std::string_view> modifiers) const;
    [[noreturn]] void decline() const;
    [[noreturn]] void decline(const std::string& what) const;
    /// Numbers a report at its line, from 1.
    std::size_t number(Site site);
    std::size_t site(const std::string& cause) { return number({Site::Said, cause}); }

    /// `lane` is that of a pair of halves.
    std::string read(const Operand& source, Type type, int lane = 0);
    void write(const Operand& result, Type type, const std::string& value);
    /// A uvec4 with the elements of a vector side by side, and the reverse.
    std::string pack(const Operand& source, unsigned bits);
    void unpack(const Operand& result, Type type, const std::string& words);

    bool isRead(const Operand& result) const { return result.kind == Operand::Register && _read[result.index]; }
    std::string declareRegisters() const;
    /// Null for a region that is no argument's.
    const Resource* resourceOf(unsigned region) const;
    std::size_t threads() const;
    bool hasNativeWarps() const { return target.isNvidia && target.has("GL_KHR_shader_subgroup"); }

    const Module& module;
    const Graph& graph;
    const Specialization& specialization;
    const Target& target;
    const Origins origins;
    const Ranges ranges;

    const Instruction* at = nullptr;
    std::string body;
    std::map<unsigned, Usage> usage;
    std::set<std::size_t> floors;      ///< Float registers whose floor the int `iN` holds beside `rN`.
    std::set<std::size_t> wholeFloats; ///< Those of them that have no fraction.
    std::map<const Instruction*, std::string> checkedIndices; ///< Of the accesses that their span has checked.
    bool synchronizes = false;                                ///< Threads may read what others wrote.
    bool hasLoops = false;
    bool negates = false; ///< Somewhere the kernel negates a predicate.
    /// The predicates that a comparison of integers alone writes. NVIDIA turns !(a < b) into a >= b, which is
    /// right only for these.
    std::vector<bool> comparesIntegers;
    std::set<std::string> extensions;
    Shader shader;

private:
    std::string nameOf(std::size_t index);
    std::string specialRegister(const std::string& name) const;

    std::vector<bool> _read;
    std::vector<bool> _used;
    std::vector<bool> _rounded; ///< Written by arithmetic on floats.
    std::map<Site, std::size_t> _sites;
};

/// For the library: -1 is down, 1 up and 0 towards zero.
const char* roundingOf(const Instruction& instruction);

/// Of tex or tld4. It has either an `index`, or `x` and perhaps `y`.
struct TextureRead
{
    bool wantsFloats;
    const Operand* index = nullptr;
    const Operand* x = nullptr;
    const Operand* y = nullptr;
    std::optional<std::size_t> gathered = {}; ///< The channel that it takes of four texels.
    const Operand* z = nullptr;               ///< Or the layer.
};
/// Throws Error.
TextureRead describeTextureRead(const Writer& out);

/// A suld's or sust's x, y and slice, as code. Throws Error.
std::array<std::string, 3> placeInSurface(Writer& out);

inline bool isOfHalves(const Instruction& instruction)
{
    return instruction.type().name() == "f16" || instruction.type().kind == Type::HalfPair;
}

/// An atomic's operation, and its result from the old value x and the operands b and c, which for halves are their
/// bits. Throws Error.
std::pair<std::string, const char*> operationOfAtomic(const Writer& out);

// Each writes the instruction at hand.
void writeArithmetic(Writer& out);
void writeComparison(Writer& out);
void writeConversion(Writer& out);
void writeLoad(Writer& out);
void writeStore(Writer& out);
void writeAtomic(Writer& out);
void writePrintf(Writer& out);
void writeTextureRead(Writer& out);
void writeSurfaceAccess(Writer& out);
/// Every thread runs it; `active` is the expression for those that the kernel has brought here.
void writeCollective(Writer& out, const std::string& active);

/// Writes the code of a block.
void writeSpans(Writer& out, const std::vector<Instruction>& code, void (*writeInstruction)(Writer&));

// These give the shader its bindings.
std::string declareMemory(Writer& out);
std::string declareImages(Writer& out);

/// The functions that `code` calls, and what they need.
std::string libraryFor(const std::string& code, bool isShader);

} // namespace osgCuda::detail::ptx

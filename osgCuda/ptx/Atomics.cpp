// atom and red. GLSL has atomics for uint alone, and for the rest only by extensions that leave out shared memory.
#include "ptx/Access.h"

namespace osgCuda::detail::ptx {
namespace {

/// A loop that retries stops here, so that no contention can hang the GPU.
constexpr int mostTries = 60000;

struct Atomic
{
    const char* function; ///< GLSL's, if it has one.
    const char* result;   ///< From the old value x and the operands b and c.
};

const std::map<std::string, Atomic> atomics{{"add", {"atomicAdd", "x + b"}},
                                            {"min", {"atomicMin", "min(x, b)"}},
                                            {"max", {"atomicMax", "max(x, b)"}},
                                            {"and", {"atomicAnd", "x & b"}},
                                            {"or", {"atomicOr", "x | b"}},
                                            {"xor", {"atomicXor", "x ^ b"}},
                                            {"exch", {"atomicExchange", "b"}},
                                            {"cas", {"atomicCompSwap", "x == b ? c : x"}},
                                            {"inc", {nullptr, "x >= b ? 0u : x + 1u"}},
                                            {"dec", {nullptr, "x == 0u || x > b ? b : x - 1u"}}};

/// Then each can be two atomics of 32 bits, which would not respect a lock.
bool onlyAddsLongs(const Writer& out)
{
    for (const Block& block : out.graph.blocks)
        for (const Instruction& each : block.code)
            if ((each.opcode == "atom" || each.opcode == "red") && each.type().bits == 64 &&
                (!each.has("add") || each.type().isFloating() || (each.hasResult() && out.isRead(each.operands[0]))))
                return false;
    return true;
}

/// Its code leaves the old value in x.
class AtomicWriter
{
public:
    AtomicWriter(Writer& out, std::string operation)
        : _out(out), _type(out.at->type()), _operation(std::move(operation)), _atomic(atomics.at(_operation))
    {
    }

    void write(unsigned region)
    {
        Writer::Usage& usage = _out.usage[region];
        usage.widths.insert(4);
        const char* extension = !_type.isFloating() ? "GL_NV_shader_atomic_int64"
                                : _type.bits == 32  ? "GL_NV_shader_atomic_float"
                                                    : "GL_NV_shader_atomic_float64";

        const bool isWord = _type.bits == 32 && _type.isInteger();
        if (region == LocalRegion) {
            _out.line("fault = {}u;", _out.site("an atomic is used on local memory"));
        } else if (isWord && _atomic.function != nullptr && (_type.kind != Type::Signed || _operation == "add")) {
            _out.line("x = {}({}(m{}[i], uint(b){}));", glslType(_type), _atomic.function, region,
                      _operation == "cas" ? ", c" : "");
        } else if (!isWord && region != SharedRegion && _out.target.has(extension)) {
            // The extension adds and exchanges longs only as signed ones.
            const bool isOrdered = _operation == "min" || _operation == "max";
            const char* view = glslType(_type.isInteger() && !isOrdered ? Type{Type::Signed, 64} : _type);
            usage.views.insert(view);
            _out.extensions.insert(extension);
            _out.line("x = {0}({1}(m{2}{3}[i], {3}(b){4}));", glslType(_type), _atomic.function, region, view,
                      _operation == "cas" ? ", int64_t(c)" : "");
        } else if (_type.bits == 32) {
            swapUntilUnchanged(region);
        } else if (onlyAddsLongs(_out)) {
            _out.line("uint low = atomicAdd(m{0}[2u * i], uint(b)); atomicAdd(m{0}[2u * i + 1u], uint(b >> 32) + "
                      "uint(low + uint(b) < low));",
                      region);
        } else {
            underLock(region);
        }
    }

private:
    void openRetries()
    {
        _out.line("bool done = false; for (int tries = 0; !done && tries < {}; ++tries) {{", mostTries);
    }

    void closeRetries()
    {
        _out.line("}} if (!done) fault = {}u;", _out.site("too many threads contend for an atomic that this GL lacks"));
        _out.hasLoops = true;
    }

    void swapUntilUnchanged(unsigned region)
    {
        _out.line("uint seen = atomicOr(m{}[i], 0u);", region);
        openRetries();
        _out.line("uint before = seen; x = {}(seen); precise uint after = {}({});",
                  _type.isFloating() ? "uintBitsToFloat" : glslType(_type),
                  _type.isFloating() ? "floatBitsToUint" : "uint", _atomic.result);
        _out.line("if (after != before) seen = atomicCompSwap(m{}[i], before, after); done = seen == before;", region);
        closeRetries();
    }

    /// The work stands inside the loop, since a thread that left it could be made to wait for those that still spin.
    void underLock(unsigned region)
    {
        const char* lock = region == SharedRegion ? "sharedLock" : "report.locks[i % 251u]";
        openRetries();
        _out.line("if (atomicCompSwap({}, 0u, 1u) == 0u) {{ memoryBarrier();", lock);
        _out.line("x = {1}(packUint2x32(uvec2(atomicOr(m{0}[2u * i], 0u), atomicOr(m{0}[2u * i + 1u], 0u))));", region,
                  _type.isFloating() ? "uint64BitsToDouble" : glslType(_type));
        _out.line("precise uvec2 after = unpackUint2x32({}({}));",
                  _type.isFloating() ? "doubleBitsToUint64" : "uint64_t", _atomic.result);
        _out.line("atomicExchange(m{0}[2u * i], after.x); atomicExchange(m{0}[2u * i + 1u], after.y);", region);
        _out.line("memoryBarrier(); atomicExchange({}, 0u); done = true; }}", lock);
        closeRetries();
    }

    Writer& _out;
    Type _type;
    std::string _operation;
    Atomic _atomic;
};

} // namespace

std::pair<std::string, const char*> operationOfAtomic(const Writer& out)
{
    const Instruction& instruction = *out.at;
    const Type type = instruction.type();
    std::string operation;
    for (const std::string& modifier : instruction.modifiers)
        operation = atomics.count(modifier) > 0 ? modifier : operation;
    out.allow({operation, "global", "shared", "shared::cta", "relaxed", "acquire", "release", "acq_rel", "cta", "gpu",
               "sys", "noftz"});
    if (out.target.isCpu && operation == "add" && isOfHalves(instruction))
        return {operation, "halfBits(floatOfHalf(x) + floatOfHalf(b)) | "
                           "halfBits(floatOfHalf(x >> 16) + floatOfHalf(b >> 16)) << 16"};
    if (operation.empty() || type.bits < (out.target.isCpu && operation == "cas" ? 16 : 32) ||
        (type.isFloating() && (operation != "add" || type.kind != Type::Float)) ||
        (atomics.at(operation).function == nullptr && type.name() != "u32"))
        out.decline();
    return {operation, atomics.at(operation).result};
}

void writeAtomic(Writer& out)
{
    const Instruction& instruction = *out.at;
    const Type type = instruction.type();
    std::string operation = operationOfAtomic(out).first;
    const bool orders = instruction.has("acquire") || instruction.has("release") || instruction.has("acq_rel");
    out.synchronizes = out.synchronizes || orders;
    if (orders)
        out.line("memoryBarrier();");
    const std::size_t first = instruction.opcode == "atom" ? 1 : 0;
    Operand value = out.operand(first + 1);
    if ((operation == "inc" || operation == "dec") && value.kind == Operand::Number && value.as(32) == u32.mask()) {
        value.bits = operation == "inc" ? 1 : u32.mask();
        operation = "add";
    }
    Access access(out, out.operand(first), type.bits / 8, true);
    out.line("{0} x = {0}(0), b = {1}, c = {2};", glslType(type), out.read(value, type),
             operation == "cas" ? out.read(out.operand(first + 2), type) : "x");
    AtomicWriter writer(out, operation);
    access.forEachRegion([&](unsigned region) { writer.write(region); });
    if (first == 1)
        out.write(out.operand(0), type, "x");
    out.line("}}{}", orders ? " memoryBarrier();" : "");
}

} // namespace osgCuda::detail::ptx

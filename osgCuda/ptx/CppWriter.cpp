// A function's instructions in C++. Arithmetic and meetings are written as for a shader; here are memory, images and
// flow.
#include "ptx/CppWriter.h"

#include "ptx/Checks.h"
#include "ptx/ImageKinds.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

const char* storedAs(unsigned bits)
{
    return bits == 8 ? "uchar" : bits == 16 ? "ushort" : glslType({Type::Raw, bits});
}

/// A function's code, in which a symbol or special register that only C++ can name is first put into a register, by an
/// instruction "host" with that expression.
class Lowering
{
public:
    Lowering(const Module& module, const Function& function, CppSymbols& symbols)
        : graph{function.registers, {{}}}, _module(module), _symbols(symbols)
    {
        for (Instruction instruction : function.code) {
            starts.push_back(graph.blocks[0].code.size());
            for (Operand& operand : instruction.operands)
                forEachLeaf(operand, [&](Operand& leaf) {
                    if (instruction.opcode != "call" &&
                        (operand.kind != Operand::Address || leaf.kind != Operand::Frame))
                        lower(leaf, instruction.location);
                });
            graph.blocks[0].code.push_back(std::move(instruction));
        }
        starts.push_back(graph.blocks[0].code.size());
    }

    Graph graph;
    std::vector<std::size_t> starts; ///< Of each instruction's code.
    std::set<std::size_t> addressed; ///< The frame's variables that pointers may lead to.

private:
    std::string expressionOf(const Operand& leaf)
    {
        static const std::map<std::string, const char*> registers{
            {"%ntid.x", "blockDim.x"},         {"%ntid.y", "blockDim.y"},
            {"%ntid.z", "blockDim.z"},         {"WARP_SZ", "32"},
            {"%globaltimer", "nanoseconds()"}, {"%clock", "nanoseconds()"},
            {"%clock64", "nanoseconds()"}};
        if (leaf.kind == Operand::Shared)
            return std::to_string(_symbols.offsetOfShared(leaf.index) + leaf.bits);
        if (leaf.kind == Operand::Frame) {
            addressed.insert(leaf.index);
            return fmt::format("f{} + {}ul", leaf.index, leaf.bits);
        }
        if (leaf.kind == Operand::Number && !leaf.name.empty())
            return fmt::format("{} + {}ul", _symbols.nameOf(leaf.name),
                               leaf.bits - baseOf(VariableRegion) - _module.variables.at(leaf.name).offset);
        if (leaf.kind == Operand::Name && _module.functions.count(leaf.name) > 0)
            return _symbols.nameOf(leaf.name);
        return leaf.kind == Operand::Name && registers.count(leaf.name) > 0 ? registers.at(leaf.name) : "";
    }

    void lower(Operand& leaf, std::size_t location)
    {
        const std::string expression = expressionOf(leaf);
        if (expression.empty())
            return;
        leaf = Operand::reg(graph.registers.size());
        graph.registers.push_back(u64);
        graph.blocks[0].code.push_back({"host", {expression}, {}, {leaf}, location});
    }

    const Module& _module;
    CppSymbols& _symbols;
};

class CppWriter
{
public:
    CppWriter(Writer& out, const Function& function, CppSymbols& symbols, bool checked)
        : _out(out), _function(function), _symbols(symbols), _checked(checked)
    {
    }

    /// The user's file and line, for a message.
    std::string place() const
    {
        const Origin origin = _out.module.originOf(_out.at->location);
        return literalOf(fmt::format("{}:{}", origin.file, origin.line));
    }

    void write(std::size_t position)
    {
        using Method = void (CppWriter::*)();
        static const std::map<std::string_view, Method> methods{{"ld", &CppWriter::move},
                                                                {"ldu", &CppWriter::move},
                                                                {"st", &CppWriter::move},
                                                                {"atom", &CppWriter::atomic},
                                                                {"red", &CppWriter::atomic},
                                                                {"tex", &CppWriter::texture},
                                                                {"tld4", &CppWriter::texture},
                                                                {"suld", &CppWriter::surface},
                                                                {"sust", &CppWriter::surface},
                                                                {"call", &CppWriter::call},
                                                                {"cvta", &CppWriter::convertAddress},
                                                                {"isspacep", &CppWriter::testSpace}};
        static const std::map<std::string_view, const char*> statements{{"ret", "return false;"},
                                                                        {"exit", "return true;"},
                                                                        {"trap", "__trap();"},
                                                                        {"membar", "__threadfence();"},
                                                                        {"fence", "__threadfence();"},
                                                                        {"nanosleep", ""},
                                                                        {"prefetch", ""}};
        const Instruction& instruction = *_out.at;
        const std::string& opcode = instruction.opcode;
        if (needsLockstep(instruction))
            _out.line("converge({});", position);
        if (const auto method = methods.find(opcode); method != methods.end())
            (this->*method->second)();
        else if (statements.count(opcode) > 0)
            _out.line("{}", statements.at(opcode));
        else if (opcode == "host")
            _out.write(_out.operand(0), u64, instruction.modifiers.at(0));
        else if (opcode == "bra" && _out.operand(0).kind == Operand::Label)
            _out.line("goto at{};", _out.operand(0).index);
        else if ((opcode == "div" || opcode == "rem") && instruction.type().isInteger())
            divide();
        else if (meetingOf(instruction) != Meeting::None)
            meet(position);
        else
            (opcode == "cvt"                       ? writeConversion
             : opcode == "set" || opcode == "setp" ? writeComparison
                                                   : writeArithmetic)(_out);
    }

private:
    const Operand& address() const
    {
        if (_out.at->address() == nullptr)
            _out.decline();
        return *_out.at->address();
    }

    /// Opens a scope with the address as p.
    void point()
    {
        const Operand& base = address().items[0];
        const auto offset = static_cast<std::int64_t>(address().bits);
        if (base.kind == Operand::Frame)
            _out.line("{{ uchar* p = f{} + {};", base.index, offset);
        else if (windowOf(*_out.at) == SharedRegion)
            _out.line("{{ uchar* p = sharedBytes + int({}) + {};", _out.read(base, u32), offset);
        else
            _out.line("{{ uchar* p = (uchar*){} + {};", _out.read(base, u64), offset);
    }

    void move()
    {
        const bool stores = _out.at->opcode == "st";
        const Type type{_out.at->type().kind == Type::Signed && !stores ? Type::Signed : Type::Raw,
                        _out.at->type().bits};
        if (type.bits < 8 || _out.at->has("async"))
            _out.decline();
        const bool orders =
            _out.at->has("volatile") || _out.at->has("relaxed") || _out.at->has("acquire") || _out.at->has("release");
        point();
        std::size_t offset = 0;
        for (const Operand& element : _out.operand(stores ? 1 : 0).elements()) {
            const std::string call = fmt::format("{}{}<{}>(p + {}", stores ? "store" : "load", orders ? "InOrder" : "",
                                                 storedAs(type.bits), offset);
            if (stores)
                _out.line("{}, {});", call, _out.read(element, type));
            else
                _out.write(element, type, call + ")");
            offset += type.bits / 8;
        }
        _out.line("}}");
    }

    void atomic()
    {
        const auto [operation, result] = operationOfAtomic(_out);
        const Type type = isOfHalves(*_out.at) ? Type{Type::Raw, _out.at->type().bits} : _out.at->type();
        const std::size_t first = _out.at->opcode == "atom" ? 1 : 0;
        point();
        _out.line("const {0} b = {1}, c = {2}, old = update<{0}, {3}>(p, [&]({0} x) -> {0} {{ return {4}; }});",
                  type.bits == 16 ? storedAs(16) : glslType(type), _out.read(_out.operand(first + 1), type),
                  operation == "cas" ? _out.read(_out.operand(first + 2), type) : "0", windowOf(*_out.at).has_value(),
                  result);
        if (first == 1)
            _out.write(_out.operand(0), type, "old");
        _out.line("}}");
    }

    void texture()
    {
        const TextureRead read = describeTextureRead(_out);
        const std::vector<Operand> results = _out.operand(0).elements();
        std::size_t channels = 0;
        for (std::size_t i = 0; i < results.size() && !read.gathered; ++i)
            channels = _out.isRead(results[i]) ? i + 1 : channels;
        const std::string texture =
            fmt::format("textureOf({}, {}, ImageKind({}), {}, {})", place(), _out.read(address().items[0], u64),
                        static_cast<int>(imageKindOf(*_out.at)), read.wantsFloats, channels);
        if (read.z != nullptr)
            _out.line("{{ uvec4 v = sampleIn{}({}, {}, {}, {}, sample);",
                      _out.at->has("3d")    ? "Volume<uvec4>"
                      : _out.at->has("a2d") ? "Layer"
                                            : "Cube",
                      texture, _out.read(*read.x, f32), _out.read(*read.y, f32),
                      _out.read(*read.z, _out.at->has("a2d") ? u32 : f32));
        else if (read.index != nullptr)
            _out.line("{{ uvec4 v = fetch({}, {});", texture, _out.read(*read.index, s32));
        else
            _out.line("{{ uvec4 v = {}({}, {}, {}{});", read.gathered ? "gather" : "sample", texture,
                      _out.read(*read.x, f32), read.y != nullptr ? _out.read(*read.y, f32) : "0.5f",
                      read.gathered ? fmt::format(", {}", *read.gathered) : "");
        _out.unpack(_out.operand(0), u32, "v");
        _out.line("}}");
    }

    void surface()
    {
        const auto [x, y, z] = placeInSurface(_out);
        const bool writes = _out.at->opcode == "sust";
        if (_out.at->bytesMoved() == 0)
            _out.decline();

        const Operand& values = _out.operand(writes ? 1 : 0);
        _out.line("{{ uvec4 v = {}; moveInSurface<{}, {}>({}, ImageKind({}), {}, {}, {}, cudaBoundaryMode{}, v);",
                  writes ? _out.pack(values, _out.at->type().bits) : "{}", _out.at->bytesMoved(), writes,
                  _out.read(address().items[0], u64), static_cast<int>(imageKindOf(*_out.at)), x, y, z,
                  _out.at->has("zero")    ? "Zero"
                  : _out.at->has("clamp") ? "Clamp"
                                          : "Trap");
        if (!writes)
            _out.unpack(values, _out.at->type(), "v");
        _out.line("}}");
    }

    void call()
    {
        static const std::map<std::string, const char*> runtime{
            {"vprintf", "print"}, {"__assertfail", "failAssertion"}, {"malloc", "allocate"}, {"free", "release"}};
        std::string callee;
        std::string arguments;
        std::string types;
        for (const Operand& operand : _out.at->operands)
            if (operand.kind == Operand::List) {
                for (const Operand& item : operand.items) {
                    if (item.kind != Operand::Frame)
                        _out.decline();
                    arguments += fmt::format(", f{}", item.index);
                    types += ", uchar*";
                }
            } else if (callee.empty()) {
                _out.module.requireDefinition(operand.name, _out.at->location);
                callee = operand.kind == Operand::Register               ? _out.read(operand, u64)
                         : _out.module.functions.count(operand.name) > 0 ? _symbols.nameOf(operand.name)
                         : runtime.count(operand.name) > 0               ? runtime.at(operand.name)
                                                                         : "";
                if (callee.empty())
                    _out.decline(fmt::format("a call of '{:.80}'", operand.name));
                if (operand.name.rfind("osgcuda_", 0) != 0 && runtime.count(operand.name) == 0)
                    checkCall(operand);
            }
        _out.line("if (((bool (*)(const Local*{})){})(locals{})) return true;", types, callee, arguments);
    }

    /// Of one of the user's functions.
    void checkCall(const Operand& callee)
    {
        const bool isPointer = callee.kind == Operand::Register;
        _out.line("checkStack({}, locals->thread->stackTop);", place());
        if (_checked && (isPointer || _out.module.leadsTo(callee.name, _function)))
            _out.line("checkTime({}, *locals->thread, load<uint64_t>({} + {}));", place(), _symbols.nameOf(Table::name),
                      offsetof(Table::Header, nanoseconds));
        if (_checked && isPointer)
            _out.line("if (!isFunction({})) fail({}, \"a call through a pointer leads to no function\");",
                      _out.read(callee, u64), place());
    }

    /// Only shared memory has addresses of its own.
    void convertAddress()
    {
        const Type type = _out.at->type();
        _out.write(_out.operand(0), type,
                   _out.read(_out.operand(1), type) + (windowOf(*_out.at) != SharedRegion ? ""
                                                       : _out.at->has("to")               ? " - uint64_t(sharedBytes)"
                                                                            : " + uint64_t(sharedBytes)"));
    }

    void testSpace()
    {
        const std::optional<unsigned> window = windowOf(*_out.at);
        if (!window && !_out.at->has("global"))
            _out.decline();
        _out.write(_out.operand(0), pred,
                   fmt::format(fmt::runtime(!window                   ? "!isShared({0}) && !isLocal({0}, locals)"
                                            : *window == SharedRegion ? "isShared({0})"
                                                                      : "isLocal({0}, locals)"),
                               _out.read(_out.operand(1), u64)));
    }

    void divide()
    {
        const Type type = _out.at->type();
        const std::string divisor = _out.read(_out.operand(2), type);
        if (_checked)
            _out.line("if ({} == 0) fail({}, \"an integer is divided by zero\");", divisor, place());
        _out.write(_out.operand(0), type,
                   fmt::format("{}<{}>({}, {})", _out.at->opcode == "div" ? "divided" : "rest", glslType(type),
                               _out.read(_out.operand(1), type), divisor));
    }

    void meet(std::size_t position)
    {
        const Instruction& instruction = *_out.at;
        if (instruction.opcode == "activemask")
            return _out.write(_out.operand(0), u32, fmt::format("converge({})", position));
        _out.line("{{");
        if (meetingOf(instruction) == Meeting::Warp && !instruction.operands.empty())
            _out.line("Warp warp{{{}, {}}};", _out.read(instruction.operands.back(), u32),
                      instruction.opcode != "shfl");
        writeCollective(_out, "true");
        _out.line("}}");
    }

    Writer& _out;
    const Function& _function;
    CppSymbols& _symbols;
    bool _checked;
};

} // namespace

std::string writeCppBody(const Module& module, const Function& function, CppSymbols& symbols, bool checked)
{
    const Lowering lowered(module, function, symbols);
    const std::vector<Instruction>& code = lowered.graph.blocks[0].code;
    Target target{{}, true};
    target.isCpu = true;
    const Specialization none;
    Writer out(module, lowered.graph, none, target);
    CppWriter writer(out, function, symbols, checked);

    for (const std::size_t i : lowered.addressed)
        out.line("const Local local{0}{{locals, locals->thread, f{0}, {1}}}; locals = &local{0};", i,
                 function.frame.at(i).bytes);
    std::set<std::size_t> labels;
    for (const Instruction& instruction : code)
        if (instruction.opcode == "bra" && !instruction.operands.empty())
            labels.insert(instruction.operands[0].index);
    for (std::size_t i = 0; i <= function.code.size(); ++i) {
        if (labels.count(i) > 0)
            out.line("at{}:;", i);
        for (std::size_t j = lowered.starts[i]; i < function.code.size() && j < lowered.starts[i + 1]; ++j) {
            out.at = &code[j];
            if (code[j].guard)
                out.line("if ({}) {{", out.read(*code[j].guard, pred));
            writer.write(code[j].begin);
            if (code[j].guard)
                out.line("}}");
        }
    }
    return out.declareRegisters() + out.body;
}

} // namespace osgCuda::detail::ptx

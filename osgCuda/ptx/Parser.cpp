#include "ptx/Parser.h"

#include "ptx/Lexer.h"
#include "ptx/Regions.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::size_t deepestScope = 64;

/// The names that one pair of braces declares.
struct Scope
{
    std::size_t parent = 0;
    std::unordered_map<std::string, Operand> names = {};
    std::map<std::string, Type> ranges = {}; ///< %r<20>, whose registers are made as they are used.
    std::map<std::string, std::vector<Operand>> branchTargets = {};
};

class Parser
{
public:
    Parser(std::string_view text, const std::string& name) : _in(text, name) { _module.name = name; }

    Module parseModule()
    {
        while (!_in.peek().empty()) {
            const bool isExternal = _in.accept(".extern");
            const std::string_view word = _in.take();
            if (word == ".entry" || word == ".func")
                parseFunction(word == ".entry", isExternal);
            else if (word == ".global" || word == ".const" || word == ".shared")
                parseVariables(word);
            else if (word == ".section")
                _in.skipPast("}");
            else if (word == ".pragma" || word == ".alias")
                _in.skipPast(";");
            else if (word == ".version" || word == ".target" || word == ".address_size" || word == ".file")
                parseHeader(word);
            else if (word != ".visible" && word != ".weak" && word != ".common")
                _in.reject("'{:.40}' is unknown", word);
        }
        return std::move(_module);
    }

private:
    void parseHeader(std::string_view directive)
    {
        const std::size_t file = directive == ".file" ? _in.takeCount() : 0;
        const std::string_view value = _in.take();
        if (directive == ".address_size" && value != "64")
            _in.reject("its addresses are not of 64 bits");
        if (directive == ".file")
            _module.files[file] = unquoted(value);
        while (_in.accept(","))
            _in.take();
        if (directive != ".file")
            _module.headerEnd = _in.takenEnd();
    }

    /// The directives between a state space and a name.
    std::pair<Type, Variable> parseElement()
    {
        Type type;
        std::size_t lanes = 1;
        std::size_t alignment = 0;
        bool ofTarget = false;
        while (_in.peek().substr(0, 1) == ".") {
            const std::string_view word = _in.take().substr(1);
            ofTarget = ofTarget || word == "ptr";
            if (word == "align" && ofTarget)
                _in.takeCount();
            else if (word == "align")
                alignment = _in.takeCount();
            else if (word == "v2" || word == "v4")
                lanes = word == "v2" ? 2 : 4;
            else if (word == "attribute")
                _in.skipPast(")");
            else
                type = parseType(word).value_or(type);
        }
        const std::size_t bytes = lanes * type.bits / 8;
        return {type, {bytes, std::max({alignment, bytes, std::size_t{1}})}};
    }

    Variable withDimensions(Variable variable)
    {
        for (; _in.accept("["); _in.expect("]"))
            checkSize(variable.bytes *= _in.atNumber() ? _in.takeCount() : 0);
        return variable;
    }

    void checkSize(std::size_t bytes) const
    {
        if (bytes > maxRegionBytes)
            _in.reject("its variables take more than 2 GiB");
    }

    Variable placed(Variable variable, std::size_t& end) const
    {
        variable.offset = alignUp(end, variable.alignment);
        checkSize(end = variable.offset + variable.bytes);
        return variable;
    }

    std::size_t addToFrame(const std::string& name, Variable variable, bool isParameter)
    {
        variable.isParameter = isParameter;
        _scopes[_scope].names[name] = {Operand::Frame, _function.frame.size()};
        _function.frame.push_back(placed(variable, _function.frameBytes));
        return _function.frame.size() - 1;
    }

    void parseVariables(std::string_view space)
    {
        const auto [type, element] = parseElement();
        do {
            const std::string name = _in.takeName();
            Variable variable = withDimensions(element);
            if (space == ".local" || space == ".param") {
                addToFrame(name, variable, space == ".param");
            } else if (space == ".shared") {
                _scopes[_scope].names[name] = {Operand::Shared, _module.shared.size()};
                _module.shared.push_back(variable);
            } else {
                std::map<std::size_t, std::string> addresses;
                const std::string initial = _in.accept("=") ? parseInitializer(type, addresses) : "";
                variable.bytes = std::max(variable.bytes, initial.size());
                // A copy into a constant moves whole words.
                variable.alignment = std::max<std::size_t>(variable.alignment, 4);
                variable.isConstant = space == ".const";
                variable = _module.variables[name] = placed(variable, _module.variableBytes);
                _scopes[_scope].names[name] = Operand::number(baseOf(VariableRegion) + variable.offset);
                if (!initial.empty())
                    _module.initialValues[variable.offset] = initial;
                for (const auto& [offset, target] : addresses)
                    _module.addresses[variable.offset + offset] = target;
            }
        } while (_in.accept(","));
        _in.expect(";");
    }

    std::string parseInitializer(Type type, std::map<std::size_t, std::string>& addresses)
    {
        std::string bytes;
        while (_in.peek() != ";") {
            if (_in.accept("{") || _in.accept("}") || _in.accept(","))
                continue;
            Bits value = 0;
            if (_in.atNumber()) {
                value = _in.takeNumber().as(type.bits);
            } else {
                const bool generic = _in.accept("generic") && _in.accept("(");
                value = lookUp(addresses[bytes.size()] = _in.takeName()).bits; // A function's address stays null.
                if (generic)
                    _in.expect(")");
                value += _in.accept("+") ? _in.takeNumber().bits : 0;
            }
            for (unsigned shift = 0; shift < type.bits; shift += 8)
                bytes += static_cast<char>(value >> shift);
        }
        return bytes;
    }

    std::vector<std::size_t> parseParameters()
    {
        std::vector<std::size_t> parameters;
        if (!_in.accept("("))
            return parameters;
        for (; !_in.accept(")"); _in.accept(",")) {
            _in.expect(".param");
            const Variable element = parseElement().second;
            const std::string name = _in.takeName();
            parameters.push_back(addToFrame(name, withDimensions(element), true));
        }
        return parameters;
    }

    void parseFunction(bool isKernel, bool isExternal)
    {
        _function = {};
        _function.isKernel = isKernel;
        _function.location = locate({{}, _in.line()});
        _location.reset();
        _scopes.emplace_back();
        _scope = 1;
        _function.results = parseParameters();
        const std::string name = _in.takeName();
        if (isExternal)
            _module.externals.insert(name);
        else if (!isKernel)
            _module.signatures.insert(_in.takenEnd());
        _function.parameters = parseParameters();
        while (_in.peek() != "{" && _in.peek() != ";")
            if (const std::string_view word = _in.take(); word == ".maxntid" || word == ".reqntid")
                for (_function.maxThreads = _in.takeCount(); _in.accept(",");)
                    _function.maxThreads *= _in.takeCount();
        if (_in.take() == "{") {
            _function.begin = _in.takenEnd();
            parseBody();
            _function.end = _in.takenEnd() - 1;
            _module.functions[name] = std::move(_function);
        }
        _scopes.resize(1);
        _scope = 0;
    }

    void parseBody()
    {
        std::vector<std::size_t> scopeOf; // For each instruction.
        for (std::size_t depth = 1; depth > 0; scopeOf.resize(_function.code.size(), _scope)) {
            const std::size_t count = _function.code.size();
            const bool locates = _in.peek() == ".loc";
            if (_in.accept("{")) {
                if (++depth > deepestScope)
                    _in.reject("its braces nest more than {} deep", deepestScope);
                _scopes.push_back({_scope});
                _scope = _scopes.size() - 1;
            } else if (_in.accept("}")) {
                --depth;
                _scope = _scopes[_scope].parent;
            } else if (_in.peek().substr(0, 1) == ".") {
                parseDirective(_in.take());
            } else {
                parseStatement();
            }
            _run += _function.code.size() == count && !locates ? 1 : 0;
        }
        // A label may come after its branch.
        for (std::size_t i = 0; i < scopeOf.size(); ++i)
            if (Instruction& branch = _function.code[i]; branch.opcode == "bra" && !branch.operands.empty()) {
                _scope = scopeOf[i];
                branch.operands[0] = lookUp(std::string(branch.operands[0].name));
            }
    }

    void parseDirective(std::string_view word)
    {
        if (word == ".reg")
            parseRegisters();
        else if (word == ".loc")
            parseLocation();
        else if (word == ".local" || word == ".param" || word == ".shared")
            parseVariables(word);
        else if (word == ".pragma" || word == ".callprototype" || word == ".calltargets")
            _in.skipPast(";");
        else
            _in.reject("'{:.40}' is unknown", word);
    }

    Operand addRegister(Type type)
    {
        _function.registers.push_back(type);
        return Operand::reg(_function.registers.size() - 1);
    }

    void parseRegisters()
    {
        const Type type = parseElement().first;
        do {
            const std::string name = _in.takeName();
            if (_in.accept("<")) {
                _scopes[_scope].ranges[name] = type;
                _in.skipPast(">");
            } else {
                _scopes[_scope].names[name] = addRegister(type);
            }
        } while (_in.accept(","));
        _in.expect(";");
    }

    std::size_t locate(const Module::Location& location)
    {
        _module.locations.push_back(location);
        return _module.locations.size() - 1;
    }

    void parseLocation()
    {
        const auto takePlace = [&] { return Place{_in.takeCount(), _in.takeCount(), _in.takeCount()}; };
        const Place place = takePlace();
        std::optional<std::size_t> caller;
        if (_in.accept(",")) {
            _in.skipPast("inlined_at");
            const Place outer = takePlace();
            caller = _places.count(outer) > 0 ? _places[outer] : locate({outer[0], static_cast<int>(outer[1])});
        }
        _places[place] = locate({place[0], static_cast<int>(place[1]), caller});
        if (place[1] == 0 && _location) // The compiler has merged several lines.
            return;
        if (!_location)
            _function.location = _places[place];
        _location = _places[place];
    }

    void parseStatement()
    {
        Instruction instruction;
        instruction.location = _location ? *_location : locate({{}, _in.line()});
        instruction.begin = _in.position();
        instruction.run = _run;
        instruction.isAssembly = _in.skipped().find("begin inline asm") != std::string_view::npos;
        if (_in.accept("@"))
            instruction.guard = parseLeaf();
        const std::string word = _in.takeName();
        if (_in.accept(":"))
            return parseLabel(word);

        for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
            end = word.find('.', start);
            std::string part = word.substr(start, end - start);
            if (start == 0)
                instruction.opcode = std::move(part);
            else if (const std::optional<Type> type = parseType(part))
                instruction.types.push_back(*type);
            else
                instruction.modifiers.push_back(std::move(part));
        }
        instruction.operands = parseOperands(";", 0);
        instruction.end = _in.takenEnd();
        if (instruction.opcode == "brx" && instruction.operands.size() == 2 && !instruction.guard)
            expandBranchTable(instruction);
        else
            _function.code.push_back(std::move(instruction));
    }

    void parseLabel(const std::string& name)
    {
        if (_in.accept(".callprototype"))
            parsePrototype();
        else if (_in.accept(".branchtargets"))
            _scopes[_scope].branchTargets[name] = parseOperands(";", 0);
        else
            _scopes[_scope].names[name] = {Operand::Label, _function.code.size(), 0, 0, false, name};
    }

    void parsePrototype()
    {
        if (_in.accept("("))
            _in.skipPast(")");
        _in.expect("_");
        _module.signatures.insert(_in.takenEnd());
        _in.skipPast(";");
    }

    void expandBranchTable(const Instruction& branch)
    {
        const std::vector<Operand>& targets = _scopes[_scope].branchTargets[branch.operands[1].name];
        if (targets.empty())
            _in.reject("the table of a branch is unknown");
        const Operand chosen = addRegister({Type::Predicate, 1});
        for (std::size_t i = 0; i + 1 < targets.size(); ++i) {
            _function.code.push_back({"setp",
                                      {"eq"},
                                      {{Type::Unsigned, 32}},
                                      {chosen, branch.operands[0], Operand::number(i)},
                                      branch.location});
            _function.code.push_back({"bra", {}, {}, {targets[i]}, branch.location, chosen});
        }
        _function.code.push_back({"bra", {}, {}, {targets.back()}, branch.location});
        for (auto it = _function.code.end() - static_cast<std::ptrdiff_t>(2 * targets.size() - 1);
             it != _function.code.end(); ++it)
            std::tie(it->begin, it->end, it->run) = std::tuple(branch.begin, branch.end, ++_run);
    }

    std::vector<Operand> parseOperands(std::string_view end, int depth)
    {
        if (depth > 2)
            _in.reject("its operands nest too deep");
        std::vector<Operand> operands;
        while (!_in.accept(end)) {
            if (!operands.empty())
                _in.expect(",");
            operands.push_back(parseOperand(depth));
        }
        return operands;
    }

    Operand parseOperand(int depth)
    {
        Operand operand{Operand::List};
        if (_in.peek() == "{" || _in.peek() == "(") {
            operand.items = parseOperands(_in.take() == "{" ? "}" : ")", depth + 1);
        } else if (_in.accept("[")) {
            operand = {Operand::Address, 0, 0, 0, false, {}, parseOperands("]", depth + 1)};
            if (operand.items.empty())
                _in.reject("an address is empty");
            if (operand.items[0].kind != Operand::Number)
                std::swap(operand.bits, operand.items[0].bits);
        } else {
            operand = parseLeaf();
            if (_in.accept("+") || _in.peek() == "-")
                operand.bits += _in.takeNumber().bits;
        }
        if (_in.accept("|"))
            return {Operand::List, 0, 0, 0, false, {}, {operand, parseLeaf()}};
        return operand;
    }

    Operand parseLeaf()
    {
        if (_in.atNumber())
            return _in.takeNumber();
        const bool negated = _in.accept("!");
        std::string name = _in.takeName();
        Operand operand = lookUp(name);
        operand.name = std::move(name);
        operand.negated = negated;
        _module.usesVariables = _module.usesVariables || operand.kind == Operand::Number;
        return operand;
    }

    Operand lookUp(const std::string& name)
    {
        for (std::size_t at = _scope;; at = _scopes[at].parent) {
            Scope& scope = _scopes[at];
            if (const auto found = scope.names.find(name); found != scope.names.end())
                return found->second;
            const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
            if (const auto range = scope.ranges.find(stem); range != scope.ranges.end() && stem != name)
                return scope.names[name] = addRegister(range->second);
            if (at == 0)
                return {Operand::Name, 0, 0, 0, false, name};
        }
    }

    using Place = std::array<std::size_t, 3>; ///< File, line and column.

    Lexer _in;
    Module _module;
    Function _function;
    std::vector<Scope> _scopes{1}; ///< The module's, and those of the function at hand.
    std::size_t _scope = 0;
    std::size_t _run = 0;
    std::map<Place, std::size_t> _places; ///< The latest location at each.
    std::optional<std::size_t> _location;
};

} // namespace

Module parse(std::string_view text, const std::string& name)
{
    return Parser(text, name).parseModule();
}

} // namespace osgCuda::detail::ptx

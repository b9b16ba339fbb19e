#include "program/KernelEntries.h"

#include "base/Errors.h"
#include "program/KernelFiles.h"
#include "program/References.h"

#include <algorithm>

namespace osgCuda::detail {
namespace {

class EntryResolver
{
public:
    EntryResolver(Call& call, Program& program)
        : _call(call), _pass(call.pass), _program(program),
          _source(program.sources[call.source]), _kernel{_pass.kernel, originOf(_pass, "kernel")}
    {
    }

    void run()
    {
        for (std::size_t i = 0; i < _pass.args.size(); ++i) {
            const Origin origin = originOf(_pass, fmt::format("args.{}", i));
            const Entry& entry = _call.slots.emplace_back(Slot{parseEntry(_pass.args[i], origin)}).entry;
            const std::string type = fmt::format("osgCuda::detail::Nth<{}, @>", i);
            if (entry.isList() && !_source.precompiled) // For its alignment.
                _kernel.moreTypes.push_back(type);
            add(entry, type, origin);
            _kernel.hints.push_back(entry.isList() ? "" : hintFor(_call.args.back()));
        }
        for (const Operand& arg : _call.args)
            _passed.insert(arg.local);
        for (const auto& [variable, text] : _pass.constants) {
            const Origin origin = originOf(_pass, "constants");
            const Entry entry = parseEntry(text, origin);
            if (const Operand buffer = entry.isList() ? Operand{} : _program.resolve(text, origin, _call.scope);
                _program.bufferOf(buffer) != nullptr && buffer.prefix != "pointer" && buffer.prefix != "texture")
                _call.addConstant(addSymbol(_source.constants, {variable, origin}), buffer);
            else
                addConstant(variable, entry, origin);
        }
        addReferences();
        _call.kernel = addSymbol(_source.kernels, _kernel);
    }

private:
    std::string hintFor(const Operand& operand) const
    {
        const BufferDescription* buffer = _program.bufferOf(operand);
        return buffer != nullptr ? typeName(buffer->type) : operand.is<ResourceId>() ? "*" : "";
    }

    void add(const Entry& entry, const std::string& type, const Origin& origin)
    {
        if (!entry.isList())
            return _call.addArgument(_program.resolve(entry.word, origin, _call.scope));
        const bool asks = !entry.isTyped() && !_source.precompiled;
        for (std::size_t i = 0; i < entry.members.size(); ++i) {
            const std::string member = fmt::format("osgcuda_member{}<{}, {}>", entry.members.size(), i, type);
            if (asks) {
                _kernel.moreTypes.push_back(member);
                _kernel.structSizes.insert(entry.members.size());
            }
            add(entry.members[i], member, origin);
        }
    }

    void addConstant(const std::string& variable, const Entry& entry, const Origin& origin)
    {
        _call.slots.push_back({entry, addSymbol(_source.constants, {variable, origin}), variable});
        const std::string type = fmt::format("decltype({})", variable);
        if (!_source.precompiled)
            _kernel.moreTypes.push_back(type);
        add(entry, type, origin);
    }

    /// A file's other kernels may have references of their own. So a name alone binds one only where it can be meant.
    bool isMeant(const std::string& name, bool isSurface) const
    {
        const std::optional<Operand> operand = _program.find(name, _call.scope);
        const bool isOutput = std::count(_pass.outputs.begin(), _pass.outputs.end(), name) > 0;
        if (_passed.count(name) > 0) // The declaration may be one that the preprocessor drops.
            return false;
        if (!operand || !operand->is<ResourceId>() || isSurface)
            return operand && isSurface && isOutput;
        const Resource& resource = _program[operand->resource()];
        return !isOutput &&
               (resource.lifetime != Lifetime::Transient || _program.isWritten(resource.id) || resource.hasContent());
    }

    void addReferences()
    {
        const Origin origin = originOf(_pass, "textures");
        const auto references = _source.precompiled ? std::map<std::string, bool>{} : referencesIn(_source);
        for (const auto& [name, isSurface] : references)
            if (const auto given = _pass.textures.find(name); given != _pass.textures.end() || isMeant(name, isSurface))
                addConstant(
                    name, {given != _pass.textures.end() && !given->second.image.empty() ? given->second.image : name},
                    origin);
        for (const auto& [name, sampling] : _pass.textures)
            if (!sampling.image.empty() && references.count(name) == 0)
                refuse(origin, "{}: {} declares no texture or surface reference '{}'", _call.label, _source.origin.file,
                       name);
    }

    Call& _call;
    const Pass::Spec& _pass;
    Program& _program;
    KernelSource& _source;
    KernelSource::Symbol _kernel;
    std::set<std::string> _passed; ///< Among the args.
};

} // namespace

void resolveEntries(Call& call, Program& program)
{
    EntryResolver(call, program).run();
}

} // namespace osgCuda::detail

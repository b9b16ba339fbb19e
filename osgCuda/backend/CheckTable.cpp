#include "backend/CheckTable.h"

#include <cstring>

namespace osgCuda::detail {
namespace {

using Row = ptx::Table::Row;

constexpr Row anything{0, ~ptx::Bits{0}, ~std::uint32_t{Row::ReportsWrites}, 0, ~0U, ~0U};

Row rowOf(const Program& program, const Call& call, const Argument& argument)
{
    using Form = Argument::Form;
    const Resource& resource = program[argument.operand.resource()];
    if (argument.form == Form::Memory)
        return {0, resource.bytes(), Row::Buffer | (call.writes(resource.id) ? 0U : Row::ReportsWrites)};
    if (argument.form == Form::Table)
        return {0, 0, Row::Texture | 1U << Row::ImageKindShift};
    const Shape& shape = resource.image()->shape;
    return {0,
            0,
            (argument.form == Form::Output || argument.form == Form::Surface ? Row::Surface : Row::Texture) |
                1U << (Row::ImageKindShift + static_cast<unsigned>(shape.kind)) |
                static_cast<unsigned>(shape.depth) << Row::DepthShift,
            0,
            static_cast<std::uint32_t>(shape.pitch()),
            static_cast<std::uint32_t>(shape.height)};
}

} // namespace

CheckTable::CheckTable(Device& device, std::shared_ptr<const ptx::CheckedPtx> checks, Memory table)
    : _device(device), _checks(std::move(checks)), _table(std::move(table))
{
}

void CheckTable::prepare(const Program& program, const Launch& launch, const std::string& kernel, std::size_t sharedEnd)
{
    const Call& pass = program.calls[launch.call];
    Prepared& call = _calls[launch.call];
    call = {
        call.report ? call.report : _device.allocateHost(sizeof(ptx::Report)), {}, program.checks.timeLimit, {}, {}};
    const auto* report = new (call.report.address()) ptx::Report{};
    call.header = {reinterpret_cast<std::uintptr_t>(report),
                   static_cast<ptx::Bits>(call.timeLimit > 0 ? std::min(call.timeLimit * 1e9, 1e18) : 1e18),
                   pass.pass.sharedBytes, sharedEnd};
    for (const Argument& argument : launch.arguments) {
        if (argument.form == Argument::Form::Pointer)
            call.targets.push_back(
                {{argument.slot, argument.offset}, anything, {"'" + argument.operand.name + "'"}, true});
        else if (argument.leadsToResource())
            call.targets.push_back({{argument.slot, argument.offset},
                                    rowOf(program, pass, argument),
                                    Bounds::of(program[argument.operand.resource()])});
    }
    for (const ptx::ArgumentWord& word : _checks->words.at(kernel)) {
        std::optional<std::size_t>& found = call.targetOfWord.emplace_back();
        for (std::size_t i = 0; i < call.targets.size(); ++i)
            found = call.targets[i].word == word ? i : found;
    }
}

void CheckTable::beginLaunch(const Launch& launch, void** arguments)
{
    Prepared& call = _calls.at(launch.call);
    bool reachesFurther = _checks->allocates || call.targets.size() >= ptx::Table::mostResources;
    for (std::size_t i = 0; i < call.targets.size(); ++i) {
        Target& target = call.targets[i];
        target.row.resource = static_cast<std::uint32_t>(i);
        reachesFurther = reachesFurther || target.isForeign;
        if (!target.isForeign)
            std::memcpy(&target.row.start, static_cast<char*>(arguments[target.word.parameter]) + target.word.offset,
                        sizeof(ptx::Bits));
    }

    std::string content;
    const auto append = [&](const auto& part) { content.append(reinterpret_cast<const char*>(&part), sizeof part); };
    append(call.header);
    for (const std::optional<std::size_t>& target : call.targetOfWord)
        append(target ? call.targets[*target].row : Row{});
    if (_checks->firstResourceRow) {
        content.resize(sizeof call.header + *_checks->firstResourceRow * sizeof(Row));
        for (std::size_t i = 0; i < std::min(call.targets.size(), ptx::Table::mostResources - 1); ++i)
            append(call.targets[i].row);
        if (reachesFurther)
            append(anything);
        append(Row{});
    }
    if (content != _content)
        _device.upload({_table.allocation, 0, content.size()}, content.data());
    _content = std::move(content);
}

Bounds CheckTable::boundsOf(const Prepared& call, const ptx::Root& root) const
{
    using Root = ptx::Root;
    if (root.kind == Root::Argument) {
        const auto target = root.row < call.targetOfWord.size() ? call.targetOfWord[root.row] : std::nullopt;
        return target ? call.targets[*target].bounds : Bounds{};
    }
    if (root.kind == Root::Shared)
        return {"shared memory", root.bytes > 0 ? root.bytes : call.header.dynamicSharedBytes};
    return {root.kind == Root::Local       ? "local memory"
            : root.kind == Root::Parameter ? "the arguments"
                                           : "the file's variables",
            root.bytes};
}

std::vector<std::string> CheckTable::findings(const Launch& launch)
{
    Prepared& call = _calls.at(launch.call);
    return findingsIn(*static_cast<const ptx::Report*>(call.report.address()), call.hasWarned,
                      [&](const ptx::Report::Event& event) {
                          _device.wait(); // The rest of the event follows its site.
                          const ptx::Site& site = _checks->sites.at(event.site - 1);
                          std::vector<Bounds> bounds;
                          for (const unsigned root : site.regions)
                              if (Bounds each = boundsOf(call, _checks->roots[root]); !each.name.empty())
                                  bounds.push_back(std::move(each));
                          if ((site.kind == ptx::Site::ReportedWrite || site.kind == ptx::Site::OutsideImage) &&
                              event.detail < call.targets.size())
                              bounds = {call.targets[event.detail].bounds};
                          // The offset is from the last root, which a number among the arguments may be.
                          ptx::Report::Event told = event;
                          told.detail = site.regions.size() > 1 ? 0 : event.detail;
                          return describeEvent(_checks->module, site, told, bounds, call.timeLimit);
                      });
}

} // namespace osgCuda::detail

#pragma once

#include "backend/Device.h"
#include "backend/Fault.h"
#include "ptx/Checks.h"

namespace osgCuda::detail {

/// The host's side of a module's checks: it tells each launch what it may reach, and reads what it reports.
class CheckTable
{
public:
    /// `table` is the module's variable. The device must outlive the use of this.
    CheckTable(Device& device, std::shared_ptr<const ptx::CheckedPtx> checks, Memory table);

    /// `sharedEnd` is where the block's shared memory ends in its window.
    void prepare(const Program& program, const Launch& launch, const std::string& kernel, std::size_t sharedEnd);
    void beginLaunch(const Launch& launch, void** arguments);
    std::vector<std::string> findings(const Launch& launch);

private:
    /// A pointer or handle among the arguments.
    struct Target
    {
        ptx::ArgumentWord word;
        ptx::Table::Row row;
        Bounds bounds;
        bool isForeign = false; ///< Its size is unknown.
    };

    struct Prepared
    {
        Memory report;
        ptx::Table::Header header{};
        double timeLimit = 0;
        std::vector<Target> targets;
        std::vector<std::optional<std::size_t>> targetOfWord;
        std::array<bool, 2> hasWarned = {};
    };

    Bounds boundsOf(const Prepared& call, const ptx::Root& root) const;

    Device& _device;
    std::shared_ptr<const ptx::CheckedPtx> _checks;
    Memory _table;
    std::string _content; ///< What the table holds once the queued work is done.
    std::map<std::size_t, Prepared> _calls;
};

} // namespace osgCuda::detail

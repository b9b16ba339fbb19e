#pragma once

#include "program/Entry.h"
#include "program/Scope.h"

namespace osgCuda::detail {

enum class Access {
    Read,
    Write,   ///< It may read it too, and leave parts as they are.
    Replace, ///< It writes all of it and reads none.
};

struct Use
{
    ResourceId resource;
    Access access;
};

/// A parameter of a kernel, or a constant that is set like one.
struct Slot
{
    Entry entry;
    std::optional<std::size_t> constant = {}; ///< Among the source's.
    std::string name = {};                    ///< Of that constant.
};

/// A pass with its names resolved; in a specialized program, one kernel or callback.
struct Call
{
    Pass::Spec pass;
    std::string label;      ///< "pass 2 (sobel)", for messages.
    std::size_t number = 0; ///< Among all passes, nested ones too, from 0.
    std::size_t source = 0; ///< Of a kernel.
    std::size_t kernel = 0; ///< Within the source.
    std::string place;      ///< "2", or "2.1" for the first pass of a pipeline that is pass 2.
    Scope scope;
    std::optional<std::size_t> block; ///< The innermost.
    std::vector<Operand> args;
    /// Of a kernel that the user names: `args` are the words of these, in order. Otherwise each is one parameter.
    std::vector<Slot> slots;
    std::vector<Operand> outputs;
    std::optional<Operand> over;
    std::vector<Operand> grid;
    std::map<std::string, Operand> settings;                ///< Those of a filter that are no numbers.
    std::vector<std::pair<std::size_t, Operand>> constants; ///< The source's constant, and the buffer for it.

    // Liveness, the schedule and the sharing of storage go by these two.
    std::vector<Use> uses;   ///< Each resource once.
    bool hasEffects = false; ///< It may matter beyond what it writes.

    bool generated = false; ///< Our own kernel, which may take an Output just to read it.
    bool isOurs = false;    ///< It has none of the user's code.
    bool dropped = false;   ///< Checked but not run, since nobody uses what it writes.

    // These keep `uses` true.
    void addArgument(const Operand& operand);
    void addOutput(const Operand& resource, Access access);
    void addConstant(std::size_t constant, const Operand& buffer);

    bool isCallback() const { return pass.kind == Pass::Spec::Kind::Callback; }
    bool takes(const Operand& operand) const;
    bool writes(ResourceId resource) const;
    bool replaces(const Operand& operand) const;

private:
    Use& useOf(ResourceId resource);
};

/// The place of one of a pass's keys.
Origin originOf(const Pass::Spec& pass, const std::string& key);

} // namespace osgCuda::detail

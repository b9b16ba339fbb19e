#pragma once

#include "ptx/Checks.h"
#include "ptx/Neighbours.h"

namespace osgCuda::detail::ptx {

/// Writes one function's instructions again, with checks. A thread keeps its findings in registers until it leaves the
/// function, so that a check needs no branch. All names start with %osg_ or $osg_.
class CheckWriter
{
public:
    CheckWriter(CheckedPtx& checked, std::string_view text, const Function& function);

    /// What takes the place of the text within the function's braces.
    std::string write();

    const std::vector<ArgumentWord>& words() const { return _roots.words(); }
    bool searches() const { return _searches; }

private:
    template <class... Values> void line(fmt::format_string<Values...> text, Values&&... values)
    {
        fmt::format_to(std::back_inserter(_out), text, std::forward<Values>(values)...);
        _out += '\n';
    }

    std::string newLabel() { return fmt::format("$osg_{}", _labels++); }
    std::size_t number(Site site);
    void noteGap(const std::string& what) { _checked.noteGap(what, *_at); }
    /// The instruction at hand, without its guard.
    std::string_view statement() const;
    /// Reports a fault at once, and ends the thread.
    void stop(std::size_t site);

    // CheckWriter.cpp
    std::size_t writeSpan(std::size_t first);
    void writeInstruction(std::size_t position);
    void writeTick();
    void writeReport(std::size_t event);
    void writeLeaving(const std::string& opcode);

    // CheckedCalls.cpp
    void writeCall();
    /// Does nothing unless a call of printf with a literal format starts there.
    void checkPrintFrom(std::size_t position);
    void checkPrint(const std::string& literal, const Operand& format, const Operand& values);

    // CheckedStack.cpp
    const char* spaceExposedBy(const Operand& operand) const;
    void startLinks();
    void fillLinks();
    void writeCallWithLinks(const Operand& callee);

    // CheckedAccess.cpp
    std::vector<unsigned> rootsOf(const Instruction& instruction, const Operand& address) const;
    unsigned addressBits(const Instruction& instruction) const;
    void loadAddress(const Instruction& instruction, Bits offset);
    void checkRoot(const Instruction& instruction, const Root& root, std::size_t extent, std::size_t bytes);
    void checkAlignment(const Instruction& instruction, std::size_t bytes);
    bool isInDepot(const Instruction& instruction) const { return _depot != nullptr && instruction.has("local"); }
    void search(std::size_t bytes, unsigned kinds);
    void zeroResults();
    std::string accessStatement();
    void writeAccess();
    void writeImageAccess();

    CheckedPtx& _checked;
    std::string_view _text;
    const Function& _function;
    Roots _roots;
    const Instruction* _at = nullptr;
    const Instruction* _checkedPrint = nullptr;
    std::string _out;
    std::size_t _labels = 0;
    /// The function's local memory, if all its addresses are kept as offsets: ptxas keeps it in registers only while
    /// nothing computes with its real address.
    const Operand* _depot;
    bool _searches = false;
};

/// Names a local variable or a parameter whose address has been taken. The links of all running functions form a list,
/// which each call hands on as its first argument, so that a pointer is checked where its variable is out of sight.
struct Link
{
    Bits start; ///< Generic, as is `next`.
    Bits bytes;
    Bits next;
};

/// That part of the text, with the list of links among the parameters of the module's functions and prototypes.
std::string withLinkParameters(const Module& module, std::string_view text, std::size_t begin, std::size_t end);

/// The byte in the table of a row's first.
constexpr std::size_t offsetOfRow(std::size_t row)
{
    return sizeof(Table::Header) + row * sizeof(Table::Row);
}

} // namespace osgCuda::detail::ptx

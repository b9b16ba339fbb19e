// Barriers and warp operations. GLSL's must be reached by all threads alike, so idle ones come too and take no part.
#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {
namespace {

/// CUDA lets threads meet from different places in the code, which these shaders cannot. A thread that others counted
/// on while it was idle may end, but must not come to a later meeting.
void noteAbsence(Writer& out, const std::string& isCountedOn)
{
    out.line("if ({} && !here) missed = true;", isCountedOn);
}

void writeBlockBarrier(Writer& out, bool byAll)
{
    out.allow({"sync", "aligned", "cta", "red", "popc", "and", "or"});
    const bool reduces = out.at->has("red");
    if (out.at->operands.size() != (reduces ? 3 : 1))
        out.decline("a barrier for part of a block");
    out.line("ORDER_MEMORY");
    if (!byAll) {
        out.line("bool anyHere = anyInBlock(here);");
        noteAbsence(out, "anyHere");
    } else if (!reduces) {
        out.line("barrier();");
    }
    if (!reduces)
        return;
    const bool all = out.at->has("and");
    out.line("uint count = tally(0u, uint(here && {} == {})); if (here)", out.read(out.operand(2), pred), !all);
    out.write(out.operand(0), out.at->type(), all ? "count == 0u" : "count");
}

void writeShuffle(Writer& out)
{
    out.allow({"sync", "up", "down", "bfly", "idx"});
    const Instruction& instruction = *out.at;
    out.line("publish(here ? {} : 0u); int lane = int(LANE), b = {} & 31, c = {}, segment = c >> 8 & 31;",
             out.read(out.operand(1), u32), out.read(out.operand(2), s32), out.read(out.operand(3), s32));
    out.line("int limit = lane & segment | c & 31 & ~segment, source = {}; bool valid = source {} limit;",
             instruction.has("up")     ? "lane - b"
             : instruction.has("down") ? "lane + b"
             : instruction.has("bfly") ? "lane ^ b"
                                       : "lane & segment | b & ~segment",
             instruction.has("up") ? ">=" : "<=");
    out.line("uint value = valueOfLane(uint(valid ? source : lane)); if (here) {{");
    const std::vector<Operand> results = out.operand(0).elements();
    for (std::size_t i = 0; i < results.size(); ++i)
        out.write(results[i], i == 0 ? u32 : pred, i == 0 ? "value" : "valid");
    out.line("}}");
}

void writeVote(Writer& out)
{
    out.allow({"sync", "all", "any", "uni", "ballot"});
    out.line("uint votes = ballot(here && {}) & members; if (here)", out.read(out.operand(1), pred));
    out.write(out.operand(0), out.at->type(),
              out.at->has("all")   ? "votes == members"
              : out.at->has("uni") ? "votes == members || votes == 0u"
                                   : "votes");
}

void writeMatch(Writer& out)
{
    out.allow({"sync", "any", "all"});
    out.line("uvec4 v = {}; uint same = members & lanesEqualTo(v.x);", out.pack(out.operand(1), out.at->type().bits));
    if (out.at->type().bits == 64)
        out.line("same &= lanesEqualTo(v.y);");
    out.line("if (here) {{");
    const std::vector<Operand> results = out.operand(0).elements();
    for (std::size_t i = 0; i < results.size(); ++i)
        out.write(results[i], i == 0 ? u32 : pred,
                  i > 0                ? "same == members"
                  : out.at->has("all") ? "same == members ? same : 0u"
                                       : "same");
    out.line("}}");
}

void writeReduction(Writer& out)
{
    static const std::map<std::string, const char*> steps{{"add", "x + y"}, {"min", "min(x, y)"}, {"max", "max(x, y)"},
                                                          {"and", "x & y"}, {"or", "x | y"},      {"xor", "x ^ y"}};
    const Type type = out.at->type();
    const auto step = out.at->modifiers.size() == 2 ? steps.find(out.at->modifiers[1]) : steps.end();
    if (step == steps.end() || type.bits != 32 || !type.isInteger())
        out.decline();
    out.line(
        "{0} x = {1}; publish(uint(x)); for (uint lane = 0u; lane < 32u; ++lane) {{ {0} y = {0}(valueOfLane(lane));",
        glslType(type), out.read(out.operand(1), type));
    out.line("if (lane != LANE && (members >> lane & 1u) != 0u) x = {}; }} if (here)", step->second);
    out.write(out.operand(0), type, "x");
    out.hasLoops = true;
}

void writeWarpOperation(Writer& out, bool byAll)
{
    const std::string& opcode = out.at->opcode;
    const bool isBarrier = opcode == "bar" || opcode == "barrier";
    if (isBarrier)
        out.line("ORDER_MEMORY");
    if (isBarrier && byAll)
        return out.line("warpBarrier();");
    out.line("uint present = {};", byAll ? "LANES_OF_WARP" : "ballot(here)");
    if (opcode == "activemask") {
        out.line("if (here)");
        return out.write(out.operand(0), u32, "present");
    }
    if (!out.at->has("sync") || out.at->operands.empty())
        out.decline();
    const Operand& mask = out.at->operands.back();
    out.line("uint members = present & {};", out.read(mask, u32));
    if (!byAll && mask.kind == Operand::Number)
        noteAbsence(out, fmt::format("members != 0u && ({} >> LANE & 1u) != 0u", out.read(mask, u32)));
    else if (!byAll) // An idle thread may not have the mask.
        noteAbsence(out, fmt::format("isNamedByAny(here ? {} & ~present & LANES_OF_WARP : 0u)", out.read(mask, u32)));

    if (isBarrier)
        out.line("warpBarrier();");
    else
        (opcode == "shfl"    ? writeShuffle
         : opcode == "vote"  ? writeVote
         : opcode == "match" ? writeMatch
                             : writeReduction)(out);
}

} // namespace

void writeCollective(Writer& out, const std::string& active)
{
    out.synchronizes = true;
    if (out.at->opcode == "converge")
        return out.line("ORDER_MEMORY warpBarrier();");
    out.line("{{ bool here = {};", active);
    if (out.at->opcode != "activemask")
        out.line("if (here && missed) fault = {}u;",
                 out.site("a thread has skipped an earlier barrier or warp operation that counted on it"));
    (meetingOf(*out.at) == Meeting::Block ? writeBlockBarrier : writeWarpOperation)(out, active == "true");
    out.line("}}");
}

} // namespace osgCuda::detail::ptx

#include "ptx/Translate.h"

#include "ptx/Structure.h"
#include "ptx/Writer.h"

#include <algorithm>

namespace osgCuda::detail::ptx {
namespace {

constexpr std::size_t mostLocalBytes = 65536;
constexpr const char* clockExtension = "GL_ARB_shader_clock";
constexpr const char* cutLoop = "the GL driver has cut a loop short: it is endless, or too long for this backend";

void writeFence(Writer& out)
{
    out.allow({"cta", "gl", "gpu", "sys", "sc", "acq_rel"});
    out.synchronizes = true;
    out.line("memoryBarrier();");
}

/// GL tells neither the rate nor the width of its clock, so a tick counts as a nanosecond, and a step in which it wraps
/// as none. A thread that has run for a thousandth of the limit also stops for another's fault, so that a grid ends
/// soon after.
void writeTimeCheck(Writer& out)
{
    out.extensions.insert(clockExtension);
    const auto limit = static_cast<Bits>(std::min(out.specialization.timeLimit * 1e9, 1e18));
    out.write(out.operand(0), pred, "false");
    out.line("if (++loopTurns % {}u == 0u) {{ uint64_t now = clockARB();\n"
             "elapsed += now > lastTick ? now - lastTick : 0ul; lastTick = now;\n"
             "if (elapsed > {}ul) {{ if (elapsed > {}ul || report.fault[0] != 0u) {{ fault = {}u;",
             turnsPerTick, limit >> 10U, limit, out.number({Site::TimeLimit}));
    out.write(out.operand(0), pred, "true");
    // The loop that a driver cuts is the one that ticked last before its limit, of 65,535 turns on llvmpipe.
    out.line("}} }} {}}}",
             out.target.isNvidia ? "" : fmt::format("if (loopTurns < 65000u) lastLoop = {}u; ", out.site(cutLoop)));
}

void writeInstruction(Writer& out)
{
    static const std::map<std::string_view, void (*)(Writer&)> writers{
        {"ld", writeLoad},
        {"ldu", writeLoad},
        {"st", writeStore},
        {"atom", writeAtomic},
        {"red", writeAtomic},
        {"tex", writeTextureRead},
        {"tld4", writeTextureRead},
        {"suld", writeSurfaceAccess},
        {"sust", writeSurfaceAccess},
        {"cvt", writeConversion},
        {"set", writeComparison},
        {"setp", writeComparison},
        {"printf", writePrintf},
        {"overdue", writeTimeCheck},
        {"membar", writeFence},
        {"fence", writeFence},
        {"trap", [](Writer& w) { w.line("fault = {}u;", w.number(Site::trap(w.at->isAssembly))); }},
        {"assert",
         [](Writer& w) {
             w.line("fault = {}u; faultAt = uint({});", w.number({Site::Assertion}), w.read(w.operand(0), u64));
         }},
        {"nanosleep", [](Writer&) {}},
        {"prefetch", [](Writer&) {}}};
    const auto found = writers.find(out.at->opcode);
    (found != writers.end() ? found->second : writeArithmetic)(out);
}

std::string anyIsNamed(const std::vector<std::size_t>& blocks)
{
    return fmt::format("next == {}", fmt::join(blocks, " || next == "));
}

/// Opens the If that follows a block on the block's own condition, which is faster than through `next`. Returns false
/// if that is not for just one of its sides.
bool branchInto(Writer& out, const Block& block, const Statement& then)
{
    const auto names = [&](std::size_t side) {
        return std::count(then.blocks.begin(), then.blocks.end(), block.targets[side]) > 0;
    };
    if (then.kind != Statement::If || block.targets.size() != 2 || names(0) == names(1) ||
        block.condition.kind != Operand::Register)
        return false;
    if (names(0))
        out.line("next = {}; if ({}) {{ next = {};", block.targets[1], out.read(block.condition, pred),
                 block.targets[0]);
    else if (out.comparesIntegers[block.condition.index])
        out.line("if ({}) next = {}; else {{ next = {};", out.read(block.condition, pred), block.targets[0],
                 block.targets[1]);
    else // Something that the compiler must keep stops it from turning the condition round.
        out.line("if ({}) {{ next = {}; stray |= U[{}].w; }} else {{ next = {};", out.read(block.condition, pred),
                 block.targets[0], unsigned{FirstBlockRow}, block.targets[1]);
    return true;
}

void writeStatement(Writer& out, const Statement& statement)
{
    switch (statement.kind) {
    case Statement::If: return out.line("if ({}) {{", anyIsNamed(statement.blocks));
    case Statement::End: return out.line("}}");
    case Statement::Loop:
        // With the test at the end, Mesa 22's llvmpipe goes on changing the values of threads that have left.
        out.hasLoops = true;
        return out.line("while ({}({})) {{",
                        statement.meeting == Meeting::None                           ? ""
                        : statement.meeting == Meeting::Warp && out.hasNativeWarps() ? "0u != ballot"
                                                                                     : "anyInBlock",
                        anyIsNamed(statement.blocks));
    default: break;
    }
    const Block& block = out.graph.blocks[statement.blocks[0]];
    const bool guarded = statement.kind == Statement::Meet && !statement.byAll;
    if (statement.kind == Statement::Meet) {
        out.at = &block.code.front();
        writeCollective(out, guarded ? anyIsNamed(statement.blocks) : "true");
    } else {
        writeSpans(out, block.code, writeInstruction);
    }
}

/// Names the successor of a statement's block. Returns true if that has also opened `then`.
bool writeBranch(Writer& out, const Statement& statement, const Statement& then)
{
    const Block& block = out.graph.blocks[statement.blocks[0]];
    if (statement.kind == Statement::Code && branchInto(out, block, then))
        return true;
    if (statement.kind == Statement::Meet && !statement.byAll)
        out.line("if ({})", anyIsNamed(statement.blocks));
    if (block.targets.size() == 2)
        out.line("next = {} ? {} : {};", out.read(block.condition, pred), block.targets[0], block.targets[1]);
    else
        out.line("next = {};", block.targets[0]);
    return false;
}

void writeEpilogue(Writer& out)
{
    // Mesa's llvmpipe gives a shader a number of turns for all its loops, after which each ends at once and silently.
    // So a last loop tells. It takes several turns, since a compiler may peel off the first.
    if (out.hasLoops && !out.target.isNvidia)
        out.line("uint turns = 0u; do turns += turns + 1u; while (turns < U[{}].w); "
                 "if (turns != {}u) fault = lastLoop != 0u ? lastLoop : {}u;",
                 unsigned{GridRow}, opaqueBound, out.site(cutLoop));
    // The report is in the host's memory, where a read by every thread takes milliseconds. NVIDIA reads both sides of
    // &&.
    for (const char* event : {"fault", "stray", "written"})
        out.line("if ({0} != 0u) {{ if (report.{0}[0] == 0u && atomicCompSwap(report.{0}[0], 0u, {0}) == 0u) {{\n"
                 "uvec3 t = BLOCK * gl_WorkGroupSize + gl_LocalInvocationID; report.{0}[1] = {0}At;\n"
                 "report.{0}[2] = t.x; report.{0}[3] = t.y; report.{0}[4] = t.z; }} }}",
                 event);
}

std::string headerOf(const Writer& out, bool nativeWarps)
{
    std::string code = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require\n";
    for (const std::string& extension : out.extensions)
        code += fmt::format("#extension {} : require\n", extension);
    for (const char* part : {"basic", "ballot", "shuffle"})
        code += nativeWarps ? fmt::format("#extension GL_KHR_shader_subgroup_{} : require\n", part) : "";
    const bool sharesGlobals = std::any_of(out.usage.begin(), out.usage.end(), [](const auto& entry) {
        return entry.first >= VariableRegion && entry.second.reads && entry.second.writes;
    });
    const Specialization& fixed = out.specialization;
    return code + fmt::format(R"(layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;
layout(location = 0) uniform uvec4 U[{}];
layout(std430, binding = 0) coherent volatile buffer Report {{ uint fault[5], stray[5], written[5], locks[251], lines, printed[][64]; }} report;
#define NVIDIA {}
#define IS_CPU 0
#define THREAD_OWN
#define FUSES_FMA {:d}
#define NATIVE_WARPS {:d}
#define THREADS {}u
#define BLOCK (gl_WorkGroupID + U[{}].xyz)
#define ORDER_MEMORY {}
#define THREAD gl_LocalInvocationIndex
#define LANE (THREAD % 32u)
#define LANES_OF_WARP (THREADS % 32u == 0u || THREAD < THREADS / 32u * 32u ? ~0u : (1u << THREADS % 32u) - 1u)
#define EACH_REAL(F) F(float) F(double)
)",
                              fixed.block[0], fixed.block[1], fixed.block[2], uniformRows(fixed), out.target.isNvidia,
                              out.target.fusesFma, nativeWarps, out.threads(), unsigned{FirstBlockRow},
                              sharesGlobals ? "groupMemoryBarrier();" : "");
}

void checkLimits(const Writer& out, const std::string& library)
{
    const auto limit = [&](std::size_t count, std::size_t most, const char* what) {
        if (count > most)
            decline(out.module, out.at->location, "a kernel that needs {} {}, since this GL has {}", count, what, most);
    };
    const auto uses = [&](const char* piece) { return library.find(piece) != std::string::npos; };
    const std::size_t own = (uses("//# tally") ? 384 : 0) + (uses("//# anyInBlock") ? 8 : 0) +
                            (uses("//# sharedLock") ? 4 : 0) +
                            (uses("//# publish") && !out.hasNativeWarps() ? 8 * out.threads() : 0);
    std::size_t buffers = out.shader.buffers.size();
    for (const auto& [region, usage] : out.usage)
        buffers += usage.views.size();
    limit(out.graph.sharedBytes + own, out.target.sharedBytes, "bytes of shared memory");
    limit(out.graph.localBytes, mostLocalBytes, "bytes of local memory");
    limit(buffers, out.target.buffers, "buffers, with one for its reports");
    limit(out.shader.textures.size(), out.target.textures, "textures");
    limit(out.shader.surfaces.size(), out.target.surfaces, "surfaces");
}

} // namespace

Shader translate(const Module& module, const Function& kernel, const Specialization& specialization,
                 const Target& target)
{
    if (FirstResource + specialization.resources.size() > RegionLimit)
        decline(module, kernel.location, "a kernel with more than {} images and buffers", RegionLimit - FirstResource);
    Specialization timed = specialization;
    timed.timeLimit = target.has(clockExtension) ? timed.timeLimit : 0;
    Graph graph = flatten(module, kernel, timed);
    propagateConstants(graph, specialization);
    const std::optional<std::vector<Statement>> statements = structure(graph);
    if (!statements)
        decline(module, kernel.location, "loops that nest this deep");

    Writer out(module, graph, specialization, target);
    const Instruction whole{"entry", {}, {}, {}, kernel.location};
    out.at = &whole;
    out.shader.sharedBytes = graph.sharedBytes;
    out.shader.localBytes = graph.localBytes;
    out.shader.buffers = {ReportRegion};
    if (!target.isNvidia)
        out.line("uint lastLoop = 0u;");
    for (auto it = statements->begin(); it != statements->end(); ++it) {
        writeStatement(out, *it);
        if ((it->kind == Statement::Code || it->kind == Statement::Meet) &&
            writeBranch(out, *it, it + 1 != statements->end() ? it[1] : *it))
            ++it;
    }
    out.at = &whole;
    writeEpilogue(out);

    const std::string declarations = declareMemory(out) + declareImages(out);
    const std::string library = libraryFor(declarations + out.body, true);
    checkLimits(out, library);
    std::string clearing; // Shared memory starts undefined.
    for (const char* macro : {"CLEAR_LOCK", "CLEAR_TALLIES", "CLEAR_STAMPS"})
        clearing += library.find(macro) != std::string::npos ? fmt::format("{} ", macro) : "";
    out.shader.glsl = fmt::format("{}{}{}void main() {{\nint next = 0; uint fault = 0u, stray = 0u, faultAt = 0u, "
                                  "strayAt = 0u, written = 0u, writtenAt = 0u; bool missed = false;\n"
                                  "uint loopTurns = 0u; uint64_t elapsed = 0ul, lastTick = ~0ul;\n"
                                  "{}{}\n{}}}\n",
                                  headerOf(out, out.hasNativeWarps() && out.synchronizes), library, declarations,
                                  out.declareRegisters(), clearing.empty() ? "" : clearing + "barrier();", out.body);

    return std::move(out.shader);
}

} // namespace osgCuda::detail::ptx

// The functions that translated instructions call.
#include "ptx/Writer.h"

namespace osgCuda::detail::ptx {
namespace {

/// Each piece starts with a line that names it, and uses only earlier ones. EACH_REAL repeats a macro for float and
/// double. This part is C++ too, with kernels/cpu/Glsl.h.
constexpr std::string_view arithmeticLibrary = R"(
//# highProduct
uint64_t highProduct(uint64_t a, uint64_t b) {
    uint64_t al = uint(a), ah = a >> 32, bl = uint(b), bh = b >> 32;
    uint64_t middle = ah * bl + (al * bl >> 32);
    return ah * bh + (middle >> 32) + (al * bh + uint(middle) >> 32);
}
int64_t highProduct(int64_t a, int64_t b) {
    return int64_t(highProduct(uint64_t(a), uint64_t(b))) - (a >> 63 & b) - (b >> 63 & a);
}
//# SettingCarry
THREAD_OWN uint carry = 0u;
#define CARRYING(T) \
T sumSettingCarry(T a, T b, uint c) { T s = a + b + T(c); carry = uint(s < a || s == a && c != 0u); return s; } \
T differenceSettingCarry(T a, T b, uint c) { carry = uint(a < b || a == b && c != 0u); return a - b - T(c); }
CARRYING(uint) CARRYING(uint64_t)
//# byTruthTable
uint byTruthTable(uint a, uint b, uint c, uint table) {
    uint result = 0u;
    for (uint i = 0u; i < 8u; ++i)
        result |= -(table >> i & 1u) & (a ^ (i >> 2 & 1u) - 1u) & (b ^ (i >> 1 & 1u) - 1u) & (c ^ (i & 1u) - 1u);
    return result;
}
//# permuted
uint byteFor(uint a, uint b, uint s) {
    uint chosen = ((s & 4u) != 0u ? b : a) >> (s & 3u) * 8u & 255u;
    return (s & 8u) != 0u ? (chosen >> 7) * 255u : chosen;
}
uint permuted(uint a, uint b, uint s) {
    return byteFor(a, b, s) | byteFor(a, b, s >> 4) << 8 | byteFor(a, b, s >> 8) << 16 | byteFor(a, b, s >> 12) << 24;
}
//# distances
// Of each piece of that many bits: side by side, or else added to c.
uint distances(uint a, uint b, uint c, int bits, bool adds) {
    uint result = adds ? c : 0u;
    for (int at = 0; at < 32; at += bits) {
        uint x = bitfieldExtract(a, at, bits), y = bitfieldExtract(b, at, bits);
        result += max(x, y) - min(x, y) << (adds ? 0 : at);
    }
    return result;
}
//# onesIn
int onesIn(uint64_t a) { return bitCount(uint(a)) + bitCount(uint(a >> 32)); }
//# highestBit
int highestBit(uint a) { return findMSB(a); }
int highestBit(int a) { return findMSB(a); }
int highestBit(uint64_t a) { return a >> 32 != 0ul ? 32 + findMSB(uint(a >> 32)) : findMSB(uint(a)); }
int highestBit(int64_t a) { return highestBit(uint64_t(a ^ a >> 63)); }
//# fieldOf
#define FIELD_OF(T, N) T fieldOf(T a, uint start, uint bits) { \
    uint end = min(start + bits, N); \
    return bits == 0u ? T(0) : start >= N ? a >> N - 1u >> 1 : a << N - end >> N - end + start; }
FIELD_OF(uint, 32u) FIELD_OF(int, 32u) FIELD_OF(uint64_t, 64u) FIELD_OF(int64_t, 64u)
//# withField
#define WITH_FIELD(T, N) T withField(T field, T a, uint start, uint bits) { \
    T mask = (bits >= N ? ~T(0) : (T(1) << bits) - T(1)) << start; \
    return start >= N ? a : a & ~mask | field << start & mask; }
WITH_FIELD(uint, 32u) WITH_FIELD(uint64_t, 64u)
//# longOfFloat
// NVIDIA's own conversion goes through 32 bits. Both parts are exact.
uint64_t longOfFloat(float a) {
    precise float high = floor(a * (1.0f / 4294967296.0f)), low = a - high * 4294967296.0f;
    return packUint2x32(uvec2(uint(low), uint(high)));
}
//# errorOfSum
double errorOfSum(double a, double b) {
    precise double s = a + b, part = s - a, error = (a - (s - part)) + (b - part);
    return isinf(s) && !isinf(a) && !isinf(b) ? -s : error;
}
//# fused
#if FUSES_FMA
#define FUSED(T) T fused(T a, T b, T c) { precise T r = fma(a, b, c); return r; }
EACH_REAL(FUSED)
#else
float fused(float a, float b, float c) { precise float r = float(double(a) * double(b) + double(c)); return r; }
// By Dekker's exact product.
double fused(double a, double b, double c) {
    precise dvec2 x = dvec2(a, b), big = x * 134217729.0lf, high = big - (big - x), low = x - high;
    precise double p = a * b, s = p + c;
    precise double error = high.x * high.y - p + high.x * low.y + low.x * high.y + low.x * low.y + errorOfSum(p, c);
    precise double r = s + error;
    return isnan(r) || isinf(r) || error == 0.0lf ? s : r;
}
#endif
//# quotient
#if IS_CPU
#define QUOTIENT(T) T quotient(T a, T b) { return a / b; }
#else
// GLSL's own may be some steps off, which a round of Newton's method mends. It also multiplies by 1 / b, which must
// not be subnormal.
#define QUOTIENT(T) T quotient(T a, T b) { \
    precise T scale = mix(T(1), T(1.0 / 65536.0), abs(b) > T(1e37)); a *= scale; b *= scale; \
    precise T q = a / b, better = fused(fused(-b, q, a), 1 / b, q); \
    return isnan(better) || isinf(better) || q == 0 ? q : better; }
#endif
EACH_REAL(QUOTIENT)
//# root
#if IS_CPU
#define ROOT(T) T root(T a) { return sqrt(a); }
#else
#define ROOT(T) T root(T a) { \
    precise T y = inversesqrt(a), s = a * y, better = fused(fused(-s, s, a), y / 2, s); \
    return a == 0 || isinf(a) && a > 0 ? a : isinf(better) ? s : better; }
#endif
EACH_REAL(ROOT)
//# powerOfTwo
float powerOfTwo(float a) { return !NVIDIA && isnan(a) ? a : exp2(a); }
//# least
#define LEAST(T) T least(T a, T b) { return NVIDIA ? min(a, b) : isnan(a) || b < a || IS_CPU != 0 && b == a && 1 / b < 0 ? b : a; }
EACH_REAL(LEAST)
//# greatest
#define GREATEST(T) T greatest(T a, T b) { return NVIDIA ? max(a, b) : isnan(a) || b > a || IS_CPU != 0 && b == a && 1 / b > 0 ? b : a; }
EACH_REAL(GREATEST)
//# saturated
#define SATURATED(T) T saturated(T a) { return NVIDIA ? clamp(a, T(0), T(1)) : a > 0 ? min(a, T(1)) : T(0); }
EACH_REAL(SATURATED)
//# floatOfHalf
// NVIDIA's compiler goes wrong where it sees a half become a double. U[0].w is a zero that it cannot see through.
float floatOfHalf(uint bits) { return uintBitsToFloat(floatBitsToUint(unpackHalf2x16(bits).x) | U[0].w); }
//# halfBits
uint halfBits(float a) {
#if !IS_CPU
    if (NVIDIA)
        return packHalf2x16(vec2(a, 0));
#endif
    uint bits = floatBitsToUint(a), size = bits & 0x7fffffffu;
    return size > 0x7f800000u ? 0x7fffu : bits >> 16 & 0x8000u | (size >= 0x477ff000u ? 0x7c00u :
        size < 0x38800000u ? uint(roundEven(abs(a) * 16777216.0)) : size - 0x38000000u + 0xfffu + (size >> 13 & 1u) >> 13);
}
//# stepOfRounding
// What to add to the bits of a nearest value, which the exact one exceeds by `excess`, to round in that direction.
int stepOfRounding(bool negative, float excess, int direction) {
    int outwards = negative ? -1 : 1, way = direction == 0 ? -outwards : direction;
    return excess * float(way) > 0.0 ? way * outwards : 0;
}
int stepOfRounding(bool negative, double excess, int direction) {
    return stepOfRounding(negative, float(excess > 0.0lf) - float(excess < 0.0lf), direction);
}
//# directed
double directed(double r, double excess, int direction) {
    int64_t bits = doubleBitsToInt64(r);
    return int64BitsToDouble(bits + stepOfRounding(bits < 0l, excess, direction));
}
//# directedHalf
float directedHalf(double a, int direction) {
    uint bits = halfBits(float(a));
    precise double excess = a - double(floatOfHalf(bits));
    return floatOfHalf(bits + uint(stepOfRounding(bits >= 0x8000u, excess, direction)));
}
//# narrowed
float narrowed(double a, double error, int direction) {
    precise float r = float(a);
    precise double excess = a - double(r) + error;
    return intBitsToFloat(floatBitsToInt(r) + stepOfRounding(floatBitsToInt(r) < 0, excess, direction));
}
//# directedFma
// expf() rounds so. It takes the first way, where c - r is exact and no double is needed.
float directedFma(float a, float b, float c, int direction) {
    precise float r = fused(a, b, c), rest = c - r, excess = fused(a, b, rest);
    if (abs(rest) < 0.5 * abs(c))
        return intBitsToFloat(floatBitsToInt(r) + stepOfRounding(r < 0.0, excess, direction));
    precise double product = double(a) * double(b), sum = product + double(c);
    return narrowed(sum, errorOfSum(product, double(c)), direction);
}
)";

constexpr std::string_view shaderLibrary = R"(
//# fractions
vec4 fractions(vec4 t, float most) {
    return max(vec4(quotient(t.x, most), quotient(t.y, most), quotient(t.z, most), quotient(t.w, most)), -1.0);
}
//# cubePlace
// As in kernels/Cube.h: u, v and the face.
vec3 cubePlace(vec3 d) {
    vec3 m = abs(d);
    vec4 c = m.z >= m.x && m.z >= m.y ? vec4(d.z < 0.0 ? -d.x : d.x, -d.y, m.z, d.z < 0.0 ? 5 : 4)
             : m.y >= m.x ? vec4(d.x, d.y < 0.0 ? -d.z : d.z, m.y, d.y < 0.0 ? 3 : 2)
             : vec4(d.x < 0.0 ? d.z : -d.z, -d.y, m.x, d.x < 0.0 ? 1 : 0);
    return vec3((c.xy / c.z + 1.0) / 2.0, c.w);
}
//# cubeDirection
vec3 cubeDirection(ivec3 p, int side) {
    vec2 c = vec2(2 * p.xy + 1 - side) / float(side);
    float way = (p.z & 1) == 0 ? 1.0 : -1.0;
    return p.z < 2 ? vec3(way, -c.y, -c.x * way) : p.z < 4 ? vec3(c.x, way, c.y * way) : vec3(c.x * way, -c.y, way);
}
//# repeated
ivec2 repeated(ivec2 p, ivec2 size) {
    ivec2 rest = ivec2(uvec2(p ^ p >> 31) % uvec2(size));
    return mix(rest, size - 1 - rest, lessThan(p, ivec2(0)));
}
//# inPixels
vec2 inPixels(vec2 c, vec2 scale) { return clamp(mix(c, vec2(0), isnan(c)) * scale, -1073741824.0, 1073741824.0); }
//# blended
// A weight of zero must keep an infinite neighbour out.
vec4 weighted(uvec4 texel, float weight) { return weight == 0.0 ? vec4(0) : uintBitsToFloat(texel) * weight; }
uvec4 blended(uvec4 a, uvec4 b, uvec4 c, uvec4 d, vec2 w) {
    return floatBitsToUint(weighted(a, (1 - w.x) * (1 - w.y)) + weighted(b, w.x * (1 - w.y)) +
                           weighted(c, (1 - w.x) * w.y) + weighted(d, w.x * w.y));
}
//# sharedLock
shared uint sharedLock;
#define CLEAR_LOCK sharedLock = 0u;
//# tally
// The sum over the threads that name one slot. Three sets of slots take turns, so that one barrier is enough.
shared uint tallies[3][32];
uint tallyTurn = 0u;
#define CLEAR_TALLIES if (THREAD < 32u) { tallies[0][THREAD] = 0u; tallies[1][THREAD] = 0u; }
uint tally(uint slot, uint value) {
    if (value != 0u)
        atomicAdd(tallies[tallyTurn][slot], value);
    barrier();
    uint sum = tallies[tallyTurn][slot];
    if (THREAD < 32u)
        tallies[(tallyTurn + 2u) % 3u][THREAD] = 0u;
    tallyTurn = (tallyTurn + 1u) % 3u;
    return sum;
}
//# anyInBlock
shared uint stamps[2];
uint stamp = 0u;
#define CLEAR_STAMPS stamps[0] = 0u; stamps[1] = 0u;
bool anyInBlock(bool truth) {
    ++stamp;
    if (truth)
        stamps[stamp & 1u] = stamp;
    barrier();
    return stamps[stamp & 1u] == stamp;
}
//# warpBarrier
#if NATIVE_WARPS
void warpBarrier() { subgroupMemoryBarrierShared(); subgroupBarrier(); }
#else
void warpBarrier() { barrier(); }
#endif
//# ballot
#if NATIVE_WARPS
uint ballot(bool truth) { subgroupBarrier(); return subgroupBallot(truth).x; }
#else
uint ballot(bool truth) { return tally(THREAD / 32u, uint(truth) << LANE); }
#endif
//# publish
#if NATIVE_WARPS
uint published;
void publish(uint value) { subgroupBarrier(); published = value; }
uint valueOfLane(uint lane) { return subgroupShuffle(published, lane); }
#else
shared uint published[2][THREADS];
uint side = 0u;
void publish(uint value) { side ^= 1u; published[side][THREAD] = value; barrier(); }
uint valueOfLane(uint lane) { lane += THREAD - LANE; return lane < THREADS ? published[side][lane] : 0u; }
#endif
//# isNamedByAny
bool isNamedByAny(uint mask) {
    publish(mask);
    uint named = 0u;
    for (uint askers = ballot(mask != 0u); askers != 0u; askers &= askers - 1u)
        named |= valueOfLane(uint(findLSB(askers)));
    return (named >> LANE & 1u) != 0u;
}
//# lanesEqualTo
uint lanesEqualTo(uint value) {
    publish(value);
    uint lanes = 0u;
    for (uint lane = 0u; lane < 32u; ++lane)
        lanes |= uint(valueOfLane(lane) == value) << lane;
    return lanes;
}
)";

} // namespace

std::string libraryFor(const std::string& code, bool isShader)
{
    const std::string all = std::string(arithmeticLibrary).append(isShader ? shaderLibrary : "");
    constexpr std::string_view mark = "//# ";
    std::string needed;
    for (std::string_view rest = all; rest.rfind(mark) != std::string_view::npos;) {
        const std::string_view piece = rest.substr(rest.rfind(mark));
        rest.remove_suffix(piece.size());
        const std::string_view name = piece.substr(mark.size(), piece.find('\n') - mark.size());
        if (code.find(name) != std::string::npos || needed.find(name) != std::string::npos)
            needed.insert(0, piece);
    }
    return needed;
}

} // namespace osgCuda::detail::ptx

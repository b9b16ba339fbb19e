#include "ptx/RandomKernel.h"

#include <map>
#include <random>
#include <vector>

namespace {

/// A grammar, in which $ and a letter is a rule and @ a number that is new to each statement. In lower case a rule is
/// a variable. U is unsigned, L unsigned long long, F float, D double, B bool and N a number; S is any statement, J one
/// in a loop, and T one that all threads reach together.
const std::map<char, std::vector<std::string>> grammar{
    {'u', {"u0", "u1", "u2", "u3"}},
    {'l', {"l0", "l1"}},
    {'f', {"f0", "f1"}},
    {'d', {"d0"}},
    {'b', {"(u0 & 1)", "(u1 > u2)", "(f0 < f1)", "(t & 4)"}},
    {'s', {"$u = $U;", "$u += $U;", "$l ^= $L;", "$f = $F;", "$d = $D;"}},
    {'U',
     {"$u",
      "$N",
      "($U + $U)",
      "($U - $N)",
      "($U * $U)",
      "($U ^ $U)",
      "($U & $U)",
      "(~$U | $U)",
      "($U / ($U | 1))",
      "($U % ($N | 1))",
      "unsigned(int($U) / int($U % 1000 + 1))",
      "unsigned(int($U) % -int($U % 99 + 2))",
      "($U << ($U & 31))",
      "($U >> ($U & 31))",
      "unsigned(int($U) >> ($N & 31))",
      "min($U, $U)",
      "unsigned(max(int($U), int($U)))",
      "__umulhi($U, $U)",
      "unsigned(__mulhi($U, $U))",
      "unsigned(__popc($U))",
      "unsigned(__clz($U))",
      "unsigned(__ffs($U))",
      "__brev($U)",
      "__byte_perm($U, $U, $U & 0x7777)",
      "__byte_perm($U, $U, $N & 0x7777)",
      "__funnelshift_l($U, $U, $U)",
      "unsigned(short($U))",
      "unsigned(static_cast<signed char>($U))",
      "unsigned(static_cast<unsigned short>($U * $U))",
      "unsigned($L)",
      "unsigned($L >> 32)",
      "unsigned(__float2int_rn($F))",
      "unsigned(__float2int_rd($F))",
      "__float2uint_rz($F)",
      "unsigned(int($D))",
      "__float_as_uint($F)",
      "unsigned($B)",
      "($B ? $U : $U)",
      "own[$U % 5]",
      "around(in + $U % 99)",
      "unsigned(reinterpret_cast<const unsigned char*>(in)[$U % 256])",
      "unsigned(__half_as_ushort(__float2half($F)))"}},
    {'L',
     {"$l", "Long($U)", "Long(int($U))", "($L + $L)", "($L - $L)", "($L * $L)", "($L ^ $L)", "($L << ($U & 63))",
      "($L >> ($U & 63))", "Long(static_cast<long long>($L) >> ($N & 63))", "($L / ($L | 1))", "($L % ($U | 1))",
      "Long(static_cast<long long>($D))", "Long(__popcll($L) + __clzll($L))", "min($L, $L)", "($B ? $L : $L)"}},
    {'F',
     {"$f", "tame(float($U >> 12))", "tame(__fmul_rn(float(int($U)), 0x1p-20f))", "tame(__fadd_rn($F, $F))",
      "tame(__fmul_rn($F, $F))", "tame(fmaf($F, $F, $F))", "tame($F / $F)", "sqrtf(fabsf($F))", "fminf($F, $F)",
      "fmaxf($F, -$F)", "tame(floorf($F))", "tame(rintf($F))", "tame(float($D))", "tame(__saturatef($F))",
      "($B ? $F : $F)"}},
    {'D',
     {"$d", "double($F)", "tame(double(int($U)))", "tame($D / $D)", "tame(__dadd_rn($D, $D))",
      "tame(__dmul_rn($D, $D))", "sqrt(fabs($D))", "fmax($D, -$D)", "tame(ceil($D))"}},
    {'B',
     {"$b", "($U < $U)", "(int($U) >= int($U))", "($L > $L)", "($F <= $F)", "($D != $D)", "($B && $B)", "($B || !$B)"}},
    {'S',
     {"$s", "$s $s", "own[$U % 5] = $U;", "if ($B) { $S }", "if ($B) { $S } else { $S $s }",
      "for (unsigned i@ = $U % 5; i@ > 0; --i@) { $S $J $u += i@; }",
      "{ int n@ = 0; do { $S $J } while (++n@ < 4 && $B); }",
      "switch ($U % 5) { case 0: $s case 1: { $S } break; case 3: $s break; default: $s }",
      "for (int i@ = 0; i@ < 3; ++i@) for (unsigned j@ = $U % 3; j@ < 3; ++j@) { $s if ($B) goto out@; } $s out@:;",
      "{ int n@ = $U % 3; if ($B) goto inside@; again@: $s inside@: $s if (n@-- > 0) goto again@; }",
      // Without the sum, ptxas 13.0 stores the value of a half for its low byte.
      "reinterpret_cast<unsigned char*>(out + 11)[$U % 4] = $U + t;"}},
    {'J', {"$s", "if ($B) break;", "if ($B) continue;", "if ($B) { $s break; }"}},
    {'T',
     {"$S", "$S", "$S $S", "$S $S", "board[t] = $U; SYNC; $u ^= board[$U % 64]; SYNC;",
      "board[t] = 0; SYNC; atomicAdd(&board[$U % 64], $U); SYNC; $u += board[t]; SYNC;",
      "$u += __shfl_xor_sync(~0u, $U, $N % 32);", "$u ^= __ballot_sync(~0u, $B);", "$u += __syncthreads_count($B);",
      "for (unsigned i@ = 0; i@ < in[blockIdx.x] % 3; ++i@) { $T }"}}};

/// Where C++ leaves the result open, and PTX does not. A word from memory keeps the compiler from folding them.
const std::vector<std::string> edges{
    "($U << ($U + mine[11]) % 40)",
    "($U >> ($U + mine[11]) % 40)",
    "unsigned(int($U) >> ($U + mine[11]) % 40)",
    "unsigned(int(__fmul_rn($F, int(mine[11]))))",
    "unsigned(__fmul_rn($F, int(mine[11])))",
    "unsigned(int(__uint_as_float(($U ^ mine[11]) | 0x7e000000)))",
    "unsigned(static_cast<long long>(__uint_as_float(($U ^ mine[11]) | 0x5e000000)) >> 32)"};

class Generator
{
public:
    Generator(unsigned seed, bool withEdges) : _random(seed), _withEdges(withEdges) {}

    std::string expand(const std::string& pattern, int depth)
    {
        const std::string number = std::to_string(++_expansions);
        std::string text;
        for (std::size_t i = 0; i < pattern.size(); ++i)
            text += pattern[i] == '$'   ? apply(pattern[++i], depth - 1)
                    : pattern[i] == '@' ? number
                                        : pattern.substr(i, 1);
        return text;
    }

private:
    std::string apply(char rule, int depth)
    {
        if (rule == 'N') {
            const auto shift = _random() % 32;
            return std::to_string(_random() >> shift) + "u";
        }
        const std::vector<std::string>& choices = grammar.at(rule);
        // The first choice of each rule leads to an end.
        const bool ends = depth <= 0 && rule >= 'A' && rule <= 'Z';
        if (_withEdges && !ends && rule == 'U' && _random() % 8 == 0)
            return expand(edges[_random() % edges.size()], depth);
        return expand(choices[ends ? 0 : _random() % choices.size()], rule == 's' ? 3 : depth);
    }

    std::mt19937 _random;
    bool _withEdges;
    int _expansions = 0;
};

} // namespace

std::string randomPrelude()
{
    return "#include <cuda_fp16.h>\n#define SYNC __syncthreads()\nusing Long = unsigned long long;\n"
           "__device__ unsigned around(const unsigned* p) { return p[0] + (p[1] ^ p[5]); }\n"
           "template <class T> __device__ T tame(T x) { return fabs(x) > T(0x1p-20) && fabs(x) < T(0x1p24) ? x : "
           "T(1.5); }\n";
}

std::string randomKernel(unsigned seed, bool withEdges)
{
    return "__global__ void k" + std::to_string(seed) +
           Generator(seed, withEdges)
               .expand(R"((const unsigned* in, unsigned* out) {
    __shared__ unsigned board[64];
    const unsigned t = threadIdx.x, first = (blockIdx.x * 64 + t) * 12;
    const unsigned* mine = in + first;
    out += first;
    unsigned u0 = mine[0], u1 = mine[1], u2 = mine[2] >> t % 32, u3 = t, own[5] = {mine[3], 1, 2, 3, mine[4]};
    Long l0 = Long(mine[5]) << 32 | mine[6], l1 = int(mine[7]);
    float f0 = tame(int(mine[8]) * 0x1p-24f), f1 = tame(mine[9] * 0x1p-32f);
    double d0 = tame(int(mine[10]) / 4099.0);
    $T
    $T
    $T
    out[0] = u0;
    if (u1 % 16 == 0) return;
    $S
    out[1] = u0 ^ own[u3 % 5]; out[2] = u1; out[3] = u2; out[4] = u3; out[5] = l0 ^ l0 >> 32; out[6] = l1 ^ l1 >> 32;
    out[7] = __float_as_uint(f0); out[8] = __float_as_uint(f1);
    out[9] = __double_as_longlong(d0); out[10] = __double_as_longlong(d0) >> 32;
}
)",
                       4);
}

#include "NppRoutes.h"

#include "platform/SharedLibrary.h"

#include <npp.h>

namespace {

using osgCuda::detail::SharedLibrary;

/// Loaded at its first use, from the first of NPP's libraries that has it.
template <class Function> Function find(const char* name)
{
    for (const char* part : {"nppif", "nppim", "nppist"}) {
        const std::string file = fmt::format("lib{}.so.{}", part, NPP_VER_MAJOR);
        if (const auto found =
                SharedLibrary({file, NPP_LIBRARIES "/" + file}, "NPP does not load").optionalSymbol<Function>(name))
            return found;
    }
    throw std::runtime_error(fmt::format("NPP lacks {}", name));
}

#define NPP(function)                                                                                                  \
    [] {                                                                                                               \
        static const auto found = find<decltype(&(function))>(#function);                                              \
        return found;                                                                                                  \
    }()

constexpr NppiBorderType replicate = NPP_BORDER_REPLICATE;
constexpr NppiPoint corner{0, 0};

int pitch(const Linear& m)
{
    return m.size.width * m.pixelBytes;
}

Npp8u* inner(const Linear& m, Npp8u* image, int rows = Linear::margin)
{
    return image + static_cast<std::ptrdiff_t>(rows) * pitch(m) +
           static_cast<std::ptrdiff_t>(Linear::margin) * m.pixelBytes;
}

NppiSize innerSize(const Linear& m, int rows = Linear::margin)
{
    return {m.size.width - 2 * Linear::margin, m.size.height - 2 * rows};
}

NppStatus both(NppStatus first, NppStatus second)
{
    return first != NPP_SUCCESS ? first : second;
}

std::vector<Route> rowThenColumn(int side)
{
    const int anchor = side / 2;
    return {{"RowBorder32f, ColumnBorder32f",
             [=](const Linear& m) {
                 const NppStatus rows =
                     NPP(nppiFilterRowBorder32f_8u_C4R_Ctx)(m.in, pitch(m), m.size, corner, m.scratch, pitch(m), m.size,
                                                            m.taps, side, anchor, replicate, m.stream);
                 return both(rows, NPP(nppiFilterColumnBorder32f_8u_C4R_Ctx)(m.scratch, pitch(m), m.size, corner, m.out,
                                                                             pitch(m), m.size, m.taps, side, anchor,
                                                                             replicate, m.stream));
             }},
            {"Row32f, Column32f",
             [=](const Linear& m) {
                 const NppStatus rows =
                     NPP(nppiFilterRow32f_8u_C4R_Ctx)(inner(m, m.in, 0), pitch(m), inner(m, m.scratch, 0), pitch(m),
                                                      innerSize(m, 0), m.taps, side, anchor, m.stream);
                 return both(rows, NPP(nppiFilterColumn32f_8u_C4R_Ctx)(inner(m, m.scratch), pitch(m), inner(m, m.out),
                                                                       pitch(m), innerSize(m), m.taps, side, anchor,
                                                                       m.stream));
             }},
            {"Row, Column", [=](const Linear& m) {
                 const NppStatus rows =
                     NPP(nppiFilterRow_8u_C4R_Ctx)(inner(m, m.in, 0), pitch(m), inner(m, m.scratch, 0), pitch(m),
                                                   innerSize(m, 0), m.wholeTaps, side, anchor, 65536, m.stream);
                 return both(rows, NPP(nppiFilterColumn_8u_C4R_Ctx)(inner(m, m.scratch), pitch(m), inner(m, m.out),
                                                                    pitch(m), innerSize(m), m.wholeTaps, side, anchor,
                                                                    65536, m.stream));
             }}};
}

} // namespace

std::vector<Route> routes::gaussian(int side)
{
    const NppiMaskSize mask = side == 5 ? NPP_MASK_SIZE_5_X_5 : NPP_MASK_SIZE_15_X_15;
    std::vector<Route> all = rowThenColumn(side);
    all.push_back({"GaussAdvancedBorder", [=](const Linear& m) {
                       return NPP(nppiFilterGaussAdvancedBorder_8u_C4R_Ctx)(
                           m.in, pitch(m), m.size, corner, m.out, pitch(m), m.size, side, m.taps, replicate, m.stream);
                   }});
    all.push_back({"GaussBorder", [=](const Linear& m) {
                       return NPP(nppiFilterGaussBorder_8u_C4R_Ctx)(m.in, pitch(m), m.size, corner, m.out, pitch(m),
                                                                    m.size, mask, replicate, m.stream);
                   }});
    all.push_back({"Gauss", [=](const Linear& m) {
                       return NPP(nppiFilterGauss_8u_C4R_Ctx)(inner(m, m.in), pitch(m), inner(m, m.out), pitch(m),
                                                              innerSize(m), mask, m.stream);
                   }});
    return all;
}

std::vector<Route> routes::box(int side)
{
    std::vector<Route> all = rowThenColumn(side);
    all.push_back({"BoxBorder", [=](const Linear& m) {
                       return NPP(nppiFilterBoxBorder_8u_C4R_Ctx)(m.in, pitch(m), m.size, corner, m.out, pitch(m),
                                                                  m.size, {side, side}, {side / 2, side / 2}, replicate,
                                                                  m.stream);
                   }});
    all.push_back({"Box", [=](const Linear& m) {
                       return NPP(nppiFilterBox_8u_C4R_Ctx)(inner(m, m.in), pitch(m), inner(m, m.out), pitch(m),
                                                            innerSize(m), {side, side}, {side / 2, side / 2}, m.stream);
                   }});
#if NPP_VER_MAJOR >= 13
    all.push_back({"BoxBorderAdvanced", [=](const Linear& m) {
                       int bytes = 0;
                       NPP(nppiFilterBoxBorderAdvancedGetDeviceBufferSize)(m.size, 4, &bytes);
                       return static_cast<std::size_t>(bytes) > Linear::scratchBytes
                                  ? NPP_MEMORY_ALLOCATION_ERR
                                  : NPP(nppiFilterBoxBorderAdvanced_8u_C4R_Ctx)(
                                        m.in, pitch(m), m.size, corner, m.out, pitch(m), m.size, {side, side},
                                        {side / 2, side / 2}, replicate, m.scratch, m.stream);
                   }});
#endif
    return all;
}

std::vector<Route> routes::median(int side)
{
    return {{"Median", [=](const Linear& m) {
                 Npp32u bytes = 0;
                 NPP(nppiFilterMedianGetBufferSize_8u_C4R_Ctx)(innerSize(m), {side, side}, &bytes, m.stream);
                 return bytes > Linear::scratchBytes
                            ? NPP_MEMORY_ALLOCATION_ERR
                            : NPP(nppiFilterMedian_8u_C4R_Ctx)(inner(m, m.in), pitch(m), inner(m, m.out), pitch(m),
                                                               innerSize(m), {side, side}, {side / 2, side / 2},
                                                               m.scratch, m.stream);
             }}};
}

std::vector<Route> routes::dilate()
{
    return {{"Dilate3x3Border",
             [](const Linear& m) {
                 return NPP(nppiDilate3x3Border_8u_C4R_Ctx)(m.in, pitch(m), m.size, corner, m.out, pitch(m), m.size,
                                                            replicate, m.stream);
             }},
            {"Dilate3x3", [](const Linear& m) {
                 return NPP(nppiDilate3x3_8u_C4R_Ctx)(inner(m, m.in), pitch(m), inner(m, m.out), pitch(m), innerSize(m),
                                                      m.stream);
             }}};
}

std::vector<Route> routes::bilateral(int radius, float sigma, float rangeSigma)
{
    return {{"BilateralGaussBorder, RGB8", [=](const Linear& m) {
                 return NPP(nppiFilterBilateralGaussBorder_8u_C3R_Ctx)(m.in, pitch(m), m.size, corner, m.out, pitch(m),
                                                                       m.size, radius, 1, rangeSigma * rangeSigma,
                                                                       sigma * sigma, replicate, m.stream);
             }}};
}

std::vector<Route> routes::sobel()
{
    return {{"GradientVectorSobelBorder", [](const Linear& m) {
                 return NPP(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx)(
                     m.in, pitch(m), m.size, corner, nullptr, 0, nullptr, 0, reinterpret_cast<Npp16s*>(m.out),
                     2 * pitch(m), nullptr, 0, m.size, NPP_MASK_SIZE_3_X_3, nppiNormL2, replicate, m.stream);
             }}};
}

std::vector<Route> routes::histogram()
{
    return {{"HistogramEven", [](const Linear& m) {
                 return NPP(nppiHistogramEven_8u_C1R_Ctx)(m.in, pitch(m), m.size, reinterpret_cast<Npp32s*>(m.out), 257,
                                                          0, 256, m.scratch, m.stream);
             }}};
}

std::vector<Route> routes::statistics()
{
    return {{"Mean_StdDev, without the extremes", [](const Linear& m) {
                 auto* figures = reinterpret_cast<Npp64f*>(m.out);
                 return NPP(nppiMean_StdDev_8u_C1R_Ctx)(m.in, pitch(m), m.size, m.scratch, figures, figures + 1,
                                                        m.stream);
             }}};
}

#include "Report.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace {

toml::array& works()
{
    static toml::array all;
    return all;
}

void add(const char* list, toml::table item)
{
    (*works().back().as_table())[list].as_array()->push_back(std::move(item));
    std::fflush(stdout);
}

} // namespace

Timing summarize(std::vector<double> samples)
{
    std::sort(samples.begin(), samples.end());
    return {samples.at(samples.size() / 2), samples.front(), samples.back()};
}

void heading(const std::string& work)
{
    std::printf("%s\n", work.c_str());
    works().push_back(toml::table{{"work", work}, {"rows", toml::array()}, {"targets", toml::array()}});
}

void report(const std::string& rival, const Timing& timing, const Timing& baseline, const char* unit)
{
    std::printf("  %-56s %9.1f %s  (%.1f to %.1f)  %6.3f x\n", rival.c_str(), timing.median, unit, timing.low,
                timing.high, timing.median / baseline.median);
    add("rows",
        toml::table{
            {"rival", rival}, {"unit", unit}, {"median", timing.median}, {"low", timing.low}, {"high", timing.high}});
}

void target(const std::string& what, double ratio, Bound bound, double limit)
{
    const bool met = bound == Bound::AtMost ? ratio <= limit : ratio >= limit;
    std::printf("  %s: %s is %.3f, and should be at %s %g\n", met ? "Met" : "MISSED", what.c_str(), ratio,
                bound == Bound::AtMost ? "most" : "least", limit);
    add("targets",
        toml::table{
            {"what", what}, {"ratio", ratio}, {bound == Bound::AtMost ? "at_most" : "at_least", limit}, {"met", met}});
}

void writeJson(const std::string& file, const std::string& machine)
{
    std::ofstream stream(file);
    stream << toml::json_formatter(toml::table{{"machine", machine}, {"works", works()}}) << '\n';
    stream.close();
    if (!stream)
        throw std::runtime_error("cannot write " + file);
}

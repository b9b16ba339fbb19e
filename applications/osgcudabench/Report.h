// What the benchmark has found: printed as it goes, and kept for --json.
#pragma once

#include <string>
#include <vector>

/// Of several batches or frames, in microseconds unless a row names another unit.
struct Timing
{
    double median = 0;
    double low = 0;
    double high = 0;
};

Timing summarize(std::vector<double> samples);

/// Starts the table of one piece of work.
void heading(const std::string& work);
/// A row of that table, with its ratio to `baseline`.
void report(const std::string& rival, const Timing& timing, const Timing& baseline, const char* unit = "us");

enum class Bound { AtMost, AtLeast };
/// A ratio that the project aims at, for the current piece of work.
void target(const std::string& what, double ratio, Bound bound, double limit);

/// Throws if it cannot.
void writeJson(const std::string& file, const std::string& machine);

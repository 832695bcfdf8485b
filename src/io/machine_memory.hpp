#pragma once

#include <string>

// This process's memory, in bytes, as Linux reports it.
namespace hopfit {

double memory_in_use();
double peak_memory();
/// How much more it may take: the least that the machine, its control group and `ulimit -v` leave.
double memory_available();

/// Such as "1.5 GB".
std::string format_bytes(double bytes);

}  // namespace hopfit

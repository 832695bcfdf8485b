#pragma once

#include <string>

// This process's memory, in bytes, as Linux reports it.
namespace hopfit {

double memory_in_use();
double peak_memory();
/// How much more it may take: the least that the machine, its control group and `ulimit -v` leave.
double memory_available();

/// Asks the allocator to keep large freed blocks.
/// Each batch of long columns would otherwise fault in new pages.
void keep_freed_memory();

/// Such as "1.5 GB".
std::string format_bytes(double bytes);

}  // namespace hopfit

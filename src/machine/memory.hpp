#pragma once

#include <cstddef>
#include <string>

// This process's memory, in bytes, as far as the system tells: otherwise none is in use, and any is
// available.
namespace hopfit {

double memory_in_use();
double peak_memory();
/// How much more it may take: the least that the machine, its control group and `ulimit -v` leave.
double memory_available();

/// For a large block that is about to be filled. With small pages, faulting it in can take longer than the
/// arithmetic.
void ask_for_huge_pages(void* start, std::size_t bytes);
/// Asks the allocator to keep large freed blocks.
/// Each batch of long columns would otherwise fault in new pages.
void keep_freed_memory();

/// Such as "1.5 GB".
std::string format_bytes(double bytes);

}  // namespace hopfit

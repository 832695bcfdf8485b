#pragma once

#include <filesystem>

// The limits that a container or a batch system sets through Linux's control groups, of version 1 or 2. Each
// is infinite where there is none, as on other systems. The tests give a `root` of their own.
namespace hopfit {

/// In bytes.
double memory_limit(const std::filesystem::path& root = "/");
/// How many cores' worth of time the process may use.
double cpu_quota(const std::filesystem::path& root = "/");

}  // namespace hopfit

#pragma once

#include <filesystem>

#include "family/family.hpp"

// The two files that plmc writes and EVcouplings reads. These throw RunError.
namespace hopfit {

/// The settings, weights, frequencies and parameters, in single precision and this machine's byte order.
void write_plmc_parameters(const Family& family, const std::filesystem::path& path);
/// Lines of `i a_i j a_j 0 score`.
void write_plmc_couplings(const Family& family, const std::filesystem::path& path);

}  // namespace hopfit

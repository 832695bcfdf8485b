#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hopfit/options.hpp"

namespace hopfit {

struct PackOptions {
  DataOptions data;
  std::string out;
  bool force = false;
};

struct PackSummary {
  std::size_t rows = 0;
  std::size_t variables = 0;
  std::uintmax_t bytes = 0;
  std::vector<std::string> notes;
};

/// Writes a CSV file's data as a packed file, in bounded memory.
PackSummary pack(const PackOptions& options);

}  // namespace hopfit

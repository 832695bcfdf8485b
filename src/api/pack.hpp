#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "hopfit/options.hpp"

namespace hopfit {

struct PackOptions {
  DataOptions data;
  std::string out;
  bool force = false;                              ///< replace a file that is not a packed file
  std::size_t block_cells = std::size_t{1} << 26;  ///< values held at once, if 512 rows are no more than that
};

struct PackSummary {
  std::size_t rows = 0;
  std::size_t variables = 0;
  std::uintmax_t bytes = 0;
  std::vector<std::string> notes;
};

/// Reads CSV twice, once for its levels and once for its values, a block of rows at a time.
PackSummary pack(const PackOptions& options);

}  // namespace hopfit

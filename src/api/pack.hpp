#pragma once

#include "hopfit/pack.hpp"

namespace hopfit {

/// Reads CSV twice, once for its levels and once for its values. It holds `block_cells` values at once, or
/// 512 rows if those are more.
PackSummary pack(const PackOptions& options, std::size_t block_cells);

}  // namespace hopfit

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "data/dataset.hpp"

// Whether neighbouring rows depend on each other.
//
// Rows are cut into windows of 16 to 64, and wherever a sort key changes. Within each, neighbours are
// compared with what a shuffle of that window would give. A sorted file passes, since its windows are in
// random order, and a series does not. A series with a longer memory shows as windows that differ, though
// rows far apart are unalike. Only a few hundred variables are looked at, in the first few thousand rows.
namespace hopfit {

struct RowDependence {
  RowOrder order = RowOrder::kIndependent;
  double correlation = 0;  ///< between neighbouring rows: Cohen's kappa, over the variables
  /// The windows differ from each other, but no key says why.
  bool drifts = false;
  std::optional<std::size_t> other_key{};  ///< the column that is no variable, on which the file is sorted
};

/// `others` gives that many rows of the file's other columns. It is called only for a file that looks serial.
RowDependence measure_dependence(const Dataset& data, const std::function<Columns(std::size_t)>& others);

/// Blocks of consecutive rows, several times as long as the series' memory where the rows allow.
struct SerialBlocks {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 0;
  std::size_t memory = 0;  ///< rows this far apart are nearly uncorrelated
};
SerialBlocks serial_blocks(const Dataset& data);

}  // namespace hopfit

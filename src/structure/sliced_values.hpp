#pragma once

#include <span>
#include <vector>

#include "data/aligned.hpp"
#include "data/bit_kernels.hpp"

namespace hopfit {

/// Planes that share no row, named by a key for each row: 0 for none, and then 1, 2, ... Their sums take one
/// pass over the rows, which is quicker than a pass for each plane once there are many.
struct KeyedPlanes {
  std::vector<std::uint16_t> keys;
  std::size_t first = 0, count = 0;  ///< among all planes

  KeyedPlanes() = default;
  KeyedPlanes(Planes planes, std::size_t first_plane, std::size_t words);
};

/// One number a row, rounded to a few bits and stored as bit planes, so that a sum over any set of rows is a
/// handful of population counts. Rounding is at random but repeatable, and without bias; zero stays zero.
class SlicedValues {
 public:
  /// `values` is padded like a plane. The rounding step is at most `step`, as far as 16 bits allow.
  void assign(std::span<const float> values, double step);
  /// Keeps the values as they are, for those of very different sizes. Sums then take some ten times as long.
  void assign_exactly(std::vector<double> values) { exact_ = std::move(values); }
  /// Copies `other`, with zero outside `rows`.
  void assign(const SlicedValues& other, const Word* rows);

  /// Writes the sum over each plane's rows.
  void sum(Planes planes, double* sums) const;
  /// The same sums, over the given rows alone.
  void sum(const KeyedPlanes& planes, std::span<const std::uint32_t> rows, double* sums) const;
  /// The same sums of several rounded values, into their places in `stride` sums for each.
  static void sum(std::span<const SlicedValues> values, std::span<const KeyedPlanes> keyed, double* sums,
                  std::size_t stride);

 private:
  void reserve(std::size_t slices, std::size_t words);

  Aligned<Word> bits_;                 // two's complement, lowest bit first
  std::vector<std::int16_t> rounded_;  // by row, unless it is a copy
  std::size_t slices_ = 0, words_ = 0;
  double step_ = 0;
  std::vector<double> exact_;  // if not empty, in place of the bits
};

}  // namespace hopfit

#pragma once

#include <cstdint>
#include <vector>

#include "structure/search_data.hpp"

// How many terms would reach some evidence by chance alone.
namespace hopfit {

/// The larger of two counts: the nominal one, m exp(-evidence) among m tests, and one measured on noise.
class FalseTerms {
 public:
  explicit FalseTerms(double tests) : tests_(tests) {}

  /// Fits an exponential tail to the evidence of the terms that the search found in some `copies` of noise.
  /// A few copies then tell of chances far smaller than one in their number. It keeps none below `least`.
  void measure(std::vector<double> evidence, std::size_t copies, double least);

  /// The number expected with at least this evidence.
  double count(double evidence) const;
  /// The inverse.
  double evidence(double count) const;

 private:
  double tests_;
  double tail_count_ = 0, tail_start_ = 0, tail_scale_ = 1;
};

/// Makes independent columns with the frequencies and the number of observations of some data, whatever the
/// order of its rows.
class NoiseColumns {
 public:
  NoiseColumns(const Columns& columns, const Weighting& weighting);

  /// How many copies are worth searching: none unless rows are few or levels rare, so that chi-square tails
  /// are in doubt.
  std::size_t copies() const { return copies_; }
  Columns copy(std::uint64_t number) const;

 private:
  std::size_t rows_ = 0, copies_ = 0;
  std::vector<std::uint32_t> levels_;
  Ragged<double> shares_;  // by variable and level; the rest is missing
};

}  // namespace hopfit

#pragma once

#include <string_view>

#include "dense/rank_share.hpp"

namespace hopfit {

/// The master's handle on the parameters and rows that all ranks hold.
template <class Real>
class ShardedPairs {
 public:
  /// For run_together().
  static constexpr std::string_view kKind =
      sizeof(Real) == sizeof(float) ? "pairs in float" : "pairs in double";

  /// Hands out the rows. Keeps references.
  ShardedPairs(const PairwiseProblem& problem, const DenseTiling& tiling, Peers& peers);

  void start();
  StepSums step(const StepOrder& order);
  /// Gives `sink` the tables, and returns the fields. Nothing may follow.
  Ragged<double> finish(const TableSink<Real>& sink);

  std::size_t state_bytes() const;
  // Instead of start(), and between steps.
  void transfer(ByteReader& reader);
  void transfer(ByteWriter& writer);

 private:
  std::size_t bytes_on(std::size_t rank) const;
  void take_tables(const TilePair& pair, std::span<const Real> tables, const TableSink<Real>& sink,
                   Ragged<double>& fields, Ragged<double>& shifts) const;

  const PairwiseDesign& design_;
  const DenseTiling& tiling_;
  Peers& peers_;
  const Division division_;
  RankShare<Real> own_;
};

}  // namespace hopfit

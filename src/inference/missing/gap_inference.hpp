#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/exact_inference.hpp"

namespace hopfit {

/// Exact answers about one gap after another: from a table of all its states where that is quicker than
/// planning a junction tree. Reuses its memory.
class GapInference {
 public:
  /// Takes GapWalker::given(), which must outlive the answers. False if it needs over `max_cells`.
  bool solve(const Factors& given, double max_cells);
  /// After the same factors have got new values.
  void solve_again();

  /// The members below need solve() to have succeeded, and all but this one need some state to be possible.
  double log_z() const;
  /// These states last until the next is asked for.
  std::span<const Level> most_probable();
  std::span<const Level> most_probable_levels();
  std::span<const Level> draw(std::uint64_t seed);
  double log_probability(std::span<const Level> state) const;

  bool is_tabulated() const { return !tree_; }
  /// The mean of a product with one factor for each variable, given end to end. Unless the gap is tabulated,
  /// all but one of them must be 1 throughout.
  double mean_product(const double* factors);

 private:
  const Frequencies& marginals_in_tree();
  void tabulate();
  void add_to_table(std::size_t factor);
  std::span<const Level> state_at(std::size_t cell);

  const Factors* given_ = nullptr;
  std::optional<ExactInference> tree_;
  std::optional<Frequencies> marginals_;
  std::vector<double> table_;         // the states' weights, first variable fastest, none above 1
  std::vector<std::size_t> strides_;  // in that table, and then its size
  double log_scale_ = 0, total_ = 0;
  std::vector<double> work_;
  std::vector<Level> state_;
};

}  // namespace hopfit

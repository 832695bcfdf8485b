#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/weighting.hpp"
#include "estimate/cholesky.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// Data in groups, and a model's terms.
struct GroupedRows {
  const TermSet& terms;
  const Columns& columns;
  const Column& groups;
  const Weighting& weighting;
};

/// The multinomial regression of one variable on the rest of its terms. Each group has its own intercept.
/// Each interaction has a common effect, and each later group's difference from it, which is zero until
/// freed. It uses the rows that have the variable, its neighbours and a group.
class NodeRegression {
 public:
  /// A ridge that only keeps the estimates finite.
  static constexpr double kRidge = 0.02;

  /// One interaction's differences: `size` parameters from `first` on.
  struct Block {
    TermId term;
    std::size_t first, size;
  };

  NodeRegression(const GroupedRows& data, VariableId v);

  std::span<const Block> blocks() const { return blocks_; }
  void set_free(const Block& block, bool frees);
  bool is_free(std::size_t parameter) const { return is_free_[parameter / outcomes_] != 0; }
  /// Maximises over the free parameters, from where they stand.
  void fit();

  /// A parameter is a feature's effect on one non-baseline level; that level changes fastest.
  std::span<const double> parameters() const { return parameters_; }
  std::size_t outcomes() const { return outcomes_; }
  /// The positions in the data of the rows that it uses.
  std::span<const std::size_t> rows() const { return rows_; }
  /// The features that are 1 in its i-th row, ascending.
  std::span<const std::uint32_t> features(std::size_t i) const { return features_[i]; }
  /// That row's indicators less their probabilities, at the last fit. Returns its Pearson chi-square.
  double residuals(std::size_t i, std::span<double> out) const;
  /// The whole matrix at the last fit, with the ridge on the free parameters.
  void information(PaddedMatrix& matrix) const;

 private:
  void list_features(const GroupedRows& data, VariableId v);
  double predict();
  void add_information(bool free_only, PaddedMatrix& upper) const;
  std::vector<double> newton_step() const;

  std::size_t outcomes_;
  std::vector<Block> blocks_;
  std::vector<std::size_t> rows_;
  std::vector<Level> responses_;
  std::vector<double> weights_;
  Ragged<std::uint32_t> features_;
  std::vector<char> is_free_;  // by feature
  std::vector<double> parameters_;
  std::vector<double> probabilities_;  // by row, and then by level from the baseline on
};

}  // namespace hopfit

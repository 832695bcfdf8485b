#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/cholesky.hpp"
#include "groups/grouped_rows.hpp"

namespace hopfit {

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
    double unit = 1;  ///< turns a linear one into the coefficient of the scores as they were given
  };
  /// A covariate's effects on `size` consecutive statistics of the variable. Those are its non-baseline
  /// levels' indicators, and then its scores.
  struct Feature {
    std::size_t first_parameter, first_statistic, size;
  };
  struct Entry {
    std::uint32_t feature;
    double value;
  };

  NodeRegression(const GroupedRows& data, VariableId v);
  /// How many parameters it would have for each group.
  static std::size_t size_of(const TermSet& terms, std::span<const GroupScores> scores, VariableId v);

  std::span<const Block> blocks() const { return blocks_; }
  void set_free(const Block& block, bool frees);
  bool is_free(std::size_t parameter) const { return is_free_[parameter] != 0; }
  /// Maximises over the free parameters, from where they stand.
  void fit();

  std::span<const double> parameters() const { return parameters_; }
  std::span<const Feature> features() const { return features_; }
  std::size_t statistics() const { return outcomes_ + own_scores_.size(); }
  /// The positions in the data of the rows that it uses.
  std::span<const std::size_t> rows() const { return rows_; }
  /// The features that are not 0 in its i-th row, ascending.
  std::span<const Entry> entries(std::size_t i) const { return entries_[i]; }
  /// That row's statistics less their means, at the last fit. Returns its Pearson chi-square.
  double residuals(std::size_t i, std::span<double> out) const;
  /// The whole matrix at the last fit, with the ridge on the free parameters.
  void information(PaddedMatrix& matrix) const;

 private:
  void add_features(std::span<const Feature> shapes, std::size_t copies, bool is_free);
  void list_entries(const GroupedRows& data, VariableId v);
  void add_entries(const GroupedRows& data, VariableId v, std::span<const Level> levels, Level group);
  void find_covariance(std::size_t i, std::span<double> matrix) const;
  double predict();
  void add_information(bool free_only, PaddedMatrix& upper) const;
  std::vector<double> newton_step() const;

  std::size_t outcomes_;
  std::vector<Block> blocks_;
  std::vector<std::size_t> rows_;
  std::vector<Level> responses_;
  std::vector<double> weights_;
  std::vector<std::span<const double>> own_scores_;
  std::vector<Feature> features_;
  std::vector<std::size_t> term_features_;  // where each block's term has its first, and then their count
  Ragged<Entry> entries_;
  std::vector<char> is_free_;  // by parameter
  std::vector<double> parameters_;
  std::vector<double> probabilities_;  // by row, and then by level from the baseline on
};

}  // namespace hopfit

#pragma once

#include <span>
#include <vector>

#include "estimate/whole/piece_likelihood.hpp"
#include "estimate/whole/term_table.hpp"

namespace hopfit {

/// What each cluster adds to some estimates, to first order. An exact fit is a sum of pieces less their
/// separators, and so is this.
class ClusterInfluence {
 public:
  ClusterInfluence() = default;
  ClusterInfluence(std::size_t clusters, std::size_t parameters)
      : sums_(clusters * parameters), from_priors_(parameters) {}

  /// Of a piece: the inverse information times each cluster's score. `fitted` are the features' expected
  /// counts and then the total. If the likelihood `sums_gaps` out, a score is expected given what was seen.
  ClusterInfluence(const PieceProblem& problem, bool sums_gaps, std::span<const double> fitted,
                   GaussianPrior& prior, Solution& solution);

  bool empty() const { return sums_.empty(); }
  /// Adds a piece's, whose parameters are at these places.
  void add(const ClusterInfluence& piece, std::span<const std::size_t> places);
  /// Adds `sign` times that of a saturated model of these columns. `fitted` is its table, with no empty cell.
  void add_saturated(const TermTable& table, std::span<const Column> columns, const Weighting& weighting,
                     std::span<const double> fitted, double sign);

  /// Call it once.
  std::vector<double> variances(const ClusterDesign& design);

  template <class Archive>
  void transfer(Archive& archive) {
    archive(sums_, from_priors_);
  }

 private:
  std::size_t width() const { return from_priors_.size(); }
  std::span<double> of(std::size_t cluster) { return std::span(sums_).subspan(cluster * width(), width()); }
  void count_features(const PieceProblem& problem, std::span<const double> fitted);
  void expect_gaps(const PieceProblem& problem, std::span<const double> parameters);

  std::vector<double> sums_;         // by cluster, and then by parameter
  std::vector<double> from_priors_;  // the variance that no row accounts for
};

/// Clusters times parameters.
inline constexpr std::size_t kMostInfluences = 10'000'000;

/// Whether an exact fit's sandwich takes the regions' pass over the rows, which needs each component whole
/// and cannot sum missing values out. Otherwise it holds a ClusterInfluence.
bool takes_pass_over_rows(const Weighting& weighting, std::size_t parameters);

}  // namespace hopfit

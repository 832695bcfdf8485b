#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "estimate/objective.hpp"
#include "scores/contrasts.hpp"

namespace hopfit {

/// The log-likelihood of one variable given the others, straight from the rows' scores. Its coefficients are
/// the variable's main effect, and then one for each feature. It is quickest if the features that share the
/// variable's own contrast stand together.
class VertexLikelihood final : public Objective {
 public:
  /// What a row counts for if it lacks one of the features' other variables.
  enum class Gaps : std::uint8_t { kDropRow, kTakeMean };
  static constexpr std::size_t kBlock = 256;  ///< rows

  /// Keeps a reference to the rows, and to the features' contrasts.
  VertexLikelihood(const UnpackedRows& rows, VariableId vertex, std::vector<Feature> features, Gaps gaps);

  void measure(Point& point, PaddedMatrix* information) override;
  void precondition(std::span<double> vector, GaussianPrior* prior) override;
  double information_cost() const override;

  std::size_t size() const { return mains_ + features_.size(); }
  /// The weight of the rows that count, at each level.
  const std::vector<double>& level_counts() const { return counts_; }
  double total() const { return total_; }
  bool uses(std::size_t row) const { return is_used_[row]; }

  /// Each row's gradient, for a weight of one. It is zero for a row that does not count.
  Eigen::MatrixXd row_scores(std::span<const double> x, std::size_t first, std::size_t count) const;
  /// For each row, its weight times the level's indicator less its probability. A column a level.
  Eigen::MatrixXd residuals(std::span<const double> x, std::size_t first, std::size_t count) const;
  /// Each row's log-likelihood, or zero if it does not count.
  std::vector<double> row_values(std::span<const double> x) const;

 private:
  /// Features that share the vertex's contrast.
  struct Run {
    Eigen::Index first, count;
  };
  struct Block {
    Eigen::MatrixXd covariates;     // rows by features
    Eigen::MatrixXd probabilities;  // rows by levels
    Eigen::MatrixXd surprises;      // the levels' indicators less those
    Eigen::VectorXd weights;
    double value = 0, magnitude = 0;
  };

  void fill_covariates(std::size_t first, std::size_t count, Block& block) const;
  void evaluate_block(std::span<const double> x, std::size_t first, std::size_t count, Block& block) const;
  Eigen::VectorXd times_contrast(const Eigen::MatrixXd& by_level, Eigen::Index run) const;
  void add_information(const Block& block, Eigen::MatrixXd& sum) const;

  const UnpackedRows& rows_;
  VariableId vertex_;
  Eigen::Index mains_;
  std::vector<Feature> features_;  // without the vertex's contrast
  std::vector<Run> runs_;
  Eigen::MatrixXd own_;  // levels by runs
  std::vector<bool> is_used_;
  std::vector<double> weights_;  // zero in the other rows
  std::vector<double> counts_;
  double total_ = 0;
};

/// The positions of the features in the order that is quickest for this vertex.
std::vector<std::size_t> quickest_order(std::span<const Feature> features, VariableId vertex);

}  // namespace hopfit

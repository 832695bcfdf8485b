#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "estimate/solve.hpp"
#include "scores/basis.hpp"

// solve(), for objectives in a basis's coefficients.
namespace hopfit {

/// One parameter to a term, for the code that wants a TermSet and needs no more of it.
TermSet separate_terms(std::size_t count);

/// The prior on some of a basis's coefficients. An interaction's is that of a pair of binary variables, on
/// the scale of its standardised feature. The main effects' is faint, unless --main-ridge sets it.
class CoefficientPrior {
 public:
  CoefficientPrior(const ScoreBasis& basis, std::span<const std::size_t> coefficients,
                   const EstimatorOptions& options);
  CoefficientPrior(const CoefficientPrior&) = delete;
  CoefficientPrior& operator=(const CoefficientPrior&) = delete;

  const TermSet terms;
  GaussianPrior prior;  ///< on the coefficients over their units
  /// A covariate's main effect offsets the slopes times its level's distance, so its unit grows with that.
  std::vector<double> units;

 private:
  Frequencies uniform_;
};

/// A level that no row has would leave no maximum, and so put the edges under the prior. It gets this much
/// of an observation instead, from the other levels.
inline constexpr double kUnseenCount = 1e-3;

/// Where a climb starts, and what its unseen levels need.
struct MainEffects {
  explicit MainEffects(std::size_t coefficients)
      : start(coefficients), lent(coefficients), is_unseen(coefficients) {}
  /// Of a variable whose main effect starts at coefficient `first`, with these counts of its levels.
  void add(std::size_t first, std::span<const double> counts);

  std::vector<double> start, lent;
  std::vector<bool> is_unseen;
};

struct CoefficientFit {
  std::vector<double> values;
  std::vector<Status> statuses;
  Eigen::MatrixXd inverse_information;  ///< penalised if the prior was used; empty unless it converged
  Eigen::VectorXd prior_curvature;      ///< its diagonal; zero if it was not used
  PriorUse prior = PriorUse::kNone;
  int steps = 0;
  bool has_maximum = false;      ///< but for the unseen levels
  std::vector<double> supremum;  ///< if it was wanted and reached
};

struct CoefficientPolicy {
  const EstimatorOptions& options;
  bool is_thin = false, wants_supremum = false;
  double total = 0;  ///< the weight of the rows
};

CoefficientFit solve_coefficients(Objective& objective, const MainEffects& mains, CoefficientPrior& prior,
                                  const CoefficientPolicy& policy);

/// Copies the upper triangle.
void copy_upper(const Eigen::MatrixXd& from, PaddedMatrix& to);

}  // namespace hopfit

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/cholesky.hpp"
#include "model/coding.hpp"

namespace hopfit {

/// A Gaussian prior that no relabelling of levels changes. Its penalty is the sum over terms D of
/// L_D / 2 times the sum of squares of every cell of D's sum-to-zero table.
class GaussianPrior {
 public:
  /// L_D is `ridge` if that is positive. Otherwise it is 1/2 for a main effect, and for an interaction a
  /// quarter of the least degree among its variables, but at least 1/2. Terms before `first_term` are free.
  /// A positive `main_ridge` overrides all that for the main effects.
  /// Keeps references to `terms` and `uniform`, which is uniform_frequencies(terms).
  void assign(const TermSet& terms, const Frequencies& uniform, TermId first_term, double ridge,
              std::span<const std::uint32_t> degrees, double main_ridge = 0);

  double strength(TermId term) const { return strengths_[term]; }
  /// Replaces parameters by the penalty's gradient there, and returns the penalty.
  double apply(std::span<double> parameters);
  /// The inverse of that map from parameters to gradient. No term may be free.
  void solve(std::span<double> gradient) const;
  /// Adds the penalty's second derivatives in the last `matrix.size()` parameters to its upper triangle.
  void add_curvature(PaddedMatrix& matrix);

 private:
  struct Share {
    std::size_t parameter, centred;  ///< the second is counted within its term
    double size;
  };

  void weigh_term(TermId term, std::span<double> block) const;
  void list_shares(TermId term);
  const TermSet* terms_ = nullptr;
  const Frequencies* uniform_ = nullptr;
  std::vector<double> strengths_, work_;
  std::vector<Share> shares_;
};

}  // namespace hopfit

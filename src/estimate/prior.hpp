#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/cholesky.hpp"
#include "model/coding.hpp"

namespace hopfit {

/// Where a fit of the full likelihood uses the default prior, if there is no ridge.
enum class WeakPrior : std::uint8_t {
  kWhereUndetermined,  ///< on the parameters that the data do not determine; the others get their limits
  kIfNoMaximum,        ///< on every term of an iterated piece that has no maximum
  kAlways,             ///< on every term of an iterated piece; the statuses are still the plain likelihood's
};

/// The default L_D of a term whose variables have at least this many neighbours; 0 for a main effect.
double default_strength(std::size_t degree);

/// A prior that no relabelling of levels changes. With q_D = L_D times the sum of squares of every cell of
/// term D's sum-to-zero table, a ridge's penalty is the sum of q_D / 2. The default prior has heavy tails:
/// a term with d parameters gives 8 d log(1 + q_D / (16 d)). About any point that lies under a
/// Gaussian penalty which touches it there, whose L_D is weighted by 1 / (1 + q_D / (16 d)).
class GaussianPrior {
 public:
  /// L_D is `ridge` if that is positive. Otherwise it is 1/2 for a main effect, and for an interaction a
  /// quarter of the least degree among its variables, but at least 1/2. Terms before `first_term` are free.
  /// A positive `main_ridge` overrides all that for the main effects.
  /// Keeps references to `terms` and `uniform`, which is uniform_frequencies(terms).
  void assign(const TermSet& terms, const Frequencies& uniform, TermId first_term, double ridge,
              std::span<const std::uint32_t> degrees, double main_ridge = 0);

  bool has_heavy_tails() const { return has_heavy_tails_; }
  /// Gives up the heavy tails, so that apply() is linear.
  void make_gaussian() { has_heavy_tails_ = false; }

  /// Leaves a term free.
  void release(TermId term) { strengths_[term] = 0; }

  void set_strength(TermId term, double strength) { strengths_[term] = strength; }
  double strength(TermId term) const { return strengths_[term]; }
  /// Replaces parameters by the penalty's gradient there, and returns the penalty. Sets the weights.
  double apply(std::span<double> parameters);
  /// The inverse of that map from parameters to gradient. The prior must be Gaussian, and no term free.
  void solve(std::span<double> gradient) const;

  // The curvature P is that of the Gaussian penalty at the last point applied, so it is never negative.

  /// A term's L_D, times its weight.
  double curvature(TermId term) const { return strengths_[term] * weights_[term]; }
  /// Adds P, in the last `matrix.size()` parameters, to its upper triangle.
  void add_curvature(PaddedMatrix& matrix);
  /// Returns x' P x, and overwrites x.
  double curvature_along(std::span<double> x) { return multiply(x, false); }

 private:
  struct Share {
    std::size_t parameter, centred;  ///< the second is counted within its term
    double size;
  };

  void weigh_term(TermId term, std::span<double> block) const;
  double multiply(std::span<double> x, bool reweighs);
  void list_shares(TermId term);
  const TermSet* terms_ = nullptr;
  const Frequencies* uniform_ = nullptr;
  bool has_heavy_tails_ = false;
  std::vector<double> strengths_, weights_, work_, centred_;
  std::vector<Share> shares_;
};

}  // namespace hopfit

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <optional>
#include "estimate/existence.hpp"
#include "estimate/maximise.hpp"
#include "model/distribution.hpp"

// Finds a likelihood's maximum, or decides that there is none and uses the prior. Every estimator that climbs
// a likelihood does so here.
namespace hopfit {

struct Climb {
  bool converged = false;
  bool was_stopped = false;  ///< by a limit that its StopRule set
  int steps = 0;
};

/// Real curvature is at least this many times that of rounding.
inline constexpr double kClearOfRounding = 1000;

/// Wraps a log-likelihood with what solve() must know of its data.
class Likelihood : public Wrapper {
 public:
  using Wrapper::Wrapper;
  enum class View : std::uint8_t {
    kPlain,
    kFace,     ///< the empty cells of the margins may be ruled out, which leaves the supremum as it is
    kSupport,  ///< likewise, and each row may count once, which leaves what is determined as it is
  };

  virtual const TermSet& terms() const = 0;
  /// The weight of the rows.
  virtual double total() const = 0;
  virtual bool counts_rows_once() const { return false; }
  /// Marks what rests on an empty cell of a margin, and returns whether there is one. Called first.
  virtual bool mark_empty_margins(std::vector<bool>& undetermined) = 0;
  /// Called before every climb.
  virtual void choose(View /*view*/) {}
  /// Makes a first guess, and evaluates it by `climbed`, which wraps this with `prior`, if that is not null.
  /// Returns whether the preconditioner is known to be poor.
  virtual bool start(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser, Point& point) = 0;
  /// Instead of start() and the Maximiser, for one without an information matrix that has a solver of its
  /// own.
  virtual std::optional<Climb> climb_alone(const GaussianPrior* /*prior*/, const StopRule& /*stop*/,
                                           std::vector<double>& /*parameters*/) {
    return {};
  }
};

/// What is known of the likelihood's maximum.
enum class Verdict : std::uint8_t { kFinite, kBoundary, kNotExamined };

/// Why the prior was used.
enum class PriorUse : std::uint8_t {
  kNone,
  kThin,
  kPrecaution,  ///< a finite maximum is in doubt, but not disproved
  kBoundary,
  kRidge
};

inline PriorUse imposed_prior(double ridge, bool is_thin) {
  return ridge > 0 ? PriorUse::kRidge : is_thin ? PriorUse::kThin : PriorUse::kNone;
}

struct SolvePolicy {
  GaussianPrior& prior;
  PriorUse imposed = PriorUse::kNone;  ///< a reason to use it whatever the verdict
  /// If not, nothing is examined once the prior is sure to be used, and the rest of the parameters are `ok`.
  bool wants_statuses = true;
  /// Whether it is affordable to seek what else is undetermined when a margin is empty.
  bool examines_in_full = true;
  bool is_hopeless = false;     ///< without an information matrix, the plain climb is not worth trying
  bool wants_supremum = false;  ///< to full precision
  /// At the boundary the determined parameters get their limits, and the prior places only the rest.
  bool keeps_limits = false;
  std::size_t variances = 0;  ///< wanted for this many of the last parameters
  std::span<const std::size_t> held{};
  StopRule stop{};
};

/// Reuses its memory.
struct Solution {
  Status status(std::size_t parameter) const;
  /// Of the last `count` parameters, from the information last factored; none unless it has converged.
  void measure_variances(std::size_t count);
  /// Completes it from `point.x` and `root`, for a maximum that was proved elsewhere.
  void declare_finite(int steps);

  Point point;          ///< only x is current
  Maximiser maximiser;  ///< with the information, penalised if the prior was used
  Verdict verdict = Verdict::kNotExamined;
  PriorUse prior = PriorUse::kNone;
  bool converged = false, has_information = false, kept_limits = false;
  bool is_unchecked = false;  ///< more may be undetermined than is marked
  std::vector<bool> undetermined;
  std::vector<double> variances;
  PaddedMatrix root;  ///< Y, for which Y'Y is those parameters' inverse information
  NullSpace null_space;

  // Only if the policy wants the supremum.
  Point supremum;                 ///< its value is NaN if it was not reached
  double nullity = 0;             ///< the dimension of the null space there; NaN if unknown
  std::vector<double> recession;  ///< the part of the supremum within that space, for View::kSupport
  /// With limits: parameters that are determined, but by rows whose weight is lost in the others' rounding.
  std::vector<std::size_t> unresolved;
};

void solve(Likelihood& likelihood, const SolvePolicy& policy, Solution& solution);

}  // namespace hopfit

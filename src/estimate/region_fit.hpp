#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/drawn_terms.hpp"
#include "estimate/ipf.hpp"
#include "estimate/solve.hpp"
#include "estimate/stack/region_stack.hpp"
#include "estimate/summed_gaps.hpp"
#include "hopfit/options.hpp"
#include "model/distribution.hpp"

namespace hopfit {

struct RegionOptions : EstimatorOptions {
  /// If not, a region that is under the prior anyway is not examined, and reports `ok`.
  bool wants_statuses = true;
  bool wants_ends = false;  ///< for the next round of EM to start from
  /// Whether a region whose errors are costly may repeat those that its start carries.
  bool may_repeat_errors = false;
};

/// How one region's fit went.
struct RegionOutcome {
  std::uint32_t interior = 0, buffer = 0;
  double observations = 0;
  std::uint32_t iterations = 0;
  Status status = Status::kOk;  ///< the worst among all its parameters
  PriorUse prior = PriorUse::kNone;
  bool shrunk = false;
  std::uint8_t growth = 0;  ///< of its errors by clusters, as encode_growth() gives it; 0 without them
};

/// Fits one region after another. Each result depends only on its arguments; only memory is reused.
class RegionFitter {
 public:
  /// `degrees` are those of the region's variables in the whole model. `keeps_prior` imposes the
  /// prior as a precaution. `start` is empty, or the parameters of an earlier fit of this region.
  RegionOutcome fit(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options,
                    std::span<const std::uint32_t> degrees, bool keeps_prior = false,
                    std::span<const float> start = {});
  /// The same under the prior, from an earlier fit, and without the information matrix and so the variances.
  RegionOutcome refit(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options,
                      std::span<const std::uint32_t> degrees, std::span<const float> start);
  /// Whether refit() would save most of the time of the last fit().
  bool has_costly_variances() const;
  /// Whether fit() would seek the plain maximum with the usual solver, so that a stack may do so for it.
  static bool is_plain(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options);
  /// In place of fit(), for a region that a stack has solved.
  RegionOutcome adopt(const RegionPlan& plan, const RegionTables& table, const RegionStack& stack,
                      std::size_t lane);

  /// In baseline coding, laid out by the plan's terms.
  std::span<const double> parameters() const { return solution_.point.x; }
  Status status(std::size_t parameter) const { return solution_.status(parameter); }
  /// Of the own parameters. Empty if the information was not formed.
  std::span<const double> variances() const { return solution_.variances; }
  /// Y'Y is the own parameters' inverse information, if there are variances. The caller may overwrite it.
  PaddedMatrix& covariance_root() { return solution_.root; }
  /// Multiplies an own term's precision in the merge.
  double say(TermId term) const { return drawn_terms_.say(term); }

 private:
  class TableLikelihood;
  void assign(const RegionPlan& plan, const RegionTables& table, const RegionOptions& options,
              std::span<const std::uint32_t> degrees);
  void refit_by_ipf(const StopRule& stop);
  void use_sandwich(const RegionTables& table);
  RegionOutcome conclude(const RegionPlan& plan, const RegionTables& table);

  RegionLikelihood likelihood_, drawn_;
  SummedGaps summed_{likelihood_, drawn_};
  DrawnTerms drawn_terms_;
  GaussianPrior prior_;
  ProportionalFitter ipf_;
  Solution solution_;
  std::vector<double> margin_;
};

}  // namespace hopfit

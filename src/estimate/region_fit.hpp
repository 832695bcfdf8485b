#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/ipf.hpp"
#include "estimate/region_likelihood.hpp"
#include "hopfit/options.hpp"
#include "model/model.hpp"

namespace hopfit {

struct RegionOptions : EstimatorOptions {
  /// If not, a region that is under the prior anyway is not examined, and reports `ok`.
  bool wants_statuses = true;
};

/// Why a region was fitted under the prior.
enum class PriorUse : std::uint8_t { kNone, kThin, kBoundary, kRidge };

/// How one region's fit went.
struct RegionOutcome {
  std::uint32_t interior = 0, buffer = 0;
  double observations = 0;
  std::uint32_t iterations = 0;
  Status status = Status::kOk;  ///< the worst among all its parameters
  PriorUse prior = PriorUse::kNone;
  bool shrunk = false;
  std::uint8_t padding = 0;  ///< so that a checkpoint holds no stray byte
};

/// Fits one region after another. Each result depends only on its arguments; only memory is reused.
class RegionFitter {
 public:
  /// `degrees` are those of the region's variables in the whole model.
  RegionOutcome fit(const RegionPlan& plan, const MarginalTable& table, const RegionOptions& options,
                    std::span<const std::uint32_t> degrees);

  /// In baseline coding, laid out by the plan's terms.
  std::span<const double> parameters() const { return point_.x; }
  Status status(std::size_t parameter) const;
  /// Of the own parameters. Empty if the information was not formed.
  std::span<const double> variances() const { return variances_; }
  /// Y'Y is the own parameters' inverse information, if there are variances. The caller may overwrite it.
  PaddedMatrix& covariance_root() { return root_; }

 private:
  bool find_maximum(const MarginalTable& table, const Budget& budget);
  void maximise(int max_informations);
  bool climb(const MarginalTable& table, int max_informations, double pivot_floor);
  bool mark_empty_margins(const MarginalTable& table);
  void refit_by_ipf();
  void measure_variances();

  RegionLikelihood likelihood_;
  GaussianPrior prior_;
  ProportionalFitter ipf_;
  Maximiser maximiser_;
  Point point_;
  bool converged_ = false, unchecked_ = false;
  std::vector<bool> undetermined_;
  std::vector<double> variances_, margin_;
  PaddedMatrix root_;
};

}  // namespace hopfit

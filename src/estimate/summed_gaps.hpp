#pragma once

#include "estimate/region_likelihood.hpp"

namespace hopfit {

/// log p(the interior's observed values | buffer), from rows whose missing values were drawn. It is their
/// likelihood less log p(the interior's drawn values | the rest), so only the buffer's draws matter.
class SummedGaps final : public Wrapper {
 public:
  /// `drawn` is the likelihood of RegionTables::gaps. Keeps references to both.
  SummedGaps(RegionLikelihood& completed, RegionLikelihood& drawn) : Wrapper(completed), drawn_(drawn) {}

  void measure(Point& point, PaddedMatrix* information) override;
  double information_cost() const override;
  bool is_concave() const override { return false; }

 private:
  RegionLikelihood& drawn_;
  Point of_drawn_;
  PaddedMatrix missing_information_;
};

}  // namespace hopfit

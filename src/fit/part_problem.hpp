#pragma once

#include <vector>

#include "estimate/merge.hpp"
#include "fit/fit_context.hpp"
#include "model/model_part.hpp"

namespace hopfit {

/// Some whole components of a model, as a problem of their own.
class PartProblem {
 public:
  /// `chosen` is by variable. The part handles missing values as the whole does. Keeps a reference to
  /// `whole`.
  PartProblem(const FitContext& whole, const std::vector<bool>& chosen);
  PartProblem(const PartProblem&) = delete;
  PartProblem& operator=(const PartProblem&) = delete;

  const FitContext& context() const { return context_; }
  VariableId in_whole(VariableId v) const { return part_.variables[v]; }
  /// The part's share of the whole model's estimates.
  Estimates take(const Estimates& whole) const;
  /// The inverse. `whole` may be empty.
  void put(const Estimates& own, Estimates& whole) const;

 private:
  template <class Visit>
  void for_each_parameter(const Visit& visit) const;

  const TermSet& whole_terms_;
  ModelPart part_;
  Dataset data_;
  FitContext context_;
};

}  // namespace hopfit

#pragma once

#include <optional>
#include <span>

#include "estimate/whole/routes.hpp"
#include "fit/whole_model.hpp"

namespace hopfit {

/// The first fit of a model: by the method that was named or, for the default, exactly where that is cheap
/// and by regions elsewhere.
class RoutedFit {
 public:
  /// Keeps references to both. Throws InputError for options or rows that do not go with the method.
  RoutedFit(const FitContext& asked, std::span<const ImpossibleCells> zeros);
  RoutedFit(const RoutedFit&) = delete;
  RoutedFit& operator=(const RoutedFit&) = delete;

  /// That of --method exact, if the default comes to one exact fit.
  const FitContext& context() const { return exact_ ? *exact_ : asked_; }
  WholeModel& whole() { return whole_; }
  /// The variables that are fitted exactly beside others that are not.
  std::size_t exact_beside_regions() const;
  Estimates fit(Session& session);

 private:
  const FitContext& asked_;
  Routes routes_;
  std::optional<FitContext> exact_;
  WholeModel whole_;
};

RouteProblem route_problem(const FitContext& context, const RegionRules& rules);

/// Fits the components that have an exact route, into `estimates`. Where those have a standard error already
/// and the exact fit gives none, it stays, with its status.
void fit_exact_routes(const FitContext& context, const Routes& routes, Estimates& estimates);

}  // namespace hopfit

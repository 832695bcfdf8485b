#include "fit/fit_context.hpp"

#include <fmt/core.h>

#include <cmath>

#include "estimate/stop_rule.hpp"
#include "hopfit/error.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

EstimatorOptions checked(EstimatorOptions options) {
  if (!(options.ridge >= 0 && std::isfinite(options.ridge))) {
    throw InputError(
        fmt::format("--ridge is {}; give a number that is 0 or more, such as 0.5", options.ridge));
  }
  if (!(options.main_ridge >= 0 && std::isfinite(options.main_ridge)) ||
      (options.main_ridge > 0 && options.ridge == 0)) {
    throw InputError(
        fmt::format("--main-ridge is {}; give a positive number, and --ridge as well", options.main_ridge));
  }
  if (!(options.budget >= 0)) {
    throw InputError(
        fmt::format("--budget is {}; give a multiple of the default, such as 10", options.budget));
  }
  if (!(options.tolerance >= 0 && options.tolerance <= kLoosestTolerance)) {
    throw InputError(fmt::format("--tolerance is {}; give a positive number up to {}, such as 1e-4",
                                 options.tolerance, kLoosestTolerance));
  }
  if (options.max_iterations < 0) {
    throw InputError(fmt::format("--max-iterations is {}; give at least 1, or 0 for no limit of your own",
                                 options.max_iterations));
  }
  if (options.method == Method::kHops && options.hops < 1) {
    throw InputError(fmt::format("--hops is {}; give at least 1, or --method pseudo", options.hops));
  }
  if (options.method != Method::kHops) options.hops = options.method == Method::kPseudo ? 0 : 2;
  return options;
}

}  // namespace

FitContext::FitContext(const Dataset& dataset, const TermSet& model_terms, const EstimatorOptions& estimator,
                       Ship shipping)
    : data(dataset),
      terms(model_terms),
      options(checked(estimator)),
      ship(shipping),
      graph(terms),
      weighting(data.rows, data.weights),
      columns(summarise_columns(data, weighting)) {
  if (columns.most_missing == 0) return;
  if (options.missing == Missing::kAuto && options.method == Method::kExact) options.missing = Missing::kEm;
  uses_em = options.missing == Missing::kEm;
  if (uses_em || options.method == Method::kBp) return;

  const StarvedVertex most = find_most_starved(data, graph, weighting, columns.has_missing);
  if (options.missing == Missing::kAuto && !fits_whole_model() && most.share < 0.5) starved = most.vertex;
  uses_em = starved.has_value();
  if (fits_whole_model() && most.share == 0) {  // a region would mark such a vertex's parameters
    throw InputError(fmt::format(
        "no row has {} together with all its neighbours, so {} has nothing to estimate it from; use {}",
        quote(data.variables[most.vertex].name),
        options.method == Method::kJointPseudo ? "--method joint-pseudo" : "--missing available",
        options.method == Method::kJointPseudo ? "--method auto with --missing em" : "--missing em"));
  }
  if (uses_em) return;
  missingness_cause = find_missingness_cause(data, graph, weighting, columns.has_missing);
  uses_em = missingness_cause && options.method == Method::kAuto && options.missing == Missing::kAuto;
}

RegionRules FitContext::region_rules() const {
  return {terms,
          graph,
          data.variables,
          columns.has_missing,
          options.hops,
          weighting.observations,
          Budget(options.budget, weighting.observations, graph.size()),
          uses_em};
}

std::string FitContext::method_name() const {
  if (options.method == Method::kExact) return "exact";
  if (fits_whole_model()) return options.method == Method::kBp ? "bp" : "joint-pseudo";
  if (options.hops == 0) return "pseudo";
  if (options.hops <= 2) return options.hops == 1 ? "one-hop" : "two-hop";
  return fmt::format("{}-hop", options.hops);
}

}  // namespace hopfit

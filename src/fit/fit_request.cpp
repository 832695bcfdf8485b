#include "fit/fit_request.hpp"

#include <numeric>

#include "model/batch_job.hpp"

namespace hopfit {
namespace {

// `places` are those of the regions' variables among the request's columns.
Bytes fit_from_columns(ReceivedContext context, const FitRequest& request, const RegionBatch& regions,
                       std::span<const VariableId> places) {
  Columns observed;
  if (request.observed) observed = request.observed->load(places);
  if (context.size() > 1) observed = context[1]->as<Columns>().select(regions.variables);
  return to_bytes(fit_batch(regions, request.columns.load(places), context[0]->as<Weighting>(),
                            request.options, observed));
}

Bytes fit_requested_batch(ReceivedContext context, std::span<const std::byte> bytes) {
  const auto request = from_bytes<FitRequest>(bytes);
  if (request.tables) return to_bytes(fit_batch(request.regions, *request.tables, request.options));
  if (request.patch) {
    PlannedPatch planned = plan_patch(*request.patch);
    planned.regions.starts = request.starts;
    return fit_from_columns(context, request, planned.regions, planned.places);
  }
  std::vector<VariableId> all(request.regions.variables.size());
  std::iota(all.begin(), all.end(), 0);
  return fit_from_columns(context, request, request.regions, all);
}

const bool kFitIsRegistered = register_handler(fit_job_kind(), fit_requested_batch);

}  // namespace

std::string_view fit_job_kind() { return "fit"; }

}  // namespace hopfit

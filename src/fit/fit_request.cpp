#include "fit/fit_request.hpp"

#include "model/batch_job.hpp"

namespace hopfit {
namespace {

Bytes fit_requested_batch(ReceivedContext context, std::span<const std::byte> bytes) {
  const auto request = from_bytes<FitRequest>(bytes);
  if (request.tables) return to_bytes(fit_batch(request.regions, *request.tables, request.options));
  const auto& rows = context[0]->as<FitRows>();
  const auto fit = [&](const RegionBatch& regions, const Columns& columns) {
    return to_bytes(fit_batch(regions, columns, *rows.weighting, request.options, rows.observed_in(regions)));
  };
  if (!request.patch) return fit(request.regions, request.columns.load());
  PlannedPatch planned = plan_patch(*request.patch);
  planned.regions.starts = request.starts;
  return fit(planned.regions, request.columns.load(planned.places));
}

const bool kFitIsRegistered = register_handler(fit_job_kind(), fit_requested_batch);

}  // namespace

std::string_view fit_job_kind() { return "fit"; }

}  // namespace hopfit

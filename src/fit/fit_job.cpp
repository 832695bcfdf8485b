#include "fit/fit_job.hpp"

#include <numeric>
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

Bytes fit_requested_batch(ReceivedContext /*context*/, std::span<const std::byte> request) {
  ByteReader read(request);
  RegionOptions options;
  RegionBatch batch;
  bool has_tables = false;
  read(options, batch, has_tables);
  if (has_tables) {
    std::vector<RegionTables> tables;
    read(tables);
    return to_bytes(fit_batch(batch, tables, options));
  }
  Columns columns;
  Columns observed;
  RowWeights weights;
  read(columns, observed, weights);
  return to_bytes(fit_batch(batch, columns, Weighting(columns.rows(), weights), options, observed));
}

const bool kFitIsRegistered = register_handler(kFitJobKind, fit_requested_batch);

}  // namespace

FitJob::FitJob(const FitContext& context)
    : context_(context),
      options_{context.options},
      rules_(context.region_rules()),
      partition_(partition_vertices(rules_)) {
  use(context.data, context.weighting);
}

void FitJob::use(const Dataset& data, const Weighting& weighting, Columns observed) {
  observed_ = std::move(observed);
  data_ = &data;
  weighting_ = &weighting;
}

void FitJob::keep_priors(std::span<const RegionOutcome> regions) {
  rules_.keeps_prior.clear();
  for (const RegionOutcome& region : regions) rules_.keeps_prior.push_back(region.prior != PriorUse::kNone);
}

Estimates FitJob::fit(Session& session, bool wants_statuses) {
  options_.wants_statuses = wants_statuses;
  merger_.emplace(context_.terms, context_.columns.frequencies, context_.options.merge);
  run_batches(*this, session);
  return merger_->finish();
}

RegionBatch FitJob::plan(std::size_t batch) const {
  std::unique_ptr<BatchPlanner> planner;
  if (const std::lock_guard lock(planners_mutex_); !idle_planners_.empty()) {
    planner = std::move(idle_planners_.back());
    idle_planners_.pop_back();
  }
  if (!planner) planner = std::make_unique<BatchPlanner>(rules_, context_.columns.frequencies);
  RegionBatch regions = planner->plan(vertices(batch));
  const std::lock_guard lock(planners_mutex_);
  idle_planners_.push_back(std::move(planner));
  return regions;
}

Columns FitJob::observed_columns(const RegionBatch& regions) const {
  return observed_.size() > 0 ? observed_.select(regions.variables) : Columns();
}

bool FitJob::is_brief() const {
  constexpr double kAboutAMillisecond = 3e7;
  return std::reduce(partition_.costs.begin(), partition_.costs.end()) < kAboutAMillisecond;
}

Bytes FitJob::run(std::size_t batch) const {
  const RegionBatch regions = plan(batch);
  return to_bytes(fit_batch(regions, data_->source->load(regions.variables), *weighting_, options_,
                            observed_columns(regions)));
}

// A master that counts every table caps the speed-up, so by default it counts only small data.
bool FitJob::ships_tables() const {
  constexpr std::size_t kSmallData = 100'000;
  return context_.ship == Ship::kTables ||
         (context_.ship == Ship::kAuto && data_->rows * data_->variables.size() <= kSmallData);
}

Bytes FitJob::request(std::size_t batch) const {
  const RegionBatch regions = plan(batch);
  const Columns columns = data_->source->load(regions.variables);
  const Columns observed = observed_columns(regions);
  if (ships_tables())
    return to_bytes(options_, regions, true, tabulate_batch(regions, columns, *weighting_, observed));
  return to_bytes(options_, regions, false, columns, observed, data_->weights);
}

void FitJob::accept(std::size_t /*batch*/, std::span<const std::byte> result) {
  merger_->add(from_bytes<BatchEstimates>(result));
}

}  // namespace hopfit

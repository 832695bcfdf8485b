#include "fit/fit_job.hpp"

#include "parallel/crew.hpp"

namespace hopfit {

FitJob::FitJob(const FitContext& context)
    : context_(context),
      options_{context.options},
      rules_(context.region_rules()),
      partition_(partition_vertices(rules_)),
      starts_(partition_.costs.size()) {
  use(context.data, context.weighting);
}

void FitJob::use(const Dataset& data, const Weighting& weighting, ObservedRows observed) {
  data_ = &data;
  if (std::exchange(weighting_, &weighting) == &weighting) return;
  observed_ = std::move(observed);
  weighting_parcel_.emplace(weighting);
  observed_parcel_.emplace(observed_.columns);
}

void FitJob::set_apart(std::vector<bool> variables) {
  if (std::ranges::count(variables, true) == 0) variables.clear();
  if (variables != rules_.stands_alone) starts_.assign(starts_.size(), {});  // the regions change
  rules_.stands_alone = std::move(variables);
}

void FitJob::carry_starts_over(bool carries) {
  options_.wants_ends = carries;
  starts_.assign(starts_.size(), {});
}

void FitJob::keep_priors(std::span<const RegionOutcome> regions) {
  rules_.keeps_prior.clear();
  for (const RegionOutcome& region : regions) rules_.keeps_prior.push_back(region.prior != PriorUse::kNone);
}

Estimates FitJob::fit(Session& session, Detail detail) {
  options_.wants_statuses = detail == Detail::kStatuses;
  options_.may_repeat_errors = detail == Detail::kCheapErrors;
  locates_observed_ = observed_.source && ShippedColumns::are_within_reach(*observed_.source);
  merger_.emplace(context_.terms, context_.columns.frequencies, context_.options.merge);
  run_batches(*this, session);
  return merger_->finish();
}

RegionBatch FitJob::plan(std::size_t batch) const {
  RegionBatch regions =
      planners_.with_one([&](BatchPlanner& planner) { return planner.plan(vertices(batch)); }, rules_,
                         context_.columns.frequencies);
  regions.starts = starts_[batch];
  return regions;
}

// A patch can hold far more variables than its regions use, which matters if their columns must be sent.
std::optional<ModelPatch> FitJob::cut_patch(std::size_t batch) const {
  const std::size_t most =
      ShippedColumns::are_within_reach(*data_->source) ? rules_.graph.size() : 2 * vertices(batch).size();
  return cutters_.with_one([&](PatchCutter& cutter) { return cutter.cut(vertices(batch), most); }, rules_,
                           context_.columns.frequencies);
}

Columns FitJob::observed_in(const RegionBatch& regions) const {
  return observed_.source ? observed_.columns.select(regions.variables) : Columns();
}

std::vector<const Parcel*> FitJob::context() const {
  if (ships_tables()) return {};
  if (!observed_.source || locates_observed_) return {&weighting_parcel_.value()};
  return {&weighting_parcel_.value(), &observed_parcel_.value()};
}

bool FitJob::is_brief() const {
  constexpr double kAboutAMillisecond = 3e7;
  return partition_.total_cost() < kAboutAMillisecond;
}

bool FitJob::is_for_readers() const {
  constexpr double kQuickRegion = 50e-6 * kRegionCostPerSecond;
  const auto regions = static_cast<double>(partition_.batches.items().size());
  return ShippedColumns::are_within_reach(*data_->source) && !ships_tables() &&
         partition_.total_cost() < kQuickRegion * regions;
}

Bytes FitJob::run(std::size_t batch) const {
  const RegionBatch regions = plan(batch);
  return to_bytes(fit_batch(regions, data_->source->load(regions.variables), *weighting_, options_,
                            observed_in(regions)));
}

// A master that counts every table caps the speed-up, so by default it counts only small data.
bool FitJob::ships_tables() const {
  constexpr std::size_t kSmallData = 100'000;
  return context_.ship == Ship::kTables ||
         (context_.ship == Ship::kAuto && data_->rows * data_->variables.size() <= kSmallData);
}

Bytes FitJob::request(std::size_t batch) const {
  FitRequest request{options_};
  if (!ships_tables()) request.patch = cut_patch(batch);
  if (request.patch) {
    request.starts = starts_[batch];
  } else {
    request.regions = plan(batch);
  }
  const std::vector<VariableId>& variables =
      request.patch ? request.patch->variables : request.regions.variables;
  const ColumnSource& source = *data_->source;
  if (ships_tables()) {
    request.tables =
        tabulate_batch(request.regions, source.load(variables), *weighting_, observed_in(request.regions));
  } else {
    request.columns = ShippedColumns::are_within_reach(source) ? ShippedColumns(source, variables)
                                                               : ShippedColumns(source.load(variables));
    if (locates_observed_) request.observed.emplace(*observed_.source, variables);
  }
  return to_bytes(request);
}

void FitJob::accept(std::size_t batch, std::span<const std::byte> result) {
  auto estimates = from_bytes<BatchEstimates>(result);
  merger_->add(estimates);
  starts_[batch] = std::move(estimates.ends);
}

}  // namespace hopfit

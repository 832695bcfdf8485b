#include "estimate/merge.hpp"

#include <algorithm>

namespace hopfit {

bool Estimates::used_prior() const {
  return std::ranges::any_of(regions,
                             [](const RegionOutcome& region) { return region.prior != PriorUse::kNone; });
}

Merger::Merger(const TermSet& terms, const Frequencies& frequencies, Merge rule)
    : terms_(terms),
      frequencies_(frequencies),
      rule_(rule),
      weights_(terms.size()),
      best_statuses_(terms.size(), Status::kUnconverged) {
  merged_.parameters.resize(terms.parameter_count());
  merged_.std_errors.resize(terms.parameter_count());
  merged_.statuses.resize(terms.parameter_count(), Status::kUnconverged);
  merged_.regions.resize(terms.variable_count());
}

double Merger::weight_of(const TermEstimate& estimate) const {
  switch (rule_) {
    case Merge::kWeighted:
      return estimate.owners * estimate.precision;
    case Merge::kMean:
      return estimate.owners;
    case Merge::kBest:
      return estimate.precision;
    case Merge::kOwner:
      break;
  }
  return 1 / (estimate.first_owner + 1.0);
}

void Merger::add(const BatchEstimates& batch) {
  const bool picks_one = rule_ == Merge::kBest || rule_ == Merge::kOwner;
  for (std::size_t i = 0; i < batch.vertices.size(); ++i)
    merged_.regions[batch.vertices[i]] = batch.outcomes[i];
  std::size_t next = 0;
  for (const TermEstimate& estimate : batch.terms) {
    std::size_t from = next;
    next += terms_.parameter_count(estimate.term);
    double& so_far = weights_[estimate.term];
    Status& best = best_statuses_[estimate.term];
    const double weight = weight_of(estimate);
    if (estimate.status < best) so_far = 0;
    best = std::min(best, estimate.status);
    if (estimate.status > best || (picks_one && weight <= so_far)) continue;
    const bool replace = picks_one || so_far == 0;
    so_far = replace ? weight : so_far + weight;
    const auto mix = [&, share = weight / so_far](double& mean, double value) {
      mean = replace ? value : mean + share * (value - mean);
    };
    for (std::size_t j = terms_.offset(estimate.term); from < next; ++j, ++from) {
      mix(merged_.parameters[j], batch.estimates[from]);
      mix(merged_.std_errors[j], batch.std_errors[from]);
      merged_.statuses[j] =
          replace ? batch.statuses[from] : std::min(merged_.statuses[j], batch.statuses[from]);
    }
  }
}

Estimates Merger::finish() {
  if (rule_ == Merge::kWeighted) uncentre(terms_, frequencies_, merged_.parameters);
  return std::move(merged_);
}

}  // namespace hopfit

#include "estimate/equations/equations.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/equations/feature_moments.hpp"
#include "estimate/equations/starting_rows.hpp"
#include "estimate/sandwich.hpp"
#include "inference/sampling/row_slices.hpp"
#include "inference/sampling/tiling.hpp"
#include "model/graph.hpp"

namespace hopfit {

Equations::Equations(const TermSet& model_terms, const Dataset& data, const Weighting& weighting,
                     const ColumnSummary& summary, const EstimatorOptions& options,
                     std::span<const RegionOutcome> regions)
    : terms(model_terms),
      frequencies(summary.frequencies),
      data_(data),
      weighting_(weighting),
      most_missing_(summary.most_missing),
      total_(weighting.total()),
      worth_(total_ / std::pow(std::fmax(typical_growth(regions), 1), 2)) {
  if (!has_missing_) means_ = feature_means(terms, data, weighting);
  const auto used_prior = [](const RegionOutcome& region) { return region.prior != PriorUse::kNone; };
  if (std::ranges::none_of(regions, used_prior)) return;
  const Graph graph(terms);
  std::vector<std::uint32_t> degrees(graph.size());
  for (VariableId v = 0; v < graph.size(); ++v) degrees[v] = static_cast<std::uint32_t>(graph.degree(v));
  uniform_ = uniform_frequencies(terms);
  prior_.emplace().assign(terms, uniform_, 0, options.ridge, degrees, options.main_ridge);
  for (TermId t = 0; t < terms.size(); ++t) {
    if (std::ranges::none_of(terms[t], [&](VariableId v) { return used_prior(regions[v]); }))
      prior_->release(t);
  }
}

// A row that stands for many observations is sampled as often, so that they are completed separately.
void Equations::choose_rows_to_complete(std::size_t most_rows, std::uint64_t seed, const Columns& start) {
  most_rows_ = most_rows;
  rows_seed_ = seed;
  const bool takes_all = data_.rows <= most_rows && data_.weights.counts.empty();
  const Columns observed = takes_all ? data_.load_all() : starting_rows(data_, weighting_, most_rows, seed);
  draws_.emplace(terms, observed, start);
  completed_data_ = {data_.variables, observed.rows(), takes_all ? data_.weights : RowWeights(), nullptr};
  completed_weighting_.emplace(completed_data_.rows, completed_data_.weights);
  rows_in_sample_ = takes_all ? HUGE_VAL : static_cast<double>(most_rows);
}

void Equations::complete(std::span<const double> parameters, std::size_t most_rows, std::uint64_t seed) {
  constexpr int kFirstSweeps = 10;
  constexpr int kLaterSweeps = 4;
  if (!has_missing_) return;
  const bool afresh = most_rows != most_rows_;
  if (afresh) choose_rows_to_complete(most_rows, seed, {});
  completed_ = draws_.value().next(parameters, afresh ? kFirstSweeps : kLaterSweeps, seed);
  measure_completed_rows();
}

void Equations::measure_completed_rows() {
  completed_data_.source = std::make_shared<ColumnsInMemory>(completed_);
  means_ = feature_means(terms, completed_data_, *completed_weighting_);
}

std::vector<double> Equations::targets(std::span<const double> parameters) {
  if (!prior_ && restriction == nullptr) return means_;
  std::vector<double> result(parameters.begin(), parameters.end());
  if (restriction != nullptr) {
    result = restriction->pull(parameters);
  } else if (prior_) {
    prior_->apply(result);
  }
  for (std::size_t j = 0; j < result.size(); ++j) result[j] = means_[j] - result[j] / total_;
  return result;
}

Columns Equations::rows(std::size_t count, std::uint64_t seed) const {
  return has_missing_ ? starting_rows(completed_data_, *completed_weighting_, count, seed)
                      : starting_rows(data_, weighting_, count, seed);
}

const TiledChains* Equations::tiles() {
  if (!tiles_) tiles_ = TiledChains::of(terms, frequencies);
  return tiles_->get();
}

// A large model's loops are long enough without threads that stand by, which could do no tiles.
void Equations::with_threads(const std::function<void()>& work) const {
  terms.variable_count() < Tiling::kFewestVariables ? with_threads_for_slices(terms, work) : work();
}

void Equations::transfer(ByteWriter& writer) const {
  if (has_missing_) writer(most_rows_, rows_seed_, completed_);
}

void Equations::transfer(ByteReader& reader) {
  if (!has_missing_) return;
  reader(most_rows_, rows_seed_, completed_);
  choose_rows_to_complete(most_rows_, rows_seed_, completed_);
  measure_completed_rows();
}

}  // namespace hopfit

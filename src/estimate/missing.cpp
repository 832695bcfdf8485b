#include "estimate/missing.hpp"

#include <algorithm>
#include <cmath>

#include "data/bit_kernels.hpp"
#include "estimate/existence.hpp"

namespace hopfit {

StarvedVertex find_most_starved(const Dataset& data, const Graph& graph, const Weighting& weighting,
                                const std::vector<bool>& has_missing) {
  StarvedVertex most;
  std::vector<VariableId> around;
  std::vector<Word> rows;
  const auto count = [&] {
    return sum_common_rows(std::array<const Word*, 1>{rows.data()}, rows.size(), weighting.counts_from(0));
  };
  for (VariableId v = 0; v < graph.size(); ++v) {
    around.assign(1, v);
    std::ranges::copy_if(graph.neighbours(v), std::back_inserter(around),
                         [&](VariableId w) { return has_missing[w]; });
    if (around.size() == 1) continue;
    const Columns columns = data.source->load(around);
    rows = weighting.used;
    columns[0].drop_missing(rows);
    const double observed = count();
    for (std::size_t c = 1; c < columns.size(); ++c) columns[c].drop_missing(rows);
    if (const double share = count() / observed; share < most.share) most = {v, share};
  }
  return most;
}

// Each round shrinks the distance to the limit by the share of the information that is missing.
EmSchedule::EmSchedule(const ColumnSummary& columns) {
  constexpr double kRemainingBias = 0.01;
  const double missing_information = 1 - (1 - columns.most_missing) * std::pow(1 - columns.mean_missing, 2);
  settling = static_cast<int>(
      std::clamp(std::log(kRemainingBias) / std::log(std::min(missing_information, 0.99)), 3.0, 40.0));
  kept = std::max(8, settling);
}

Dataset split_incomplete_rows(const Dataset& data) {
  constexpr double kMaxAddedValues = 3e7;
  const std::vector<double>& counts = data.weights.counts;
  if (counts.empty()) return data;
  const Columns columns = data.load_all();
  std::vector<Word> complete(plane_words(data.rows), ~Word{0});
  for (std::size_t c = 0; c < columns.size(); ++c) columns[c].drop_missing(complete);
  const auto incomplete = [&](std::size_t row) { return !has_row(complete.data(), row); };
  double splittable = 1;
  for (std::size_t row = 0; row < data.rows; ++row) splittable += incomplete(row) && counts[row] > 1 ? 1 : 0;
  const double most_parts =
      std::ceil(kMaxAddedValues / (splittable * static_cast<double>(columns.size() + 30)));

  Dataset split{data.variables, 0, {}, nullptr};
  std::vector<std::size_t> origins;
  for (std::size_t row = 0; row < data.rows; ++row) {
    double left = counts[row];
    for (auto parts = static_cast<std::size_t>(std::min(left, incomplete(row) ? most_parts : 1)); parts > 0;
         --parts) {
      origins.push_back(row);
      split.weights.counts.push_back(std::floor(left / static_cast<double>(parts)));
      left -= split.weights.counts.back();
      if (!data.weights.survey.empty()) split.weights.survey.push_back(data.weights.survey[row]);
    }
  }
  split.rows = origins.size();
  Columns copies(split.rows);
  for (std::size_t c = 0; c < columns.size(); ++c) copies.add_rows_of(columns[c], origins);
  split.source = std::make_shared<ColumnsInMemory>(std::move(copies));
  return split;
}

std::vector<double> independence_log_odds(std::span<const double> frequencies) {
  constexpr double kLeastFrequency = 1e-9;
  std::vector<double> log_odds;
  for (std::size_t level = 1; level < frequencies.size(); ++level)
    log_odds.push_back(std::log((frequencies[level] + kLeastFrequency) / (frequencies[0] + kLeastFrequency)));
  return log_odds;
}

std::vector<double> independence_parameters(const TermSet& terms, const Frequencies& frequencies) {
  std::vector<double> parameters(terms.parameter_count());
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms[t].size() == 1)
      std::ranges::copy(independence_log_odds(frequencies[terms[t][0]]), parameters.data() + terms.offset(t));
  }
  return parameters;
}

void RoundAverage::add(Estimates round) {
  for (double& error : round.std_errors) error *= error;
  if (++rounds_ == 1) {
    squared_deviations_.assign(round.parameters.size(), 0);
    mean_ = std::move(round);
    return;
  }
  for (std::size_t j = 0; j < round.parameters.size(); ++j) {
    const double deviation = round.parameters[j] - mean_.parameters[j];
    mean_.parameters[j] += deviation / rounds_;
    squared_deviations_[j] += deviation * (round.parameters[j] - mean_.parameters[j]);
    mean_.std_errors[j] += round.std_errors[j];
    mean_.statuses[j] = std::max(mean_.statuses[j], round.statuses[j]);
  }
  for (std::size_t v = 0; v < round.regions.size(); ++v) {
    RegionOutcome& region = mean_.regions[v];
    region.iterations += round.regions[v].iterations;
    region.status = std::max(region.status, round.regions[v].status);
    region.prior = std::max(region.prior, round.regions[v].prior);
  }
}

// If a share g of the information is missing, the rounds are an autoregression with coefficient g and
// variance B = W g / (1 - g^2), where W is the variance within a round. The observed data's variance is
// W / (1 - g) = W + B (1 + g), and the mean of m rounds adds B (1 + g) / (1 - g) / m.
Estimates RoundAverage::finish() {
  for (std::size_t j = 0; j < mean_.parameters.size(); ++j) {
    const double within = mean_.std_errors[j] / rounds_;
    const double between = squared_deviations_[j] / (rounds_ - 1);
    const double share = 2 * between / (within + std::hypot(within, 2 * between));
    mean_.std_errors[j] =
        std::sqrt(within + between * (1 + share) * (1 + 1 / std::max(1.0, (1 - share) * rounds_)));
  }
  return std::move(mean_);
}

void mark_unobserved(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                     std::vector<Status>& statuses) {
  std::vector<bool> undetermined(statuses.size());
  std::vector<std::size_t> cells;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (!terms.is_generator(t)) continue;
    const Columns columns = data.source->load(terms[t]);
    std::vector<double> margin = observed_margin({&columns[0], columns.size()}, weighting);
    cell_parameters(terms, t, cells);
    mark_empty_cells(terms, t, cells, margin, undetermined);
  }
  for (std::size_t j = 0; j < statuses.size(); ++j) {
    if (undetermined[j]) statuses[j] = std::max(statuses[j], Status::kBoundary);
  }
}

}  // namespace hopfit

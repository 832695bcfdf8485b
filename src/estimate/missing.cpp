#include "estimate/missing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "data/shipped_columns.hpp"
#include "estimate/existence.hpp"
#include "model/shards.hpp"

namespace hopfit {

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
      split.weights.add_like(data.weights, row);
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

void RoundAverage::Window::add(const Estimates& round) {
  for (auto* sums : {&means, &squared_deviations, &variance_sums}) sums->resize(round.parameters.size());
  ++rounds;
  for (std::size_t j = 0; j < means.size(); ++j) {
    const double deviation = round.parameters[j] - means[j];
    means[j] += deviation / rounds;
    squared_deviations[j] += deviation * (round.parameters[j] - means[j]);
    variance_sums[j] += round.std_errors[j] * round.std_errors[j];
  }
}

// The recent window starts afresh after 2, 6, 14, ... rounds.
void RoundAverage::add(const Estimates& round) {
  if (++rounds_ == 1) {
    worst_.statuses = round.statuses;
    worst_.regions = round.regions;
  }
  for (std::size_t j = 0; j < round.statuses.size(); ++j)
    worst_.statuses[j] = std::max(worst_.statuses[j], round.statuses[j]);
  for (std::size_t v = 0; v < round.regions.size() && rounds_ > 1; ++v) {
    RegionOutcome& region = worst_.regions[v];
    region.iterations += round.regions[v].iterations;
    region.status = std::max(region.status, round.regions[v].status);
    region.prior = std::max(region.prior, round.regions[v].prior);
  }
  kept_.add(round);
  recent_.add(round);
  if (!std::has_single_bit(rounds_ + 2U)) return;
  if (noise_of(recent_) < noise_of(kept_)) kept_ = std::move(recent_);
  recent_ = {};
}

// If a share g of the information is drawn, the rounds are an autoregression with coefficient g. A term's
// estimate is the mean of k regions', each of which draws the others' variables, so with W the variance
// within a round, that between them is B = W g / (1 - g^2) / k. The observed data's variance is W / (1 - g) =
// W + k B (1 + g), and the mean of m rounds adds B (1 + g) / (1 - g) / m. A main effect's noise is mostly
// that of its pairs.
RoundAverage::Variances RoundAverage::variances_of(const Window& window, TermId term,
                                                   std::size_t parameter) const {
  const double within = window.variance_sums[parameter] / window.rounds;
  const double between = window.squared_deviations[parameter] / (window.rounds - 1);
  const double of_one_region = between * static_cast<double>(std::max<std::size_t>(terms_[term].size(), 2));
  const double share = 2 * of_one_region / (within + std::hypot(within, 2 * of_one_region));
  return {within + of_one_region * (1 + share),
          between * (1 + share) / std::max(1.0, (1 - share) * window.rounds)};
}

double RoundAverage::noise_of(const Window& window) const {
  double largest = 0;
  for (TermId t = 0; t < terms_.size(); ++t) {
    for (std::size_t j = terms_.offset(t); j < terms_.offset(t + 1); ++j) {
      if (worst_.statuses[j] != Status::kOk && worst_.statuses[j] != Status::kUnchecked) continue;
      const Variances variances = variances_of(window, t, j);
      largest = std::max(largest, variances.monte_carlo / variances.sampling);
    }
  }
  return std::sqrt(largest);
}

Estimates RoundAverage::finish() {
  for (TermId t = 0; t < terms_.size(); ++t) {
    for (std::size_t j = terms_.offset(t); j < terms_.offset(t + 1); ++j) {
      const Variances variances = variances_of(kept_, t, j);
      worst_.std_errors.push_back(std::sqrt(variances.sampling + variances.monte_carlo));
    }
  }
  worst_.em_noise = noise();
  worst_.parameters = std::move(kept_.means);
  return std::move(worst_);
}

bool is_seldom_seen(const Dataset& data, const Weighting& weighting, VariableId v) {
  const double total = weighting.total();
  const Columns columns = data.source->load({&v, 1});
  const std::vector<double> seen = observed_margin({&columns[0], 1}, weighting);
  return std::accumulate(seen.begin(), seen.end(), 0.0) < std::min(total / 2, 5 * std::sqrt(total));
}

std::vector<bool> find_faint_variables(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                                       const std::vector<bool>& has_missing, const Estimates& summed_out) {
  constexpr double kClear = 4;  // standard errors
  const auto is_clear = [&](TermId t) {
    for (std::size_t j = terms.offset(t); terms[t].size() > 1 && j < terms.offset(t + 1); ++j) {
      if (std::abs(summed_out.parameters[j]) > kClear * summed_out.std_errors[j]) return true;
    }
    return false;
  };
  std::vector<bool> faint(has_missing.size());
  for (VariableId v = 0; v < faint.size(); ++v) {
    faint[v] = has_missing[v] && std::ranges::count_if(terms.containing(v), is_clear) < 2 &&
               is_seldom_seen(data, weighting, v);
  }
  return faint;
}

namespace {

struct SeenCellsTask {
  static constexpr std::string_view kKind = "seen cells";
  using Round = NoRound;
  using Request =
      std::pair<ShippedColumns, std::vector<std::size_t>>;  // some terms' columns in turn; their sizes
  using Result = Ragged<double>;

  Result run(NoRound /*round*/, const Request& request) const {
    const Columns columns = request.first.load();
    Result margins;
    std::size_t first = 0;
    for (const std::size_t size : request.second) {
      margins.push_back(observed_margin({&columns[first], size}, *weighting));
      first += size;
    }
    return margins;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(weighting);
  }

  Lent<Weighting> weighting;
};

// The generators, less those whose every cell turns up in the first few of many rows.
std::vector<TermId> generators_in_doubt(const TermSet& terms, const Columns& loaded, Weighting weighting) {
  constexpr std::size_t kFirstWords = 8;
  const bool tries = loaded.size() > 0 && weighting.used.size() > 8 * kFirstWords;
  if (tries) weighting.used.resize(kFirstWords);
  std::vector<TermId> doubtful;
  std::vector<Column> columns;
  const auto is_full = [&](TermId t) {
    columns.clear();
    for (const VariableId v : terms[t]) columns.push_back(loaded[v]);
    return std::ranges::count(observed_margin(columns, weighting), 0) == 0;
  };
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms.is_generator(t) && !(tries && is_full(t))) doubtful.push_back(t);
  }
  return doubtful;
}

}  // namespace

void mark_unobserved(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                     std::vector<Status>& statuses, const Columns& loaded) {
  constexpr std::size_t kWordsAtOnce = 1 << 14;
  constexpr double kSecondsPerShard = 3e-4;
  const std::size_t terms_each = kWordsAtOnce / (weighting.used.size() + 1) + 1;
  Ragged<TermId> shards;
  const std::vector<TermId> doubtful = generators_in_doubt(terms, loaded, weighting);
  for (std::size_t first = 0; first < doubtful.size(); first += terms_each)
    shards.push_back(std::span(doubtful).subspan(first, std::min(terms_each, doubtful.size() - first)));
  const auto request = [&](std::size_t shard) {
    std::vector<VariableId> variables;
    std::vector<std::size_t> sizes;
    for (const TermId t : shards[shard]) {
      variables.insert(variables.end(), terms[t].begin(), terms[t].end());
      sizes.push_back(terms[t].size());
    }
    return SeenCellsTask::Request({*data.source, variables}, sizes);
  };
  std::vector<bool> undetermined(statuses.size());
  std::vector<std::size_t> cells;
  const auto mark = [&](std::size_t shard, const Ragged<double>& margins) {
    for (std::size_t i = 0; i < margins.size(); ++i) {
      std::vector<double> margin(margins[i].begin(), margins[i].end());
      cell_parameters(terms, shards[shard][i], cells);
      mark_empty_cells(terms, shards[shard][i], cells, margin, undetermined);
    }
  };
  const SeenCellsTask task{weighting};
  Sharded(task).map_reduce({.count = shards.size(),
                            .seconds = kSecondsPerShard * static_cast<double>(shards.size()),
                            .may_travel = ShippedColumns::are_within_reach(*data.source),
                            .is_for_readers = true},
                           {}, request, mark);
  for (std::size_t j = 0; j < statuses.size(); ++j) {
    if (undetermined[j]) statuses[j] = std::max(statuses[j], Status::kBoundary);
  }
}

}  // namespace hopfit

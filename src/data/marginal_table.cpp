#include "data/marginal_table.hpp"

#include <algorithm>
#include <utility>

namespace hopfit {
namespace {

// Rows are taken this many words at a time, so that the work stays in cache however long the columns are.
constexpr std::size_t kStretchWords = kMaxCountedWords;

std::size_t key_plane_count(std::uint32_t levels, bool interior, bool has_clamps) {
  if (!interior) return plane_count(levels);
  return has_clamps ? plane_count(levels) + 1 : 0;
}

}  // namespace

void MarginalTable::pattern_columns(const TermSet& terms, const std::vector<bool>& interior,
                                    std::vector<Column>& out) const {
  const std::size_t words = plane_words(pattern_count);
  const Word* next = planes.data();
  out.clear();
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    out.push_back({next, words, interior[v] && !has_clamps ? 1 : terms.levels(v), interior[v] && has_clamps});
    next += out.back().word_count();
  }
}

struct Tabulator::Job {
  const TermSet& terms;
  const Graph& graph;
  const std::vector<bool>& interior;
  std::span<const Column> columns;
  const Weighting& weighting;
  MarginalTable& table;
};

// Finds the rows that inform the region, and the planes that spell their patterns.
void Tabulator::select_rows(const Job& job, std::size_t first, std::size_t words) {
  const Word* used = job.weighting.used.data() + first;
  active_.assign(used, used + words);
  if (job.table.has_clamps) std::ranges::fill(active_, 0);
  key_planes_.clear();
  Word* next = clamps_.data();
  for (VariableId v = 0; v < job.columns.size(); ++v) {
    const Column& column = job.columns[v];
    if (!job.interior[v]) {
      for (std::uint32_t b = 0; b < column.planes(); ++b) key_planes_.push_back(column.plane(b) + first);
    } else if (job.table.has_clamps) {
      Word* const is_free = next + column.planes() * words;
      std::copy_n(used, words, is_free);
      column.drop_missing({is_free, words}, first);
      for (const VariableId w : job.graph.neighbours(v)) job.columns[w].drop_missing({is_free, words}, first);
      for (std::size_t w = 0; w < words; ++w) active_[w] |= is_free[w];
      for (std::uint32_t b = 0; b < column.planes(); ++b, next += words) {
        for (std::size_t w = 0; w < words; ++w) next[w] = column.plane(b)[first + w] & ~is_free[w];
        key_planes_.push_back(next);
      }
      key_planes_.push_back(is_free);
      next += words;
    }
  }
}

void Tabulator::count_margins(const Job& job, std::size_t first, std::size_t words) {
  const double* weights = job.weighting.weights_from(first);
  const auto count = [&](std::size_t parameter, Planes planes) {
    job.table.counts.margins[parameter] += sum_common_rows(planes, words, weights);
    if (weights != nullptr)
      job.table.unweighted.margins[parameter] += sum_common_rows(planes, words, nullptr);
  };
  indicators_.assign(job.columns, first, words);
  for (TermId t = 0; t < job.terms.size(); ++t)
    indicators_.for_each_parameter(job.terms, t, active_.data(), count);
  const std::array<const Word*, 1> active{active_.data()};
  count(job.terms.parameter_count(), active);
  job.table.observations += sum_common_rows(active, words, job.weighting.counts_from(first));
}

void Tabulator::count_rows(const Job& job, std::size_t first, std::size_t words) {
  MarginalTable& table = job.table;
  patterns_.resize(64 * kStretchWords);
  index_.find(key_planes_, active_.data(), words, patterns_.data());
  table.counts.patterns.resize(index_.size());
  const double* weights = job.weighting.weights_from(first);
  if (weights == nullptr) {
    return for_each_row(active_.data(), words,
                        [&](std::size_t row) { ++table.counts.patterns[patterns_[row]]; });
  }
  table.unweighted.patterns.resize(index_.size());
  for_each_row(active_.data(), words, [&](std::size_t row) {
    table.counts.patterns[patterns_[row]] += weights[row];
    ++table.unweighted.patterns[patterns_[row]];
  });
  if (!job.weighting.squares.empty()) record_survey_rows(job, first, words);
}

void Tabulator::record_survey_rows(const Job& job, std::size_t first, std::size_t words) {
  MarginalTable& table = job.table;
  const auto interior = static_cast<std::size_t>(std::count(job.interior.begin(), job.interior.end(), true));
  std::size_t place = table.row_levels.size();
  for_each_row(active_.data(), words, [&](std::size_t row) {
    table.row_patterns.push_back(patterns_[row]);
    table.row_squares.push_back(job.weighting.squares[64 * first + row]);
  });
  table.row_levels.resize(interior * table.row_patterns.size());
  levels_.resize(64 * words);
  for (std::size_t v = 0; v < job.columns.size(); ++v) {
    if (!job.interior[v]) continue;
    key_planes_.clear();
    for (std::uint32_t b = 0; b < job.columns[v].planes(); ++b)
      key_planes_.push_back(job.columns[v].plane(b) + first);
    planes_to_keys(key_planes_, words, levels_.data());
    std::size_t next = place++;
    for_each_row(active_.data(), words, [&](std::size_t row) {
      table.row_levels[std::exchange(next, next + interior)] = levels_[row];
    });
  }
}

void Tabulator::keep_occurring_patterns(MarginalTable& table) {
  std::vector<double>& counts = table.counts.patterns;
  for (std::size_t key = 0; key < counts.size(); ++key) {
    if (counts[key] == 0) continue;
    counts[index_.size()] = counts[key];
    index_.add(static_cast<std::uint16_t>(key));
  }
  counts.resize(index_.size());
}

void Tabulator::tabulate(const TermSet& terms, const Graph& graph, const std::vector<bool>& interior,
                         std::span<const Column> columns, const Weighting& weighting, MarginalTable& table) {
  const Job job{terms, graph, interior, columns, weighting, table};
  const bool weighted = !weighting.weights.empty();
  table.has_clamps = std::ranges::any_of(columns, &Column::has_missing);
  std::size_t planes = 0;
  for (VariableId v = 0; v < columns.size(); ++v) {
    planes += key_plane_count(terms.levels(v), interior[v], table.has_clamps);
  }
  const bool by_key = !weighted && planes <= kMaxCountedPlanes;
  index_.reset(planes);
  if (table.has_clamps) clamps_.resize(planes * kStretchWords);
  scratch_.resize(64 * kStretchWords);
  table.counts.patterns.assign(by_key ? std::size_t{1} << planes : 0, 0);
  table.counts.margins.assign(terms.parameter_count() + 1, 0);
  table.unweighted.patterns.clear();
  table.unweighted.margins.assign(weighted ? terms.parameter_count() + 1 : 0, 0);
  table.observations = 0;
  table.row_patterns.clear();
  table.row_squares.clear();
  table.row_levels.clear();

  for (std::size_t first = 0; first < weighting.used.size(); first += kStretchWords) {
    const std::size_t words = std::min(kStretchWords, weighting.used.size() - first);
    select_rows(job, first, words);
    count_margins(job, first, words);
    if (by_key) {
      count_patterns(key_planes_, active_.data(), words, scratch_.data(), table.counts.patterns.data());
    } else {
      count_rows(job, first, words);
    }
  }

  if (by_key) keep_occurring_patterns(table);
  table.pattern_count = index_.size();
  const std::size_t words = plane_words(table.pattern_count);
  table.planes.resize(planes * words);
  index_.write_planes(table.planes.data());
  table.counts.patterns.resize(64 * words);
  if (weighted) table.unweighted.patterns.resize(64 * words);
}

}  // namespace hopfit

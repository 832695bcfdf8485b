#include "data/marginal_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/margins.hpp"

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

std::vector<Column> MarginalTable::row_columns(const TermSet& terms) const {
  std::vector<Column> columns;
  const Word* next = row_planes.data();
  for (const std::uint32_t levels : terms.levels())
    next += columns.emplace_back(Column{next, row_weights.size() / 64, levels, false}).word_count();
  return columns;
}

struct Tabulator::Job {
  const TermSet& terms;
  const Graph& graph;
  const std::vector<bool>& interior;
  std::span<const Column> columns;
  const Weighting& weighting;
  MarginalTable& table;
  std::span<const Column> observed{};  // for a table of gaps
};

void Tabulator::recall_margins(const Job& job, KnownMargins* known) {
  known_.assign(job.terms.size(), nullptr);
  if (known == nullptr || job.weighting.weights.empty() || job.table.has_clamps) return;
  for (TermId t = 0; t < job.terms.size(); ++t) {
    const auto term = job.terms[t];
    if (term.size() <= 2)
      known_[t] = &(*known)[{job.columns[term.front()].words, job.columns[term.back()].words}];
  }
}

void Tabulator::exchange_margins(const Job& job) {
  for (TermId t = 0; t < job.terms.size(); ++t) {
    if (known_[t] == nullptr) continue;
    double* const margins = &job.table.counts.margins[job.terms.offset(t)];
    if (known_[t]->empty()) known_[t]->assign(margins, margins + job.terms.parameter_count(t));
    std::ranges::copy(*known_[t], margins);
  }
}

// On entry `rows` are the used ones.
void Tabulator::find_free_rows(const Job& job, VariableId v, std::size_t first, std::span<Word> rows) {
  if (job.observed.empty()) {
    job.columns[v].drop_missing(rows, first);
    for (const VariableId w : job.graph.neighbours(v)) job.columns[w].drop_missing(rows, first);
    return;
  }
  job.observed[v].drop_missing(rows, first);
  for (std::size_t w = 0; w < rows.size(); ++w) rows[w] ^= job.weighting.used[first + w];
}

// Finds the rows that inform the region, and the planes that spell their patterns.
void Tabulator::select_rows(const Job& job, std::size_t first, std::size_t words) {
  const Word* used = job.weighting.used.data() + first;
  Word* const active = active_.reserve(kStretchWords);
  job.table.has_clamps ? std::fill_n(active, words, 0) : std::copy_n(used, words, active);
  key_planes_.clear();
  Word* next = clamps_.data();
  for (VariableId v = 0; v < job.columns.size(); ++v) {
    const Column& column = job.columns[v];
    if (!job.interior[v]) {
      for (std::uint32_t b = 0; b < column.planes(); ++b) key_planes_.push_back(column.plane(b) + first);
    } else if (job.table.has_clamps) {
      Word* const is_free = next + column.planes() * words;
      std::copy_n(used, words, is_free);
      find_free_rows(job, v, first, {is_free, words});
      for (std::size_t w = 0; w < words; ++w) active[w] |= is_free[w];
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
  TableCounts& rows = weights != nullptr ? job.table.unweighted : job.table.counts;
  const auto count = [&](std::size_t parameter, Planes planes, bool weighs) {
    if (planes.size() <= 3) {  // the last is the active rows
      pairs_.push_back({planes[0], planes[planes.size() / 3], &rows.margins[parameter]});
    } else {
      rows.margins[parameter] += sum_common_rows(planes, words, nullptr);
    }
    if (weighs) job.table.counts.margins[parameter] += sum_common_rows(planes, words, weights);
  };
  indicators_.assign(job.columns, first, words);
  pairs_.clear();
  for (TermId t = 0; t < job.terms.size(); ++t) {
    const bool weighs = weights != nullptr && (known_[t] == nullptr || known_[t]->empty());
    indicators_.for_each_parameter(job.terms, t, active_.data(), [&](std::size_t parameter, Planes planes) {
      count(parameter, planes, weighs);
    });
  }
  const std::array<const Word*, 1> active{active_.data()};
  count(job.terms.parameter_count(), active, weights != nullptr);
  count_pairs(pairs_, active_.data(), words);
  job.table.observations += sum_common_rows(active, words, job.weighting.counts_from(first));
}

// Looks at the first rows. Their share of repeats grows at most in proportion to their number.
bool Tabulator::do_rows_differ(const Job& job, std::size_t planes) {
  constexpr double kFewRepeats = 0.1;
  const std::vector<Word>& used = job.weighting.used;
  const std::size_t words = std::min(plane_words(4 * used.size()), kStretchWords);
  const auto rows = static_cast<double>(64 * used.size());
  const auto sampled = static_cast<double>(64 * words);
  const double allowed = kFewRepeats * sampled * sampled / rows;
  if (job.table.has_clamps || 2 * words > used.size() || allowed < 2 ||
      sum_common_rows(std::array{used.data()}, used.size(), nullptr) < 0.8 * rows) {
    return false;
  }
  select_rows(job, 0, words);
  index_.find(key_planes_, active_.data(), words, patterns_.data());
  const double repeats = sampled - static_cast<double>(index_.size());
  index_.reset(planes);
  return repeats < allowed;
}

void Tabulator::take_rows_as_patterns(const Job& job) {
  MarginalTable& table = job.table;
  const std::vector<Word>& used = job.weighting.used;
  std::vector<double>& ones =
      job.weighting.weights.empty() ? table.counts.patterns : table.unweighted.patterns;
  table.counts.patterns = job.weighting.weights;
  ones.assign(64 * used.size(), 0);
  std::size_t last = 0;
  for_each_row(used.data(), used.size(), [&](std::size_t row) { ones[last = row] = 1; });
  table.pattern_count = last + 1;
  table.planes.clear();
  for (VariableId v = 0; v < job.columns.size(); ++v) {
    for (std::uint32_t b = 0; !job.interior[v] && b < job.columns[v].planes(); ++b)
      table.planes.insert(table.planes.end(), job.columns[v].plane(b),
                          job.columns[v].plane(b) + plane_words(last + 1));
  }
}

void Tabulator::count_rows(const Job& job, std::size_t first, std::size_t words) {
  MarginalTable& table = job.table;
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
}

// Here a row's pattern is its key. The sums are made in turns, so that a run of one key waits less on itself.
void Tabulator::weigh_keys(const Job& job, std::size_t first, std::size_t words) {
  constexpr std::size_t kTurns = 4;
  const double* const weights = job.weighting.weights_from(first);
  std::vector<double>& counts = job.table.counts.patterns;
  sums_.assign(2 * kTurns * counts.size(), 0);
  for (std::size_t row = 0; row < 64 * words; row += kTurns) {
    for (std::size_t turn = 0; turn < kTurns; ++turn)
      sums_[kTurns * keys_[row + turn] + turn] += weights[row + turn];
  }
  const double* const sums = &sums_[kTurns * counts.size()];
  for (std::size_t key = 0; key < counts.size(); ++key)
    counts[key] += std::accumulate(sums + kTurns * key, sums + kTurns * (key + 1), 0.0);
}

// Above a row's pattern, its key has a bit for whether it is active.
void Tabulator::find_keys(std::size_t words) {
  keys_.resize(64 * words);
  key_planes_.push_back(active_.data());
  planes_to_keys(key_planes_, words, keys_.data());
}

void Tabulator::keep_rows(const Job& job, std::size_t first, std::size_t words) const {
  MarginalTable& table = job.table;
  std::copy_n(patterns_.begin(), 64 * words, &table.row_patterns[64 * first]);
  const double* const weights =
      table.design.empty() ? &job.weighting.squares[64 * first] : job.weighting.weights_from(first);
  double* const kept = &table.row_weights[64 * first];
  weights == nullptr ? std::fill_n(kept, 64 * words, 1) : std::copy_n(weights, 64 * words, kept);
  for (std::size_t w = 0; w < words; ++w) {
    const Word unused = ~active_.data()[w];
    for_each_row(&unused, 1, [&, row = 64 * (first + w)](std::size_t bit) {
      table.row_patterns[row + bit] = 0;
      table.row_weights[row + bit] = 0;
    });
  }
}

// A table that is nearly full is kept whole, so that it has the same patterns as the next region's.
void Tabulator::keep_occurring_patterns(MarginalTable& table) {
  std::vector<double>& counts = table.counts.patterns;
  std::vector<double>& rows = table.unweighted.patterns;
  const bool whole = 4 * static_cast<std::size_t>(std::ranges::count(counts, 0.0)) <= counts.size();
  const std::span<std::uint16_t> keys = index_.resize(counts.size());
  std::iota(keys.begin(), keys.end(), 0);
  if (whole) return;
  std::size_t kept = 0;
  for (std::size_t key = 0; key < counts.size(); ++key) {
    keys[kept] = static_cast<std::uint16_t>(key);
    kept += counts[key] != 0 ? 1 : 0;
  }
  for (std::vector<double>* values : {&counts, &rows}) {
    for (std::size_t p = 0; p < std::min(kept, values->size()); ++p) (*values)[p] = (*values)[keys[p]];
    values->resize(std::min(kept, values->size()));
  }
  index_.resize(kept);
  if (table.row_patterns.empty()) return;
  std::fill_n(patterns_.begin(), keys.size(), 0);
  for (std::uint32_t p = 0; p < kept; ++p) patterns_[keys[p]] = p;
  for (std::uint32_t& pattern : table.row_patterns) pattern = patterns_[pattern];
}

void Tabulator::tabulate(const TermSet& terms, const Graph& graph, const std::vector<bool>& interior,
                         std::span<const Column> columns, const Weighting& weighting, MarginalTable& table,
                         KnownMargins* known) {
  run({terms, graph, interior, columns, weighting, table}, known);
}

void Tabulator::tabulate_gaps(const TermSet& terms, const Graph& graph, const std::vector<bool>& interior,
                              std::span<const Column> columns, std::span<const Column> observed,
                              const Weighting& weighting, RegionTables& tables, KnownMargins* known) {
  tables.observed_margins.clear();
  bool has_gaps = false;
  std::vector<Column> chosen;
  for (TermId t = 0; t < terms.size() && !observed.empty(); ++t) {
    chosen.clear();
    for (const VariableId v : terms[t]) {
      chosen.push_back(observed[v]);
      has_gaps |= interior[v] && observed[v].has_missing;
    }
    const bool is_kept =
        (terms.is_generator(t) || chosen.size() == 1) && std::ranges::any_of(chosen, &Column::has_missing);
    std::vector<double> own;
    std::vector<double>& margin = is_kept && known != nullptr && chosen.size() <= 2
                                      ? (*known)[{chosen.front().words, chosen.back().words}]
                                      : own;
    if (is_kept && margin.empty()) margin = observed_margin(chosen, weighting);
    tables.observed_margins.push_back(margin);
  }
  if (has_gaps) return run({terms, graph, interior, columns, weighting, tables.gaps, observed}, nullptr);
  tables.gaps = {};
}

void Tabulator::run(const Job& job, KnownMargins* known) {
  const auto& [terms, graph, interior, columns, weighting, table, observed] = job;
  const bool weighted = !weighting.weights.empty();
  table.has_clamps = !observed.empty() || std::ranges::any_of(columns, &Column::has_missing);
  std::size_t planes = 0;
  for (VariableId v = 0; v < columns.size(); ++v) {
    planes += key_plane_count(terms.levels(v), interior[v], table.has_clamps);
  }
  const bool by_key = planes <= kMaxCountedPlanes;
  index_.reset(planes);
  if (table.has_clamps) clamps_.resize(planes * kStretchWords);
  scratch_.reserve(64 * kStretchWords);
  patterns_.resize(64 * kStretchWords);
  table.counts.patterns.assign(by_key ? std::size_t{1} << planes : 0, 0);
  table.counts.margins.assign(terms.parameter_count() + 1, 0);
  table.unweighted.patterns.assign(weighted ? table.counts.patterns.size() : 0, 0);
  table.unweighted.margins.assign(weighted ? terms.parameter_count() + 1 : 0, 0);
  table.observations = 0;
  const bool keeps_rows = weighting.needs_sandwich();
  table.row_patterns.resize(keeps_rows ? 64 * weighting.used.size() : 0);
  table.row_weights.resize(table.row_patterns.size());
  table.design = weighting.design;
  table.row_planes.clear();
  for (std::size_t v = 0; v < columns.size() && keeps_rows; ++v)
    table.row_planes.insert(table.row_planes.end(), columns[v].plane(0),
                            columns[v].plane(columns[v].planes()));

  const bool by_row = !by_key && do_rows_differ(job, planes);
  recall_margins(job, known);
  for (std::size_t first = 0; first < weighting.used.size(); first += kStretchWords) {
    const std::size_t words = std::min(kStretchWords, weighting.used.size() - first);
    select_rows(job, first, words);
    count_margins(job, first, words);
    if (by_key) {
      TableCounts& rows = weighted ? table.unweighted : table.counts;
      count_patterns(key_planes_, active_.data(), words, scratch_.data(), rows.patterns.data());
      if (weighted || keeps_rows) find_keys(words);
      if (weighted) weigh_keys(job, first, words);
      const std::size_t mask = rows.patterns.size() - 1;
      if (keeps_rows)
        std::ranges::transform(keys_, patterns_.begin(), [&](std::size_t key) { return key & mask; });
    } else if (by_row) {
      if (keeps_rows) std::iota(patterns_.begin(), patterns_.end(), 64 * first);
    } else {
      count_rows(job, first, words);
    }
    if (keeps_rows) keep_rows(job, first, words);
  }

  exchange_margins(job);
  if (by_key) keep_occurring_patterns(table);
  if (by_row) {
    take_rows_as_patterns(job);
  } else {
    table.pattern_count = index_.size();
    table.planes.resize(planes * plane_words(table.pattern_count));
    index_.write_planes(table.planes.data());
  }
  const std::size_t words = plane_words(table.pattern_count);
  table.counts.patterns.resize(64 * words);
  if (weighted) table.unweighted.patterns.resize(64 * words);
}

}  // namespace hopfit

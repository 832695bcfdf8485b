#include "data/row_dependence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <random>
#include "data/bit_kernels.hpp"
#include "data/serial_correlation.hpp"
#include "data/sort_order.hpp"
#include "data/window_counts.hpp"
#include "model/scale.hpp"

namespace hopfit {
namespace {

// A correlation r between neighbouring rows adds about r to a main effect's error, and r^2 to an edge's.
constexpr double kHarmlessCorrelation = 0.04;
constexpr double kHarmlessDrift = 0.75;
constexpr double kHarmlessAlternation = -0.15;
constexpr std::size_t kSmallDesign = 256;  // rows, which often go round its cells in turn
constexpr double kPooledDeviation = 3.1;   // one chance in 1,000
// For one variable among many to decide, it must be plain.
constexpr double kStickyCorrelation = 0.2;
constexpr double kSingleDeviation = 5;

// Evenly spaced, and for keys also the first and last ones. A column is read whole, so long ones are few.
std::vector<VariableId> sampled_variables(const Dataset& data, bool with_ends) {
  const std::size_t all = data.variables.size();
  const std::size_t count =
      std::min(all, std::clamp<std::size_t>((std::size_t{1} << 25) / data.rows, 32, 256));
  std::vector<VariableId> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    chosen.push_back(static_cast<VariableId>(i * all / count));
    if (with_ends)
      chosen.insert(chosen.end(), {static_cast<VariableId>(i), static_cast<VariableId>(all - 1 - i)});
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

// The first rows of some variables, as their agreement is counted.
struct RowSample {
  RowSample(const Dataset& data, std::span<const VariableId> chosen, std::size_t rows)
      : whole(data.source->load(chosen)), halves(rows) {
    for (std::size_t c = 0; c < chosen.size(); ++c)
      columns.push_back(comparable_column(data.variables[chosen[c]], whole[c], halves));
  }

  Columns whole, halves;
  std::vector<Column> columns;
};

// Pairs of neighbouring rows that agree, against the number that a shuffle would give.
struct Agreement {
  void add(double pair_count, double agreeing, double chance) {
    pairs += pair_count;
    agreed += agreeing;
    excess += agreeing - pair_count * chance;
    room += pair_count * (1 - chance);
    variance += pair_count * (1 - chance) * (1 - chance);
  }
  void operator+=(const Agreement& other) {
    excess += other.excess;
    room += other.room;
  }
  double kappa() const { return room > 0 ? excess / room : 0; }
  Agreement beyond(const Agreement& other) const {
    return {pairs, agreed, excess - room * other.kappa(), room, variance + other.variance};
  }
  // A few changes may be those of a key that was not found.
  bool is_plain() const {
    constexpr double kFewChanges = 16;
    return kappa() > kStickyCorrelation &&
           excess > kSingleDeviation * std::sqrt(variance) + kFewChanges / 2 && pairs - agreed >= kFewChanges;
  }

  double pairs = 0, agreed = 0, excess = 0, room = 0, variance = 0;
};

double chance_of(double equal_pairs, double rows) { return rows < 2 ? 1 : equal_pairs / (rows * (rows - 1)); }

class WindowTest {
 public:
  WindowTest(std::span<const Column> columns, std::size_t rows, std::span<const Word> ties)
      : columns_(columns),
        ties_(ties),
        length_(rows < 1000   ? 16
                : rows < 4000 ? 32
                              : 64) {
    cut_windows(rows);
    for (const Column& column : columns) add_column(column);
  }

  bool finds_dependence() const {
    const double kappa = within_.kappa();
    const bool alternates = kappa < kHarmlessAlternation && 64 * ties_.size() > kSmallDesign;
    return has_plain_column() || ((kappa > kHarmlessCorrelation || alternates) && is_clear(within_));
  }
  // What the windows take out of the correlation, times their length, is what it adds to a mean's variance.
  bool finds_drift() const {
    const double added = static_cast<double>(length_) * (overall_.kappa() - within_.kappa());
    return overall_.kappa() > kHarmlessCorrelation && added > kHarmlessDrift && is_clear(overall_);
  }
  bool has_plain_column() const { return std::ranges::any_of(by_column_, &Agreement::is_plain); }
  double correlation() const { return overall_.kappa(); }

  // Whether the same test of other rows finds most of this agreement, and leaves none that matters.
  bool is_matched_by(const WindowTest& other) const {
    for (std::size_t c = 0; c < by_column_.size(); ++c) {
      if (by_column_[c].beyond(other.by_column_[c]).is_plain()) return false;
    }
    const Agreement rest = within_.beyond(other.within_);
    const double kappa = std::abs(rest.kappa());
    return 2 * kappa < std::abs(within_.kappa()) && (kappa < kHarmlessCorrelation || !is_clear(rest));
  }

 private:
  // One starts at every multiple of the length, and at every row that is not tied to the one before.
  void cut_windows(std::size_t rows) {
    Word multiples = 0;
    for (std::size_t bit = 0; bit < 64; bit += length_) multiples |= Word{1} << bit;
    for (std::size_t w = 0; 64 * w < rows; ++w) {
      const Word all = rows_in_word(rows, w);
      for (Word starts = (multiples | ~ties_[w]) & all; starts != 0;) {
        const Word first = starts & -starts;
        starts -= first;
        windows_.push_back({w, ((starts & -starts) - first) & all});
      }
    }
    counts_.resize(windows_.size());
  }

  void add_column(const Column& column) {
    Agreement& own = by_column_.emplace_back();
    level_rows_.assign(column.levels, 0);
    count_windows(column, windows_, counts_.data(), level_rows_.data());
    for (const WindowCounts& counts : counts_)
      own.add(counts.neighbours, counts.agreeing, chance_of(counts.equal, counts.rows));
    within_ += own;
    double rows = 0;
    double equal_pairs = 0;
    for (const std::size_t at_level : level_rows_) {
      const auto count = static_cast<double>(at_level);
      rows += count;
      equal_pairs += count * (count - 1);
    }
    overall_.add(own.pairs, own.agreed, chance_of(equal_pairs, rows));
  }

  // The variables depend on each other, so the noise is taken from how many of them change at each row.
  bool is_clear(const Agreement& pooled) const {
    std::vector<double> changes(64 * ties_.size());
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      for (std::size_t w = 0; w < ties_.size(); ++w) {
        const Word holes = columns_[c].has_missing ? columns_[c].missing()[w] : 0;
        const Word changed = changes_in(columns_[c], w) & ties_[w] & ~(holes | holes << 1);
        for_each_row(&changed, 1, [&](std::size_t bit) { ++changes[64 * w + bit]; });
      }
    }
    double pairs = 0;
    double sum = 0;
    double squares = 0;
    for_each_row(ties_.data(), ties_.size(), [&](std::size_t row) {
      ++pairs;
      sum += changes[row];
      squares += changes[row] * changes[row];
    });
    return std::abs(pooled.excess) > kPooledDeviation * std::sqrt(std::max(squares - sum * sum / pairs, 1.0));
  }

  std::span<const Column> columns_;
  std::span<const Word> ties_;
  std::size_t length_;
  std::vector<RowWindow> windows_;
  std::vector<WindowCounts> counts_;
  std::vector<std::size_t> level_rows_;
  Agreement within_, overall_;
  std::vector<Agreement> by_column_;
};

// Rows that are sorted on something unseen stay alike over much of the file, and those of a series do not.
bool forgets(std::span<const Column> columns, std::size_t rows) {
  const std::array lags{std::size_t{1}, rows / 24, rows / 20, rows / 16, rows / 12};
  double near = 0;
  double far = 0;
  for (const Column& column : columns) {
    const std::vector<double> curve = kappas_at(column, rows, lags);
    near += curve[0];
    far += std::accumulate(curve.begin() + 1, curve.end(), 0.0) / (lags.size() - 1);
  }
  return 3 * far < near;
}

// For each row, a random one with the same level of the key.
std::vector<std::size_t> shuffle_within(const Column& key, std::size_t rows) {
  std::vector<std::size_t> places(rows);
  std::iota(places.begin(), places.end(), 0);
  std::vector<std::size_t> drawn = places;
  std::ranges::shuffle(drawn, std::mt19937_64(rows));
  const auto level = [&](std::size_t row) { return key.at(row); };
  std::ranges::stable_sort(places, {}, level);
  std::ranges::stable_sort(drawn, {}, level);
  std::vector<std::size_t> order(rows);
  for (std::size_t i = 0; i < rows; ++i) order[places[i]] = drawn[i];
  return order;
}

// A last key may leave too few ties to test, as a score within sites does. Neighbours then stay alike when
// rows with one score change sites. With a wave or a household's number in place of the score, they do not.
std::optional<std::size_t> explaining_key(std::span<const Column> columns, std::size_t rows,
                                          const SortKeys& keys, const Columns& others) {
  for (std::size_t k = 0; k < others.size(); ++k) {
    if (!keys.is_recurring_key(others[k])) continue;
    const std::vector<std::size_t> order = shuffle_within(others[k], rows);
    Columns store(rows);
    std::vector<Column> moved;
    for (const Column& column : columns) {
      store.add_rows_of(column, order);
      moved.push_back(store[moved.size()]);
    }
    if (WindowTest(columns, rows, keys.ties()).is_matched_by(WindowTest(moved, rows, keys.ties()))) return k;
  }
  return std::nullopt;
}

std::vector<std::span<const double>> scores_of(const Dataset& data, std::span<const VariableId> chosen) {
  std::vector<std::span<const double>> scores(chosen.size());
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    if (is_scored(data.variables[chosen[c]])) scores[c] = data.variables[chosen[c]].scores;
  }
  return scores;
}

// The first power of 2 at which the sticky variables, or else all, have lost their correlation.
std::size_t memory_of(std::span<const Column> columns, std::size_t rows) {
  constexpr double kForgotten = 0.03;
  std::vector<std::size_t> lags;
  for (std::size_t lag = 1; 4 * lag <= rows; lag *= 2) lags.push_back(lag);
  std::vector<std::vector<double>> curves;
  for (std::size_t c = 0; c < columns.size() && !lags.empty(); ++c)
    curves.push_back(kappas_at(columns[c], rows, lags));
  const auto is_loose = [](const std::vector<double>& curve) { return curve[0] <= kStickyCorrelation; };
  if (!std::ranges::all_of(curves, is_loose)) std::erase_if(curves, is_loose);
  const auto count = static_cast<double>(curves.size());
  const double noise = 2 / std::sqrt(count * static_cast<double>(rows));
  for (std::size_t i = 0; i < lags.size(); ++i) {
    double sum = 0;
    for (const std::vector<double>& curve : curves) sum += curve[i];
    if (sum / count < std::max(kForgotten, noise)) return lags[i];
  }
  return std::max<std::size_t>(rows / 4, 1);
}

}  // namespace

RowDependence measure_dependence(const Dataset& data, const std::function<Columns(std::size_t)>& others) {
  constexpr std::size_t kFewestRows = 30;
  constexpr std::size_t kCells = std::size_t{1} << 19;
  if (data.rows < kFewestRows) return {};
  const std::vector<VariableId> tested = sampled_variables(data, false);
  const std::size_t rows = std::min(data.rows, std::clamp<std::size_t>(kCells / tested.size(), 4096, 16384));
  const RowSample sample(data, tested, rows);
  SortKeys keys(rows);
  const WindowTest plain(sample.columns, rows, keys.ties());
  RowDependence found{.correlation = plain.correlation()};
  const bool is_local = plain.finds_dependence();
  if (!is_local && !plain.finds_drift()) return found;

  const std::vector<VariableId> chosen = sampled_variables(data, true);
  const Columns candidates = data.source->load(chosen);
  const std::vector<std::span<const double>> scores = scores_of(data, chosen);
  const auto still_depends = [&] {
    if (!is_local) return false;
    const WindowTest test(sample.columns, rows, keys.ties());
    // What follows a clock drifts a little within each window.
    return keys.has_clock() ? test.has_plain_column() : test.finds_dependence();
  };
  const bool has_key = keys.extend(candidates, scores, {}) || keys.has_clock();
  bool depends = has_key ? still_depends() : is_local || forgets(sample.columns, rows);
  found.drifts = !has_key && !depends;
  found.order = RowOrder::kSorted;
  if (!depends || lists_cells_in_turn(sample.whole, rows)) return found;

  const Columns outside = others(rows);
  if (keys.extend(candidates, scores, outside)) depends = still_depends();
  if (depends) found.other_key = explaining_key(sample.columns, rows, keys, outside);
  if (depends && !found.other_key) {
    found.order = RowOrder::kSerial;
  } else if (!keys.other_keys().empty()) {
    found.other_key = keys.other_keys()[0];
  }
  return found;
}

// Short blocks miss some of the dependence, and few give rough errors.
SerialBlocks serial_blocks(const Dataset& data) {
  constexpr std::size_t kMemoriesInABlock = 6;
  constexpr std::size_t kMostBlocks = 200;
  SerialBlocks blocks;
  const std::size_t rows = std::min<std::size_t>(data.rows, 1 << 18);
  blocks.memory = memory_of(RowSample(data, sampled_variables(data, false), rows).columns, rows);
  const std::size_t fewest = std::min(data.rows, std::clamp<std::size_t>(data.rows / 8, 6, 16));
  blocks.count = std::clamp(data.rows / (kMemoriesInABlock * blocks.memory), fewest, kMostBlocks);
  blocks.of_row.resize(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row)
    blocks.of_row[row] = static_cast<std::uint32_t>(row * blocks.count / data.rows);
  return blocks;
}

}  // namespace hopfit

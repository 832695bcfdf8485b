#include "estimate/missingness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "data/margins.hpp"
#include "region/vertex_set.hpp"

namespace hopfit {
namespace {

double sum_of(std::span<const double> counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

// A two-by-two table: `both` rows are among the `first` and among the `second`, out of `all`.
struct TwoByTwo {
  double both, first, second, all;

  double least_expected() const {
    return std::min(first, all - first) * std::min(second, all - second) / all;
  }
  double squared_correlation() const {
    return std::pow(both * all - first * second, 2) / (first * (all - first) * second * (all - second));
  }
  // Its far tail stays near the chi-square's where counts are small, which Pearson's does not.
  double deviance() const {
    const auto cell = [&](double count, double row, double column) {
      return count > 1e-9 ? 2 * count * std::log(count * all / (row * column)) : 0;
    };
    return cell(both, first, second) + cell(first - both, first, all - second) +
           cell(second - both, all - first, second) +
           cell(all - first - second + both, all - first, all - second);
  }
};

class MissingnessTest {
 public:
  MissingnessTest(const Dataset& data, const Graph& graph, const Weighting& weighting)
      : data_(data),
        graph_(graph),
        weighting_(weighting),
        lacking_(weighting),
        near_set_(graph.size()),
        margins_(graph.size()),
        total_(weighting.total()) {}

  void add(VariableId v) {
    find_near(v);
    const Columns columns = data_.source->load(near_);
    for (std::size_t w = 0; w < lacking_.used.size(); ++w)
      lacking_.used[w] = weighting_.used[w] & columns[0].missing()[w];
    const double lacking = lacking_.total();
    double excess = 0;
    double copies = 1;  // how many variables' tests repeat these, by being missing in the same rows
    for (std::size_t c = 1; c < columns.size(); ++c) {
      std::vector<double>& margin = margins_[near_[c]];
      if (margin.empty()) margin = observed_margin({&columns[c], 1}, weighting_);
      const std::vector<double> among_lacking = observed_margin({&columns[c], 1}, lacking_);
      excess += compare(margin, among_lacking, {v, near_[c]});
      const TwoByTwo together{lacking - sum_of(among_lacking), lacking, total_ - sum_of(margin), total_};
      if (together.least_expected() > kNextToNoRows) copies += together.squared_correlation();
    }
    excess_ += excess;
    excess_variance_ += copies * excess * excess;
  }

  // The variables' tests are correlated in unknown ways, so the pooled one is scaled by its own squares.
  std::optional<MissingnessCause> verdict() const {
    // After Bonferroni's correction. A false alarm costs only the time of EM.
    constexpr double kLevel = 0.02;
    constexpr double kPooledLimit = 2.5;
    const bool one_is_clear = tests_ * std::erfc(std::sqrt(largest_ / 2)) < kLevel;
    return one_is_clear || excess_ > kPooledLimit * std::sqrt(excess_variance_) ? clearest_ : std::nullopt;
  }

 private:
  static constexpr double kNextToNoRows = 1e-9;

  // Beyond the neighbours only so many, since through a hub everything is near.
  void find_near(VariableId v) {
    constexpr int kSteps = 3;
    constexpr std::size_t kMostNear = 200;
    near_set_.clear();
    near_set_.insert(v);
    near_.assign(1, v);
    std::size_t next = 0;
    for (int step = 0; step < kSteps; ++step) {
      for (const std::size_t end = near_.size(); next < end; ++next) {
        for (const VariableId w : graph_.neighbours(near_[next])) {
          if (step > 0 && near_.size() >= kMostNear) return;
          if (near_set_.insert(w)) near_.push_back(w);
        }
      }
    }
  }

  // Tests each level against the others. Returns Pearson's statistic less its mean, without the rare levels.
  double compare(std::span<const double> margin, std::span<const double> among_lacking,
                 MissingnessCause pair) {
    constexpr double kFewestExpected = 3;
    const double all = sum_of(margin);
    const double lacking = sum_of(among_lacking);
    const bool is_binary = margin.size() == 2;
    double excess = 0;
    for (std::size_t level = is_binary ? 1 : 0; level < margin.size(); ++level) {
      const TwoByTwo table{among_lacking[level], lacking, margin[level], all};
      if (!(table.least_expected() > kNextToNoRows)) continue;
      ++tests_;
      const double pearson = (all - 1) * table.squared_correlation();
      if (table.least_expected() >= kFewestExpected)
        excess += (pearson - 1) * (is_binary ? 1 : 1 - margin[level] / all);
      if (3 * pearson < largest_) continue;  // the deviance is seldom twice as large
      if (const double deviance = table.deviance(); deviance > largest_) {
        largest_ = deviance;
        clearest_ = pair;
      }
    }
    return excess;
  }

  const Dataset& data_;
  const Graph& graph_;
  const Weighting& weighting_;
  Weighting lacking_;  // uses the rows that lack the current variable
  VertexSet near_set_;
  std::vector<VariableId> near_;
  std::vector<std::vector<double>> margins_;  // by variable, once needed
  double total_, tests_ = 0, largest_ = 0, excess_ = 0, excess_variance_ = 0;
  std::optional<MissingnessCause> clearest_;
};

}  // namespace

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

std::optional<MissingnessCause> find_missingness_cause(const Dataset& data, const Graph& graph,
                                                       const Weighting& weighting,
                                                       const std::vector<bool>& has_missing) {
  MissingnessTest test(data, graph, weighting);
  for (VariableId v = 0; v < graph.size(); ++v) {
    if (has_missing[v]) test.add(v);
  }
  return test.verdict();
}

}  // namespace hopfit

#include "groups/differences.hpp"

#include <algorithm>

#include <functional>
#include <utility>
#include "fit/fit_statistics.hpp"
#include "groups/vertex_tests.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

struct GroupTestTask {
  static constexpr std::string_view kKind = "groups";
  using Round = NoRound;
  using Request = VariableId;
  using Result = std::vector<EndTest>;

  Result run(const Round& /*round*/, const Request& v) const {
    return test_vertex({*terms, scores, columns, groups[0], *weighting}, v, rules);
  }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms, scores, columns, groups, weighting, rules);
  }

  Lent<TermSet> terms;
  std::vector<GroupScores> scores;
  Columns columns, groups;
  Lent<Weighting> weighting;
  VertexTestRules rules;
};

// A chi-square over its df as a normal deviate (Wilson and Hilferty), so that terms of any size compare.
double deviate_of(double ratio, double df) {
  return (std::cbrt(ratio) - 1 + 2 / (9 * df)) * std::sqrt(4.5 * df);
}

// Takes in the ends' tests, and keeps of each resample its largest deviate and its sum over the terms.
class DifferenceTally {
 public:
  DifferenceTally(const TermSet& terms, std::size_t resamples)
      : terms_(terms), ends_(terms.size()), largest_(resamples + 1, -HUGE_VAL), sums_(resamples + 1) {}

  void add(EndTest end) {
    std::vector<EndTest>& ends = ends_[end.term];
    const TermId term = ends.emplace_back(std::move(end)).term;
    if (ends.size() == terms_[term].size()) add_term(term, std::exchange(ends, {}));
  }

  Differences finish() {
    std::ranges::sort(result_.terms, {}, &Difference::term);
    const auto count = static_cast<double>(largest_.size());
    std::vector<double> sorted(largest_.begin() + 1, largest_.end());
    std::ranges::sort(sorted);
    for (Difference& term : result_.terms) {
      if (term.df == 0) continue;
      const double beyond = at_least(sorted, deviate_of(term.statistic / term.df, term.df));
      term.adjusted_p_value = std::max(term.p_value, (1 + beyond) / count);
    }
    std::vector<double> ranks = ranks_of(largest_);
    std::ranges::transform(ranks, ranks_of(sums_), ranks.begin(),
                           [](double a, double b) { return std::min(a, b); });
    result_.overall_p_value =
        static_cast<double>(std::ranges::count_if(ranks, [&](double rank) { return rank <= ranks[0]; })) /
        count;
    return std::move(result_);
  }

 private:
  static double at_least(const std::vector<double>& sorted, double value) {
    return static_cast<double>(sorted.end() - std::ranges::lower_bound(sorted, value));
  }

  static std::vector<double> ranks_of(std::vector<double> values) {
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    for (double& value : values) value = at_least(sorted, value);
    return values;
  }

  void add_term(TermId term, std::vector<EndTest> ends) {
    Difference& found = result_.terms.emplace_back(Difference{term});
    std::erase_if(ends, [](const EndTest& end) { return end.df == 0; });
    if (ends.empty()) return;
    const auto mean = [&](const auto& value) {
      double sum = 0;
      for (const EndTest& end : ends) sum += std::invoke(value, end);
      return sum / static_cast<double>(ends.size());
    };
    found.df = std::ranges::max(ends, {}, &EndTest::df).df;
    found.statistic = found.df * mean(&EndTest::ratio);
    found.p_value = chi_square_p_value(found.statistic, found.df);
    found.std_error = mean(&EndTest::std_error);
    if (!std::isnan(found.std_error)) found.difference = mean(&EndTest::difference);
    for (std::size_t r = 0; r < largest_.size(); ++r) {
      const double ratio =
          mean([&](const EndTest& end) { return r == 0 ? end.null_ratio : end.resampled[r - 1]; });
      largest_[r] = std::max(largest_[r], deviate_of(ratio, found.df));
      sums_[r] += ratio * std::sqrt(found.df);
    }
  }

  const TermSet& terms_;
  std::vector<std::vector<EndTest>> ends_;  // of the terms that wait for more
  std::vector<double> largest_, sums_;      // the data's, and then each resample's
  Differences result_;
};

}  // namespace

Differences test_differences(const GroupedRows& data, std::size_t resamples, std::uint64_t seed) {
  constexpr double kFalseAlarm = 0.05;
  constexpr double kSecondsForARowAndParameter = 5e-7;
  const TermSet& terms = data.terms;
  const std::size_t rows = data.columns.rows();
  GroupTestTask task{
      terms,          data.scores,
      data.columns,   Columns(rows),
      data.weighting, {resamples, seed, std::log(static_cast<double>(terms.size()) / kFalseAlarm)}};
  std::ranges::copy_n(data.groups.words, static_cast<std::ptrdiff_t>(data.groups.word_count()),
                      task.groups.add(data.groups.levels, data.groups.has_missing).begin());
  DifferenceTally tally(terms, resamples);
  const Shards shards{
      .count = terms.variable_count(),
      .seconds = kSecondsForARowAndParameter * static_cast<double>(rows * terms.parameter_count()),
      .is_logged = true};
  Sharded(task).map_reduce(shards, {}, [&](std::size_t, std::vector<EndTest>&& ends) {
    for (EndTest& end : ends) tally.add(std::move(end));
  });
  return tally.finish();
}

}  // namespace hopfit

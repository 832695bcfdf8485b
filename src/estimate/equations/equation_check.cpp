#include "estimate/equations/equation_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "estimate/equations/graph_parts.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/missing.hpp"
#include "inference/sampling/sampler.hpp"

namespace hopfit {
namespace {

// Each of the three kinds of statistic gets this chance of a false alarm.
constexpr double kFalseAlarm = 0.01;

// The z that a normal deviate passes, either way, with this chance (Abramowitz and Stegun 26.2.22).
double two_sided_limit(double chance) {
  const double t = std::sqrt(-2 * std::log(chance / 2));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

// One statistic of one part, over the chains and the looks at them.
class ChainStatistic {
 public:
  explicit ChainStatistic(std::size_t chains) : sums_(chains) {}

  void add(const BlockValues& values) {
    if (looks_++ == 0) origin_ = values[0];
    for (std::size_t chain = 0; chain < sums_.size(); ++chain) {
      sums_[chain] += static_cast<float>(values[chain] - origin_);
      squares_ += std::pow(values[chain] - origin_, 2);
    }
  }

  double variance() const { return squares_ / (looks_ * chains()) - std::pow(offset(), 2); }

  // A few chains in a false mode would swell the model's variance enough to hide themselves, so the data's
  // bounds it.
  double deviation(double target, double data_variance, double rows) const {
    constexpr double kMostVarianceRatio = 3;
    double between = 0;
    for (const double sum : sums_) between += std::pow(sum / looks_ - offset(), 2) / (chains() - 1);
    const double cap = std::min(1.0, kMostVarianceRatio * data_variance / variance());
    const double noise = between * cap / chains() + std::max(data_variance, cap * variance()) / rows;
    if (!(noise > 0)) return 0;
    const double t = (origin_ + offset() - target) / std::sqrt(noise);
    return t / (1 + std::min(t * t + 1, 30.0) / (4 * chains()));  // as a normal deviate, from Student's
  }

 private:
  double chains() const { return static_cast<double>(sums_.size()); }
  double offset() const { return std::accumulate(sums_.begin(), sums_.end(), 0.0) / (looks_ * chains()); }

  std::vector<float> sums_;
  double origin_ = 0, squares_ = 0, looks_ = 0;
};

// The log-weight of each part under some parameters: the model's, or those of independence.
struct PartStatistics {
  PartStatistics(const TermSet& terms, std::span<const double> parameters, const GraphParts& graph_parts,
                 std::span<const double> targets)
      : parts(graph_parts), expected(parts.sums_by_part(terms, parameters, targets)) {}

  void look(const FullConditionals& weights, GibbsChains& chains, std::vector<ChainStatistic>& into) const {
    into.resize(parts.members.size(), ChainStatistic(chains.rows()));
    for (std::size_t p = 0; p < into.size(); ++p)
      into[p].add(log_weights(weights, chains.planes(), parts.members[p], chains.rows()));
  }

  const GraphParts& parts;
  std::vector<double> expected;
  std::vector<ChainStatistic> in_data, in_chains;
};

// The main effects alone, with the log-odds of the data's shares: a row's log-weight says how common its
// values are.
FullConditionals independence_conditionals(const TermSet& terms, const Frequencies& frequencies) {
  Ragged<VariableId> mains;
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    if (terms.levels(v) > 1) mains.push_back({v});
  }
  const TermSet alone(terms.levels(), std::move(mains));
  return {alone, independence_parameters(alone, frequencies)};
}

class EquationChecker {
 public:
  EquationChecker(Equations& equations, std::span<const double> parameters,
                  std::span<const RegionOutcome> regions)
      : equations_(equations),
        terms_(equations.terms),
        parameters_(parameters),
        parts_(terms_, regions),
        model_(terms_, parameters) {
    result_.has_collapsed = result_.fails = std::vector<bool>(terms_.variable_count());
  }

  EquationCheck check(double work, std::uint64_t seed) {
    constexpr double kSweepsOfACheck = 60;
    constexpr int kSlowSweeps = 96;
    if (parts_.members.empty()) return std::move(result_);
    const bool is_wide = work >= kSweepsOfACheck * model_.sweep_cost();
    const double rows_to_complete = std::clamp(work / model_.sweep_cost() / 20, 1.0, 32.0);
    equations_.complete(parameters_, kBlockRows * static_cast<std::size_t>(rows_to_complete), seed);
    GibbsChains chains(model_, seed, 0, is_wide ? kBlockRows : GibbsChains::kNarrow);
    chains.load(equations_.rows(chains.rows(), seed));
    const std::vector<double> targets = equations_.targets(parameters_);
    PartStatistics fit(terms_, parameters_, parts_, targets);
    PartStatistics rarity(terms_, independence_parameters(terms_, equations_.frequencies), parts_, targets);
    const FullConditionals independence = independence_conditionals(terms_, equations_.frequencies);
    fit.look(model_, chains, fit.in_data);
    rarity.look(independence, chains, rarity.in_data);

    const Sampler sampler(terms_, parameters_, chains, Effort::brisk(model_, is_wide ? 200 : 25),
                          chains.rows());
    share_among_modes(sampler, chains);
    sampler.sweep(chains, sampler.is_slow() ? kSlowSweeps : sampler.pilot_sweeps() / 3);
    const int looks = is_wide ? 8 : 3;
    std::vector<std::uint32_t> counts(model_.state_planes());
    for (int look = 0; look < looks; ++look) {
      sampler.sweep(chains, sampler.is_slow() ? 6 : 2);
      fit.look(model_, chains, fit.in_chains);
      rarity.look(independence, chains, rarity.in_chains);
      for (std::size_t p = 0; p < counts.size(); ++p) counts[p] += chains.planes()[p].count();
    }
    // An error in a mode's share moves every chain alike, as a smaller sample of the data would.
    const double rows =
        1 / (1 / equations_.rows_behind_means() + 4 * std::pow(std::min(sampler.share_error(), 0.05), 2));
    judge_parts(fit, rows);
    judge_parts(rarity, rows);
    const auto draws = static_cast<double>(chains.rows());
    judge_shares(counts, draws * looks, 1 / (1 / (sampler.is_slow() ? draws : 1.5 * draws) + 1 / rows),
                 targets);
    parts_.spread_through_components(result_.fails);
    parts_.spread_through_components(result_.has_collapsed);
    return std::move(result_);
  }

 private:
  void record(double deviation, double allowed, VariableId v) {
    deviation = std::abs(deviation);
    if (deviation > allowed) result_.fails[v] = true;
    if (deviation * result_.allowed <= result_.deviation * allowed) return;
    result_.deviation = deviation;
    result_.allowed = allowed;
  }

  void judge_parts(const PartStatistics& statistics, double rows) {
    const double allowed = two_sided_limit(kFalseAlarm / static_cast<double>(parts_.members.size()));
    for (std::size_t p = 0; p < parts_.members.size(); ++p) {
      record(
          statistics.in_chains[p].deviation(statistics.expected[p], statistics.in_data[p].variance(), rows),
          allowed, parts_.members[p][0]);
    }
  }

  // The arcsine makes a share's variance 1 / (4 n), and 3 / 8 of a draw keeps that so near 0 and 1
  // (Anscombe).
  void judge_shares(std::span<const std::uint32_t> counts, double draws, double worth,
                    std::span<const double> targets) {
    const double allowed = two_sided_limit(kFalseAlarm / static_cast<double>(counts.size()));
    const double scale = 2 * std::sqrt(worth);
    const auto angle = [&](double share) {
      return std::asin(std::sqrt((share * worth + 0.375) / (worth + 0.75)));
    };
    const auto compare = [&](VariableId v, double share, double target) {
      target = std::clamp(target, 0.0, 1.0);
      const double gap = std::abs(share - target);
      const double deviation = gap * scale < 0.5 ? 0 : scale * (angle(std::max(share, 0.0)) - angle(target));
      record(deviation, allowed, v);
      if (gap > kCollapsedDrift && std::abs(deviation) > allowed)
        result_.has_collapsed[v] = result_.collapsed = true;
      if (gap > result_.drift) result_.drifting = v;
      result_.drift = std::max(result_.drift, gap);
    };
    for (const VariableId v : parts_.members.items()) {
      const std::size_t main = terms_.offset(terms_.find({&v, 1}));
      double share_left = 1;
      double target_left = 1;
      for (std::uint32_t l = 0; l + 1 < terms_.levels(v); ++l) {
        const double share = counts[model_.first_plane[v] + l] / draws;
        compare(v, share, targets[main + l]);
        share_left -= share;
        target_left -= targets[main + l];
      }
      if (terms_.levels(v) > 2) compare(v, share_left, target_left);
    }
  }

  Equations& equations_;
  const TermSet& terms_;
  std::span<const double> parameters_;
  GraphParts parts_;
  FullConditionals model_;
  EquationCheck result_;
};

}  // namespace

EquationCheck check_equations(Equations& equations, std::span<const double> parameters,
                              std::span<const RegionOutcome> regions, double work, std::uint64_t seed) {
  return EquationChecker(equations, parameters, regions).check(work, seed);
}

}  // namespace hopfit

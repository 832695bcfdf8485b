#include "estimate/equations/equation_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "estimate/equations/feature_moments.hpp"
#include "estimate/equations/graph_parts.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/missing.hpp"
#include "inference/sampling/sampler.hpp"
#include "machine/control.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

// Each of the four kinds of statistic gets this chance of a false alarm.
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
    const double mean = offset();
    double between = 0;
    for (const double sum : sums_) between += std::pow(sum / looks_ - mean, 2) / (chains() - 1);
    const double cap = std::min(1.0, kMostVarianceRatio * data_variance / variance());
    const double noise = between * cap / chains() + std::max(data_variance, cap * variance()) / rows;
    if (!(noise > 0)) return 0;
    const double t = (origin_ + mean - target) / std::sqrt(noise);
    return t / (1 + std::min(t * t + 1, 30.0) / (4 * chains()));  // as a normal deviate, from Student's
  }

 private:
  double chains() const { return static_cast<double>(sums_.size()); }
  double offset() const { return std::accumulate(sums_.begin(), sums_.end(), 0.0) / (looks_ * chains()); }

  std::vector<float> sums_;
  double origin_ = 0, squares_ = 0, looks_ = 0;
};

// Two statistics of each part: its log-weight under the model, and under independence, which says how common
// a row's values are.
class PartStatistics {
 public:
  PartStatistics(const Ragged<double>& log_odds, const GraphParts& parts)
      : log_odds_(log_odds), parts_(parts) {}

  void look(GibbsChains& chains) {
    fit.resize(parts_.members.size(), ChainStatistic(chains.rows()));
    rarity.resize(fit.size(), ChainStatistic(chains.rows()));
    for (std::size_t p = 0; p < fit.size(); ++p) {
      fit[p].add(log_weights(chains.conditionals(), chains.planes(), parts_.members[p], chains.rows()));
      BlockValues sums{};
      for (const VariableId v : parts_.members[p]) {
        const std::span<const double> log_odds = log_odds_[v];
        for (std::size_t l = 0; l < log_odds.size(); ++l)
          for_each_row(chains.planes(v)[l].data(), chains.rows() / 64,
                       [&, value = log_odds[l]](std::size_t row) { sums[row] += value; });
      }
      rarity[p].add(sums);
    }
  }

  std::vector<ChainStatistic> fit, rarity;

 private:
  const Ragged<double>& log_odds_;  // by variable, under independence
  const GraphParts& parts_;
};

// What the check needs of a Sampler.
struct ModeSurvey {
  ModeMoves moves;
  bool is_slow = false;
  int pilot_sweeps = 0;
  double share_error = 0;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(moves, is_slow, pilot_sweeps, share_error);
  }
};

class EquationChecker {
 public:
  EquationChecker(Equations& equations, std::span<const double> parameters,
                  std::span<const RegionOutcome> regions)
      : equations_(equations),
        terms_(equations.terms),
        parameters_(parameters),
        parts_(terms_, regions),
        model_(terms_, parameters),
        in_data_(log_odds_, parts_),
        in_chains_(log_odds_, parts_) {
    for (VariableId v = 0; v < terms_.variable_count(); ++v)
      log_odds_.push_back(independence_log_odds(equations.frequencies[v]));
    result_.has_collapsed = result_.fails = std::vector<bool>(terms_.variable_count());
  }

  EquationCheck check(double work, std::uint64_t seed) {
    constexpr double kSweepsOfACheck = 60;
    if (parts_.members.empty()) return std::move(result_);
    const bool is_wide = work >= kSweepsOfACheck * model_.sweep_cost();
    const double blocks_to_complete = std::clamp(work / model_.sweep_cost() / 20, 1.0, 32.0);
    equations_.complete(parameters_, kBlockRows * static_cast<std::size_t>(blocks_to_complete), seed);
    key_ = to_bytes(std::vector(parameters_.begin(), parameters_.end()), work, seed);
    Stage stage("test", 4);
    GibbsChains chains(model_, seed, 0, is_wide ? kBlockRows : GibbsChains::kNarrow);
    chains.load(equations_.rows(chains.rows(), seed));
    const ModeMoves moves = watch(chains, stage);

    const std::vector<double> targets = equations_.targets(parameters_);
    judge_parts(in_chains_.fit, in_data_.fit, parts_.sums_by_part(terms_, parameters_, targets));
    judge_parts(
        in_chains_.rarity, in_data_.rarity,
        parts_.sums_by_part(terms_, independence_parameters(terms_, equations_.frequencies), targets));
    judge_shares(targets);
    if (equations_.restriction == nullptr) judge_interactions(targets);
    for (const ModalGroup& group : moves.groups()) judge_unweighed_modes(group, chains.next_seed(), stage);
    parts_.spread_through_components(result_.fails);
    parts_.spread_through_components(result_.has_collapsed);
    return std::move(result_);
  }

 private:
  // They start at rows of the data, which give the statistics' spread there.
  ModeMoves watch(GibbsChains& chains, Stage& stage) {
    constexpr int kSlowSweeps = 96;
    const std::size_t rows = chains.rows();
    const bool is_wide = rows == kBlockRows;
    in_data_.look(chains);
    stage.advance(0.2);
    const ModeSurvey survey = survey_modes(chains);
    if (is_wide && survey.is_slow && !survey.moves.has_jumps()) tiles_ = equations_.tiles();
    stage.reach(1);
    // Chains drift more slowly in tiles, whose borders are held.
    const int sweeps = !survey.is_slow ? survey.pilot_sweeps / 3 : tiles_ ? 3 * kSlowSweeps / 2 : kSlowSweeps;
    settle(sweeps, chains, stage, [&](int turn, int some) {
      sweep(survey.moves, chains, turn, some);
      return false;
    });
    stage.reach(2);
    const int looks = is_wide ? 8 : 3;
    shares_.resize(terms_.parameter_count());
    for (int look = 0; look < looks; ++look) {
      sweep(survey.moves, chains, look, survey.is_slow ? 6 : 2);
      in_chains_.look(chains);
      stage.advance(1.0 / looks);
      const std::vector<double> counts = feature_sums(terms_, chains.columns(), nullptr);
      for (std::size_t j = 0; j < shares_.size(); ++j)
        shares_[j] += static_cast<float>(counts[j]) / static_cast<float>(rows * looks);
    }
    draws_ = static_cast<double>(rows) * (survey.is_slow ? 1 : 1.5);
    // An error in a mode's share moves every chain alike, as a smaller sample of the data would.
    rows_ = 1 / (1 / equations_.rows_behind_means() + 4 * std::pow(std::min(survey.share_error, 0.05), 2));
    return survey.moves;
  }

  // Also shares the chains among the modes.
  ModeSurvey survey_modes(GibbsChains& chains) {
    Resumable step("test", key_);
    ModeSurvey survey;
    if (step.restore(survey, chains)) return survey;
    const Sampler sampler = sampler_for(chains);
    share_among_modes(sampler, chains);
    survey = {sampler, sampler.is_slow(), sampler.pilot_sweeps(), sampler.share_error()};
    step.offer(survey, chains);
    step.keep(survey, chains);
    return survey;
  }

  // A narrow search shows far sooner that a large model is beyond a wide one.
  Sampler sampler_for(GibbsChains& chains) const {
    const bool is_wide = chains.rows() == kBlockRows;
    const Effort effort = Effort::brisk(model_, is_wide ? 200 : 25);
    if (is_wide && model_.size() >= kLargeGroup) {
      GibbsChains examples(model_, chains.next_seed(), 0, GibbsChains::kNarrow);
      std::ranges::copy(chains.planes(), examples.planes().begin());
      Sampler narrow(terms_, parameters_, examples, Effort::brisk(model_, 25));
      if (narrow.is_mostly_unweighable(model_.size())) return narrow;
    }
    return {terms_, parameters_, chains, effort, chains.rows()};
  }

  void sweep(const ModeMoves& moves, GibbsChains& chains, int turn, int sweeps) const {
    tiles_ != nullptr ? tiles_->sweep(chains, parameters_, turn, sweeps) : moves.sweep(chains, sweeps);
  }

  // Many sweeps, which can be stopped and resumed. They are one part of the stage. take(turn, sweeps) makes a
  // few, and returns whether that is enough.
  void settle(int sweeps, GibbsChains& chains, Stage& stage, const std::function<bool(int, int)>& take) {
    const int at_once = std::max(sweeps / 20, 8);
    Resumable step("test", key_, ++settlings_);
    int done = 0;
    for (step.restore(done, chains); done < sweeps;) {
      step.offer(done, chains);
      done = take(done / at_once, std::min(at_once, sweeps - done)) ? sweeps : done + at_once;
      stage.advance(std::min(1.0, static_cast<double>(at_once) / sweeps));
    }
    step.keep(done, chains);
  }

  std::uint32_t commonest_level(VariableId v) const {
    const auto shares = equations_.frequencies[v];
    return static_cast<std::uint32_t>(std::ranges::max_element(shares) - shares.begin());
  }

  // Half of the rows for the centre with the fewest of the data's commonest levels, and half for the most.
  Tags extreme_centres(const Centres& centres, std::size_t rows) const {
    std::vector<double> totals(centres.count);
    for (std::size_t i = 0; i < centres.variables.size(); ++i) {
      const VariableId v = centres.variables[i];
      const std::uint32_t commonest = commonest_level(v);
      for (std::size_t c = 0; c < centres.count; ++c)
        totals[c] += std::exp(centres.logs[i][(c + 1) * terms_.levels(v) + commonest]);
    }
    const auto [least, most] = std::ranges::minmax_element(totals);
    Tags tags(centres.count);
    for (std::size_t row = 0; row < rows; ++row)
      tags[(row % 2 == 0 ? least : most) - totals.begin()].assign(row, true);
    return tags;
  }

  // A large group's modes cannot be weighed, and any may hold all the mass while chains at the data stay
  // where they are. So chains from the extremes must find their way to the data's shares.
  void judge_unweighed_modes(const ModalGroup& group, std::uint64_t seed, Stage& stage) {
    constexpr int kSweeps = 1000;
    constexpr double kArrived = kCollapsedDrift / 5;
    const std::vector<VariableId>& variables = group.centres.variables;
    if (variables.size() < kLargeGroup || !group.weights || std::ranges::max(group.weights->shortfalls) == 0)
      return;
    if (std::ranges::any_of(variables, [&](VariableId v) { return result_.has_collapsed[v]; })) return;
    GibbsChains chains(model_, seed, 0, GibbsChains::kNarrow);
    const Tags tags = extreme_centres(group.centres, chains.rows());
    draw_from_centres(group.centres, tags, chains);
    settle(kSweeps, chains, stage, [&](int /*turn*/, int some) {
      chains.sweep(some);  // never by tiles, whose held borders would keep a false mode alive
      return widest_gap(variables, tags, chains) < kArrived;
    });
    const double gap = widest_gap(variables, tags, chains);
    if (gap <= kCollapsedDrift) return;
    result_.drift = std::max(result_.drift, gap);
    result_.drifting = variables[0];
    result_.fails[variables[0]] = result_.has_collapsed[variables[0]] = result_.collapsed = true;
  }

  // Between the rows of any one tag and the data, in the mean share of the commonest levels.
  double widest_gap(std::span<const VariableId> variables, const Tags& tags,
                    const GibbsChains& chains) const {
    double widest = 0;
    for (const BlockPlane& tag : tags) {
      const double rows = tag.count();
      if (rows == 0) continue;
      double sum = 0;
      for (const VariableId v : variables) {
        const std::uint32_t level = commonest_level(v);
        sum += (chains.at(v, level) & tag).count() / rows - equations_.frequencies[v][level];
      }
      widest = std::max(widest, std::abs(sum) / static_cast<double>(variables.size()));
    }
    return widest;
  }

  void record(double deviation, double allowed, VariableId v) {
    deviation = std::abs(deviation);
    if (deviation > allowed) result_.fails[v] = true;
    if (deviation * result_.allowed <= result_.deviation * allowed) return;
    result_.deviation = deviation;
    result_.allowed = allowed;
  }

  void judge_parts(std::span<const ChainStatistic> in_chains, std::span<const ChainStatistic> in_data,
                   std::span<const double> expected) {
    const double allowed = two_sided_limit(kFalseAlarm / static_cast<double>(parts_.members.size()));
    for (std::size_t p = 0; p < parts_.members.size(); ++p) {
      record(in_chains[p].deviation(expected[p], in_data[p].variance(), rows_), allowed,
             parts_.members[p][0]);
    }
  }

  // The maximum has no gap at all, so few rows, or doubt about the modes, excuse no wide one.
  double share_deviation(double share, double target) const {
    constexpr double kWideGap = 0.1;
    return deviation_in(std::abs(share - target) > kWideGap ? equations_.rows_behind_draws() : rows_, share,
                        target);
  }

  // The arcsine makes a share's variance 1 / (4 n), and 3 / 8 of a draw keeps that so near 0 and 1
  // (Anscombe).
  double deviation_in(double rows, double share, double target) const {
    const double gap = share - target;
    const double worth = 1 / (1 / draws_ + 1 / rows);
    if (16 * worth * gap * gap < 1) return 0;
    const auto angle = [&](double of) {
      return std::asin(std::sqrt((std::max(of, 0.0) * worth + 0.375) / (worth + 0.75)));
    };
    return 2 * std::sqrt(worth) * (angle(share) - angle(target));
  }

  void judge_share(VariableId v, double share, double target, double allowed) {
    record(share_deviation(share, target), allowed, v);
    if (std::abs(share - target) > result_.drift) result_.drifting = v;
    result_.drift = std::max(result_.drift, std::abs(share - target));
  }

  void judge_interactions(std::span<const double> targets) {
    const std::size_t count = shares_.size() - model_.state_planes();
    const double allowed =
        two_sided_limit(kFalseAlarm / static_cast<double>(std::max(count, std::size_t{1})));
    for (TermId t = 0; t < terms_.size(); ++t) {
      if (terms_[t].size() == 1 || !parts_.contains(terms_[t][0])) continue;
      for (std::size_t j = terms_.offset(t); j < terms_.offset(t + 1); ++j)
        judge_share(terms_[t][0], shares_[j], std::clamp(targets[j], 0.0, 1.0), allowed);
    }
  }

  void judge_shares(std::span<const double> targets) {
    const double allowed = two_sided_limit(kFalseAlarm / static_cast<double>(model_.state_planes()));
    const auto compare = [&](VariableId v, double share, double target) {
      target = std::clamp(target, 0.0, 1.0);
      judge_share(v, share, target, allowed);
      if (std::abs(share - target) > kCollapsedDrift &&
          std::abs(deviation_in(rows_, share, target)) > allowed)
        result_.has_collapsed[v] = result_.collapsed = true;
    };
    for (const VariableId v : parts_.members.items()) {
      const std::size_t main = terms_.offset(terms_.find({&v, 1}));
      double share_left = 1;
      double target_left = 1;
      for (std::uint32_t l = 0; l + 1 < terms_.levels(v); ++l) {
        const double share = shares_[main + l];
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
  Ragged<double> log_odds_;
  PartStatistics in_data_, in_chains_;
  const TiledChains* tiles_ = nullptr;  // if the chains go by tiles
  Bytes key_;                           // of its snapshots
  int settlings_ = 0;
  std::vector<float> shares_;    // by parameter
  double draws_ = 0, rows_ = 0;  // the independent ones that the chains and the data are worth
  EquationCheck result_;
};

}  // namespace

EquationCheck check_equations(Equations& equations, std::span<const double> parameters,
                              std::span<const RegionOutcome> regions, double work, std::uint64_t seed) {
  EquationCheck check;
  equations.with_threads([&] { check = EquationChecker(equations, parameters, regions).check(work, seed); });
  return check;
}

}  // namespace hopfit

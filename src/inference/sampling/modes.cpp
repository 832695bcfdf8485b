#include "inference/sampling/modes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"

namespace hopfit {
namespace {

// Of a count. Little, so that a large group of copies has a fair chance to be drawn whole.
constexpr double kCentreSmoothing = 0.1;

// All but certain of the tagged rows' values.
Centres centres_of(const std::vector<VariableId>& group, const GibbsChains& chains, const Tags& tags) {
  constexpr double kNextToNothing = 1e-3;
  LevelTally tally(group, tags.size(), chains.conditionals());
  tally.add(chains, tags);
  return tally.centres(kNextToNothing);
}

// Tags one row, then the row that is farthest from it, then the one farthest from both, and so on.
Tags far_apart_rows(const std::vector<VariableId>& group, GibbsChains& chains, std::size_t most) {
  std::vector<double> likeness(chains.rows(), -HUGE_VAL);
  Tags seeds;
  for (std::size_t next = 0; seeds.size() < most;) {
    seeds.emplace_back().assign(next, true);
    const CentreScores scores(centres_of(group, chains, {seeds.back()}), chains);
    for (std::size_t row = 0; row < likeness.size(); ++row)
      likeness[row] = std::max(likeness[row], scores.of(0, row) - scores.of(0, next));
    next = std::ranges::min_element(likeness) - likeness.begin();
    if (likeness[next] > -0.5) break;
  }
  return seeds;
}

// Joins a centre to another if starting there hardly raises a chain's chance of ending there.
bool join_a_fleeting_centre(Tags& starts, Tags& ends) {
  constexpr double kLeastMemory = 0.3;
  const auto flow = [&](std::size_t from, std::size_t to) {
    return static_cast<double>((starts[from] & ends[to]).count()) / starts[from].count();
  };
  double least = kLeastMemory;
  std::pair<std::size_t, std::size_t> joined;
  for (std::size_t a = 0; a < starts.size(); ++a) {
    double inflow = 0;
    std::pair<double, std::size_t> partner{-1, a};
    for (std::size_t b = 0; b < starts.size(); ++b) {
      if (b == a) continue;
      inflow = std::max(inflow, flow(b, a));
      partner = std::max(partner, {flow(a, b) + flow(b, a), b});
    }
    if (flow(a, a) - inflow >= least) continue;
    least = flow(a, a) - inflow;
    joined = {a, partner.second};
  }
  if (joined.first == joined.second) return false;
  for (Tags* tags : {&starts, &ends}) {
    (*tags)[joined.second] = (*tags)[joined.second] | (*tags)[joined.first];
    tags->erase(tags->begin() + static_cast<std::ptrdiff_t>(joined.first));
  }
  return true;
}

// Starts the chains evenly at the centres, and measures where they are some sweeps later. If `sorts`, they
// count for the centre that they are then nearest to, and only the centres that last are kept.
ModalGroup improved(const Centres& centres, GibbsChains& chains, bool sorts, int looks) {
  constexpr int kSweepsToLast = 5;
  Bridge bridge(centres, chains);
  const Tags even = even_tags(centres.count, chains.rows());
  bridge.sweep(even, 0);
  for (int sweep = 0; sweep < kSweepsToLast; ++sweep) bridge.sweep_under_model();
  Tags starts = even;
  Tags ends = sorts ? CentreScores(centres, chains).nearest() : even;
  while (join_a_fleeting_centre(starts, ends)) {
  }
  if (ends.size() < 2) return {};
  LevelTally tally(centres.variables, ends.size(), chains.conditionals());
  for (int look = 0; look < looks; ++look) {
    if (look > 0) bridge.sweep_under_model();
    tally.add(chains, ends);
  }
  ModalGroup group{tally.centres(kCentreSmoothing)};
  const Tags last = sorts ? CentreScores(group.centres, chains).nearest() : starts;
  for (std::size_t mode = 0; mode < last.size(); ++mode)
    group.is_sealed.push_back((last[mode] ^ starts[mode]).count() <= starts[mode].count() / 24);
  return group;
}

// Tied variables that start at random freeze into patterns that break many ties. Drops the centres whose
// draws are far lighter than another's in nearly every row.
Centres without_hopeless(const Centres& centres, GibbsChains& chains) {
  constexpr double kHopeless = 12;  // in log-weight
  std::vector<BlockValues> logs;
  Bridge bridge(centres, chains);
  BlockValues best;  // NOLINT(*-member-init): filled below
  best.fill(-HUGE_VAL);
  for (std::size_t centre = 0; centre < centres.count; ++centre) {
    Tags all(centres.count);
    all[centre] = chains.running();
    logs.push_back(bridge.climb(all, 1));
    for (std::size_t row = 0; row < chains.rows(); ++row) best[row] = std::max(best[row], logs.back()[row]);
  }
  const Tags even = even_tags(centres.count, chains.rows());
  Tags kept;
  for (std::size_t centre = 0; centre < centres.count; ++centre) {
    std::size_t contending = 0;
    for (std::size_t row = 0; row < chains.rows(); ++row)
      contending += logs[centre][row] > best[row] - kHopeless ? 1 : 0;
    if (16 * contending > chains.rows()) kept.push_back(even[centre]);
  }
  if (kept.size() < 2) return centres;  // the others' chains still need a way out
  bridge.sweep(even, 0);
  return centres_of(centres.variables, chains, kept);
}

ModalGroup modes_from_seeds(const std::vector<VariableId>& group, GibbsChains& chains, bool is_tied,
                            std::size_t most) {
  const Tags seeds = far_apart_rows(group, chains, most);
  if (seeds.size() < 2) return {};
  SavedGroup saved(chains, group);
  const Centres at_seeds = centres_of(group, chains, seeds);
  ModalGroup found = improved(is_tied ? without_hopeless(at_seeds, chains) : at_seeds, chains, false, 4);
  for (const int looks : {3, 8}) {
    if (found.centres.count > 1) found = improved(found.centres, chains, true, looks);
  }
  saved.restore(chains.running());
  return found;
}

// Log-normal weights have their mean at half the variance above their typical logarithm. That is
// doubled, since few runs give the variance.
double shortfall_of(std::span<const double> logs) {
  constexpr double kUsableVariance = 40;
  const auto count = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
  double variance = 0;
  for (const double log : logs) variance += std::pow(log - mean, 2) / count;
  return variance > kUsableVariance ? variance : 0;
}

// The importance weights of the runs from each centre, for the states of each.
class ModeRuns {
 public:
  explicit ModeRuns(std::size_t count) : count_(count), logs_(count * count), runs_(count) {}

  void add(const Centres& centres, GibbsChains& chains, int steps) {
    const Tags tags = even_tags(count_, chains.rows());
    const BlockValues start =
        log_weights(chains.conditionals(), chains.planes(), centres.variables, chains.rows());
    const BlockValues logs = Bridge(centres, chains).climb(tags, steps);
    const CentreScores scores(centres, chains);
    for (std::size_t row = 0; row < chains.rows(); ++row) {
      runs_[row % count_].push_back(start[row] + logs[row]);
      for (std::size_t mode = 0; mode < count_; ++mode)
        logs_[row % count_ * count_ + mode].push_back(start[row] + logs[row] + scores.log_share(mode, row));
    }
  }

  // Runs can only miss states, so each mode takes the largest of their estimates that is not one run's luck.
  // `is_rough` says that more steps would help more than more runs.
  ModeWeights weights(bool& is_rough) const {
    constexpr double kFewRuns = 4;
    constexpr double kHiddenLog = 8;  // what so few runs may have missed
    std::vector<MeanWeight> means;
    ModeWeights result{{}, 0};
    for (std::size_t mode = 0; mode < count_; ++mode) {
      MeanWeight& best = means.emplace_back(logs_[mode * count_ + mode]);
      for (std::size_t from = 0; from < count_; ++from) {
        const MeanWeight other(logs_[from * count_ + mode]);
        if (other.log > best.log && other.effective >= std::min(kFewRuns, best.effective)) best = other;
      }
      result.logs.push_back(best.log);
      result.effective.push_back(best.effective);
      result.shortfalls.push_back(best.effective < kFewRuns ? shortfall_of(runs_[mode]) : 0);
    }
    const std::vector<double> shares = result.shares();
    const MeanWeight& heaviest = *std::ranges::max_element(means, {}, &MeanWeight::log);
    is_rough = false;
    for (std::size_t mode = 0; mode < count_; ++mode) {
      if (&means[mode] == &heaviest) continue;
      const double effective = std::min(means[mode].effective, heaviest.effective);
      const double hidden = effective < kFewRuns ? kHiddenLog + result.shortfalls[mode] : 0;
      const double spread = hidden > 0 ? std::exp(std::min(means[mode].log - heaviest.log + hidden, 0.0))
                                       : shares[mode] * (1 - shares[mode]);
      const double error = std::min(0.5, spread * std::sqrt(2 / std::max(effective, 1.0)));
      if (error <= result.std_error) continue;
      result.std_error = error;
      is_rough = 4 * effective < static_cast<double>(logs_[0].size());
    }
    return result;
  }

 private:
  std::size_t count_;
  std::vector<std::vector<double>> logs_;  // by starting centre, then by mode
  std::vector<std::vector<double>> runs_;  // by starting centre, wherever they ended
};

}  // namespace

// A mode takes a second seed only once every mode has one. So more are tried while each seed keeps its own.
ModalGroup find_modes(const std::vector<VariableId>& group, GibbsChains& chains, bool is_tied,
                      std::size_t enough) {
  constexpr std::size_t kFewestChainsAMode = 4;
  for (std::size_t most = chains.rows() < kBlockRows ? 6 : 12;; most = most * 5 / 2) {
    ModalGroup found = modes_from_seeds(group, chains, is_tied, most);
    const auto sealed = static_cast<std::size_t>(std::ranges::count(found.is_sealed, true));
    found.is_partial = found.centres.count == most && 4 * sealed >= 3 * most;
    // A copy with many levels has a mode for each, of which the rare ones leak.
    const bool may_have_more = found.is_partial || (is_tied && found.centres.count + 1 >= most);
    if (!may_have_more || most >= enough || most * 5 / 2 * kFewestChainsAMode > chains.rows()) return found;
  }
}

std::vector<double> ModeWeights::shares() const {
  std::vector<double> result = logs;
  const double largest = std::ranges::max(logs);
  for (double& share : result) share = std::exp(share - largest);
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  for (double& share : result) share /= total;
  return result;
}

bool ModalGroup::is_unweighable() const {
  return centres.variables.size() >= kLargeGroup && weights &&
         weights->shortfalls[std::ranges::max_element(weights->logs) - weights->logs.begin()] > 0;
}

ModeWeights weigh_modes(const Centres& centres, GibbsChains& chains, double tolerance, double sweeps) {
  constexpr int kFirstSteps = 12;
  ModeRuns runs(centres.count);
  for (int steps = kFirstSteps;;) {
    runs.add(centres, chains, steps);
    sweeps -= steps + 3;
    bool is_rough = false;
    ModeWeights weights = runs.weights(is_rough);
    if (weights.std_error <= tolerance || sweeps < steps) return weights;
    if (!is_rough || sweeps < 3 * steps) continue;
    steps *= 3;
    runs = ModeRuns(centres.count);
  }
}

}  // namespace hopfit

#include "inference/sampling/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/random.hpp"

namespace hopfit {
namespace {

constexpr double kJumpsInSweeps = 2;  // what those between two sweeps of the model may cost

bool all_rows_hold_the_same(GibbsChains& chains) {
  const BlockPlane all = chains.running();
  const auto is_constant = [&](const BlockPlane& plane) {
    return !(plane & all).any() || (plane & all) == all;
  };
  for (VariableId v = 0; chains.holds_any() && v < chains.conditionals().size(); ++v) {
    if (chains.free(v) == all) continue;
    if (chains.free(v).any() || !std::ranges::all_of(chains.planes(v), is_constant)) return false;
  }
  return true;
}

// The pilot's chains, with numbers of their own and nothing held, in which a group can show all its modes.
GibbsChains unheld_copy(GibbsChains& chains) {
  GibbsChains copy(chains.conditionals(), chains.next_seed(), 0, chains.rows());
  std::ranges::copy(chains.planes(), copy.planes().begin());
  return copy;
}

// A large group's phases are about one for each level, and its seeds find them first.
std::size_t most_phases(const Group& group, const FullConditionals& conditionals) {
  std::uint32_t levels = 0;
  for (const VariableId v : group) levels = std::max(levels, conditionals.levels(v));
  return levels + 1;
}

double jump_cost(const ModalGroup& group, const FullConditionals& conditionals) {
  constexpr double kChoosing = 300;  // the rows' own arithmetic
  return group.steps == 0 ? 0 : 2 * group.steps * bridge_cost(group.centres, conditionals) + kChoosing;
}

// Chains keep neither the weights' shares among such modes, nor reach the model's by sweeps alone.
bool has_leaking_rivals(const ModalGroup& group) {
  constexpr double kRivalShare = 0.1;
  const std::vector<double> shares = group.weights->shares();
  std::size_t rivals = 0;
  bool leaks = false;
  for (std::size_t mode = 0; mode < shares.size(); ++mode) {
    if (shares[mode] < kRivalShare) continue;
    ++rivals;
    leaks |= !group.is_sealed[mode];
  }
  return rivals > 1 && leaks;
}

}  // namespace

Sampler::Sampler(const TermSet& terms, std::span<const double> parameters, GibbsChains& examples,
                 const Effort& effort, std::size_t pilot_rows)
    : Sampler(terms, parameters, tied_variables(terms, parameters, examples), examples, effort, pilot_rows) {}

Sampler::Sampler(const TermSet& terms, std::span<const double> parameters, const Group& tied,
                 GibbsChains& examples, const Effort& effort, std::size_t pilot_rows)
    : effort_(effort), pilot_(examples, pilot_rows, tied) {
  const auto run_pilot = [&] { pilot_.run([&] { make_jumps(pilot_.chains); }); };
  run_pilot();
  is_slow_ = !pilot_.has_met();
  if (is_slow_ && !tied.empty()) {  // ties are cheap to loosen, and may be all that holds the chains apart
    GibbsChains unheld = unheld_copy(pilot_.chains);
    for (const Group& group : tied_groups(terms, parameters, tied, pilot_))
      add_group(find_modes(group, unheld, true), true);
    if (!groups_.empty()) run_pilot();
  }
  pilot_.chains.couple(kBlockRows);
  if (pilot_.has_met()) return;
  GibbsChains unheld = unheld_copy(pilot_.chains);
  const bool can_weigh = all_rows_hold_the_same(examples);
  for (const StuckRegion& region : stuck_regions(terms, parameters, pilot_))
    add_region(region, unheld, can_weigh && region.is_component);
  if (!effort.is_thorough) space_jumps_out();
}

// Regions and the groups within them could together cost many sweeps. Then each gets an equal share.
void Sampler::space_jumps_out() {
  constexpr double kSlightCost = 2e4;
  const FullConditionals& conditionals = pilot_.chains.conditionals();
  const double allowed = std::max(kJumpsInSweeps * conditionals.sweep_cost(), kSlightCost);
  if (sweep_cost() <= conditionals.sweep_cost() + allowed) return;
  const double share = allowed / static_cast<double>(groups_.size());
  for (ModalGroup& group : groups_)
    group.period =
        std::max<std::uint64_t>(group.period, std::llround(jump_cost(group, conditionals) / share));
}

Sampler Sampler::thorough(const TermSet& terms, std::span<const double> parameters, GibbsChains examples) {
  constexpr double kQuickSweep = 2e5;
  examples.randomise();
  const bool is_wide = examples.conditionals().sweep_cost() <= kQuickSweep;
  return {terms, parameters, examples, {3e7, 0.004, true}, is_wide ? kBlockRows : GibbsChains::kNarrow};
}

bool Sampler::add_group(ModalGroup group, bool is_needed) {
  if (group.centres.count < 2) return false;
  const auto is_as_good = [&](const ModalGroup& other) {
    return other.centres.variables == group.centres.variables && other.centres.count >= group.centres.count;
  };
  if (!effort_.is_thorough && std::ranges::any_of(groups_, is_as_good)) return true;
  tune_jump(group, is_needed);
  if (group.steps == 0) return false;
  groups_.push_back(std::move(group));
  return true;
}

// The region comes after its communities, since a chain's start is that of the last group to place it.
void Sampler::add_region(const StuckRegion& region, GibbsChains& unheld, bool can_weigh) {
  constexpr double kUsefulError = 0.05;
  constexpr double kHopelessRate = 0.01;
  constexpr double kWorthwhileRate = 0.05;
  constexpr std::size_t kMostCommunities = 32;
  // A lattice falls into hundreds of communities, none of which is worth a jump.
  const bool has_few =
      region.communities.size() <= (effort_.is_thorough ? kMostCommunities : kMostCommunities / 4);
  bool has_parts = !has_few;
  for (const Group& community : std::span(region.communities).first(has_few ? region.communities.size() : 0))
    has_parts |= add_group(find_modes(community, unheld), effort_.is_thorough);
  const bool is_brief = !effort_.is_thorough && region.variables.size() >= kLargeGroup;
  ModalGroup group = find_modes(region.variables, unheld, false,
                                is_brief ? most_phases(region.variables, unheld.conditionals()) : kBlockRows);
  if (!can_weigh) return static_cast<void>(add_group(std::move(group), true));
  if (group.centres.count < 2) return;
  if (is_brief) {
    group.weights = weigh_modes(group.centres, unheld, effort_.share_tolerance, 0);
    if (group.is_unweighable()) return groups_.push_back(std::move(group));
  }
  const double cost = bridge_cost(group.centres, unheld.conditionals());
  const double sweeps =
      std::clamp(effort_.work / cost * kBlockRows / static_cast<double>(unheld.rows()), 64.0, 2e4);
  group.weights = weigh_modes(group.centres, unheld, effort_.share_tolerance, sweeps);
  const bool is_rough = group.weights->std_error > kUsefulError;
  const double rate =
      tune_jump(group, effort_.is_thorough ? has_parts || is_rough : !is_brief && has_leaking_rivals(group));
  if (!effort_.is_thorough && rate < kWorthwhileRate) group.steps = 0;
  if (effort_.is_thorough && rate < kHopelessRate) {
    group.steps = 0;
    // Chains then start evenly in the modes, and only sweeps can mix them.
    if (is_rough) group.weights.reset();
  }
  groups_.push_back(std::move(group));
}

// A jump that is not needed is still made if it works in one step. Returns how often it is kept.
double Sampler::tune_jump(ModalGroup& group, bool is_needed) {
  constexpr double kGoodRate = 0.2;
  constexpr double kJumpsToMix = 30;
  constexpr int kMostSteps = 256;
  GibbsChains& chains = pilot_.chains;
  const FullConditionals& conditionals = chains.conditionals();
  SavedGroup saved(chains, group.centres.variables);
  const Tags even = even_tags(group.centres.count, chains.rows());
  double rate = 0;
  for (group.steps = 1;; group.steps *= 4) {
    Bridge bridge(group.centres, chains);
    for (const double power : {0, 1, 1, 1}) bridge.sweep(even, power);
    rate = jump(group.centres, group.steps, chains);
    if (rate >= kGoodRate) break;
    if (!is_needed) group.steps = 0;
    if (!is_needed || group.steps >= kMostSteps ||
        (effort_.is_thorough ? kJumpsToMix : 4) * jump_cost(group, conditionals) > effort_.work)
      break;
  }
  saved.restore(chains.running());
  const double own_sweep = bridge_cost(group.centres, conditionals);
  group.period =
      1 + static_cast<std::uint64_t>(group.steps * own_sweep /
                                     (kJumpsInSweeps * std::min(conditionals.sweep_cost(), 4 * own_sweep)));
  return rate;
}

void ModeMoves::start(GibbsChains& chains, Start how) const {
  chains.randomise();
  if (groups_.empty()) return;
  chains.sweep(2);  // or a group's neighbours, still at random, could throw it out of its mode
  place(chains, how);
  // Costly jumps are seldom due, and without weights nothing else gives the modes their shares.
  constexpr int kFirstJumps = 16;
  for (const ModalGroup& group : groups_) {
    for (int i = 0; !group.weights && group.steps > 1 && i < kFirstJumps; ++i)
      jump(group.centres, group.steps, chains);
  }
}

void ModeMoves::place(GibbsChains& chains, Start how) const {
  for (const ModalGroup& group : groups_) {
    std::vector<double> shares(group.centres.count, 1 / static_cast<double>(group.centres.count));
    if (group.weights && (how != Start::kHeaviest || group.steps == 0)) shares = group.weights->shares();
    const std::uint64_t seed = chains.next_seed();
    Tags tags(shares.size());
    if (how == Start::kProportional && group.weights) {
      tags = proportional_tags(shares, chains.rows(), random_uniform(seed, 0));
    } else if (how == Start::kHeaviest && group.weights && group.steps == 0) {
      tags[std::ranges::max_element(shares) - shares.begin()] = chains.running();
    } else {
      for (std::size_t row = 0; row < chains.rows(); ++row)
        tags[weighted_choice(shares, random_uniform(seed, row))].assign(row, true);
    }
    draw_from_centres(group.centres, tags, chains);
  }
}

void ModeMoves::make_jumps(GibbsChains& chains) const {
  for (const ModalGroup& group : groups_) {
    if (group.steps > 0 && chains.next_seed() % group.period == 0) jump(group.centres, group.steps, chains);
  }
}

bool ModeMoves::has_jumps() const {
  return std::ranges::any_of(groups_, [](const ModalGroup& group) { return group.steps > 0; });
}

bool ModeMoves::is_mostly_unweighable(std::size_t variables) const {
  return std::ranges::any_of(groups_, [&](const ModalGroup& group) {
    return group.is_unweighable() && 2 * group.centres.variables.size() > variables;
  });
}

void ModeMoves::sweep(GibbsChains& chains, int sweeps) const {
  if (!has_jumps()) return chains.sweep(sweeps);
  for (int i = 0; i < sweeps; ++i) {
    chains.sweep(1);
    make_jumps(chains);
  }
}

double Sampler::sweep_cost() const {
  const FullConditionals& conditionals = pilot_.chains.conditionals();
  double cost = conditionals.sweep_cost();
  for (const ModalGroup& group : groups_)
    cost += jump_cost(group, conditionals) / static_cast<double>(group.period);
  return cost;
}

double Sampler::share_error() const {
  double error = 0;
  for (const ModalGroup& group : groups_) {
    if (group.weights && group.steps == 0) error = std::max(error, group.weights->std_error);
  }
  return error;
}

Tags proportional_tags(std::span<const double> shares, std::size_t rows, double offset) {
  Tags tags(shares.size());
  for (std::size_t row = 0; row < rows; ++row)
    tags[weighted_choice(shares, (static_cast<double>(row) + offset) / static_cast<double>(rows))].assign(
        row, true);
  return tags;
}

}  // namespace hopfit

#include "estimate/equations/refine.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "estimate/equations/feature_moments.hpp"
#include "estimate/equations/gradient_step.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/missing.hpp"
#include "inference/random.hpp"
#include "machine/control.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

constexpr int kStepsPerCompletion = 10;
constexpr int kStepsPerPilot = 20;
constexpr double kLargeSweep = 1e5;  // beyond, modes can seldom be weighed, so they are sought less often
constexpr std::size_t kMostCompletedRows = 32 * kBlockRows;

// How the gradient becomes a step.
struct StepScales {
  std::vector<double> variances;
  double length = 0;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(variances, length);
  }
};

class Refinement {
 public:
  // The scales are chosen here, unless an earlier refinement gives them.
  Refinement(Equations& equations, std::span<const double> start, std::uint64_t seed, StepScales scales)
      : equations_(equations),
        terms_(equations.terms),
        seed_(seed),
        parameters_(start.begin(), start.end()),
        scales_(std::move(scales)),
        updater_(terms_),
        conditionals_(terms_, start),
        chains_(conditionals_, ~seed, 0) {
    equations.complete(start, kMostCompletedRows, seed);
    const Columns rows = equations.rows(kBlockRows, seed);
    chains_.load(rows);
    if (equations.restriction != nullptr) {
      scales_.length = equations.restriction->choose_step_length(rows);
    } else if (scales_.variances.empty()) {
      choose_step_length(rows);
    }
  }

  // A small model can afford more, which gets further and averages out more noise.
  int affordable_steps() const {
    return static_cast<int>(std::clamp(3e6 / conditionals_.sweep_cost(), 400.0, 2000.0));
  }

  std::span<const double> parameters() const { return parameters_; }
  const StepScales& scales() const { return scales_; }

  // One stiff direction sets the length of all steps. Slow chains blunt it, so the others can bear more.
  double boldest_gain() const { return std::clamp(0.05 / scales_.length, 1.0, 6.0); }

  // In either case the next step needs no more than transfer() gives: it seeks the modes anew, or has no use
  // for them.
  bool is_at_pilot() const { return steps_ == next_pilot_; }
  bool is_plain() const { return is_plain_; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(steps_, next_pilot_, is_plain_, parameters_, scales_, chains_, equations_);
  }

  // Returns how many steps it took.
  int advance(double gain) {
    if (is_at_pilot()) find_modes();
    // Moves between modes must answer every step, which tiles cannot give them.
    const bool is_tiled = is_plain_ && equations_.restriction == nullptr && equations_.tiles() != nullptr;
    const int taken = is_tiled ? TiledChains::kSteps : 1;
    steps_ += taken;
    if (steps_ % kStepsPerCompletion == 0)
      equations_.complete(parameters_, kMostCompletedRows, random_bits(seed_, steps_));
    is_tiled ? step_by_tiles(gain * scales_.length) : step_whole(gain * scales_.length);
    std::ranges::transform(parameters_, change_, parameters_.begin(), std::plus());
    return taken;
  }

 private:
  void step_whole(double length) {
    updater_.update(conditionals_, parameters_);
    is_plain_ ? chains_.sweep(kSweepsPerStep) : sampler_->sweep(chains_, kSweepsPerStep);
    if (!is_plain_ && balance_->is_needed() && !change_.empty()) follow_change();
    change_ = gradient_at(terms_, chains_, equations_.targets(parameters_));
    if (equations_.restriction != nullptr) {
      change_ = equations_.restriction->step(change_, length);
    } else {
      turn_into_step(terms_, equations_.frequencies, scales_.variances, length, change_);
    }
  }

  void step_by_tiles(double length) {
    change_ = equations_.tiles()->step(chains_, parameters_, steps_ / TiledChains::kSteps,
                                       {equations_.targets(parameters_), scales_.variances, length});
  }

  void follow_change() {
    if (!of_change_) of_change_ = conditionals_;
    updater_.update(*of_change_, change_);
    balance_->follow(*of_change_);
  }

  void find_modes() {
    updater_.update(conditionals_, parameters_);
    const std::uint64_t seed = chains_.next_seed();
    GibbsChains examples(conditionals_, seed, 0, GibbsChains::kNarrow);
    examples.load(equations_.rows(examples.rows(), seed));
    sampler_.emplace(terms_, parameters_, examples,
                     Effort::brisk(conditionals_, 0.5 * kSweepsPerStep * kStepsPerPilot));
    balance_.emplace(*sampler_, chains_);
    change_.clear();
    is_plain_ = !sampler_->has_jumps() && !balance_->is_needed();
    next_pilot_ += steps_between_pilots();
  }

  int steps_between_pilots() const {
    const bool is_large = conditionals_.sweep_cost() > kLargeSweep;
    // A search that could steer no chain is left to the check that ends the round.
    if (is_plain_ && sampler_->is_mostly_unweighable(conditionals_.size()))
      return affordable_steps() - steps_ % affordable_steps();
    return is_large ? 5 * kStepsPerPilot : kStepsPerPilot;
  }

  void choose_step_length(const Columns& rows) {
    std::vector<double> scales = centred_variances(terms_, equations_.frequencies, equations_.means());
    double trace = 0;
    for (TermId term = 0; term < terms_.size(); ++term) {
      // A feature that is rarer than one chain gives a noisy gradient, and the prior adds its own curvature.
      const double floor = 1.0 / kBlockRows + equations_.prior_curvature(term);
      for (double& scale : std::span(scales).subspan(terms_.offset(term), terms_.parameter_count(term))) {
        trace += scale / (scale + floor);
        scales_.variances.push_back(scale + floor);
        scale = 1 / std::sqrt(scale + floor);
      }
    }
    // In a sample of rows the top eigenvalue is too large by about the trace over their number.
    const double top = top_eigenvalue(terms_, equations_.frequencies, scales, rows) - trace / kBlockRows;
    scales_.length = 1 / std::max(top, 4.0);
  }

  Equations& equations_;
  const TermSet& terms_;
  std::uint64_t seed_;
  int steps_ = 0, next_pilot_ = 0;
  bool is_plain_ = false;  // until the next pilot, the chains need only Gibbs sweeps
  std::vector<double> parameters_, change_;
  StepScales scales_;
  ConditionalsUpdater updater_;
  FullConditionals conditionals_;
  std::optional<FullConditionals> of_change_;
  GibbsChains chains_;
  std::optional<Sampler> sampler_;
  std::optional<ModeBalance> balance_;
};

// A model with very many false modes grows new ones as fast as they are found. So if the first round fails,
// the next starts halfway to independence, where there are few, with bold steps. The last goes on with
// careful ones.
class RefinementRounds {
 public:
  RefinementRounds(Equations& equations, std::span<const double> start, std::uint64_t seed)
      : equations_(equations),
        start_(start.begin(), start.end()),
        seeds_{seed},
        resumable_("refine", start_, seed) {
    for (int round = 0; round < kRounds; ++round) seeds_[round + 1] = random_bits(seeds_[round], 0);
  }

  Refined run() {
    if (!restore()) begin();
    while (round_ < kRounds) {
      take_steps();
      judge();
      if (round_ == 1) begin();
    }
    resumable_.keep(to_bytes(round_, best_));
    return std::move(best_);
  }

 private:
  static constexpr int kRounds = 3;

  bool restore() {
    if (!resumable_.restore(snapshot_)) return false;
    ByteReader reader(snapshot_);
    reader(round_, best_);
    if (round_ == kRounds) return true;
    begin();
    reader(steps_done_, mean_, *refinement_);
    return true;
  }

  void begin() {
    std::vector<double> from = start_;
    if (round_ > 0) {
      std::ranges::transform(independence_parameters(equations_.terms, equations_.frequencies), start_,
                             from.begin(), [](double a, double b) { return (a + b) / 2; });
    }
    refinement_.emplace(equations_, from, seeds_[std::min(round_, 1)],
                        refinement_ ? refinement_->scales() : StepScales());
  }

  // Leaves the mean of the later half.
  void take_steps() {
    const double gain = round_ == 0 ? 1 : refinement_->boldest_gain() / (round_ == 1 ? 1 : 3);
    const int steps = refinement_->affordable_steps();
    const int averaged = steps / 2;
    mean_.resize(start_.size());
    Stage stage("refine", steps - steps_done_);
    while (steps_done_ < steps) {
      offer_snapshot();
      const int taken = refinement_->advance(gain);
      stage.advance(taken);
      steps_done_ += taken;
      if (steps - steps_done_ >= averaged) continue;
      for (std::size_t j = 0; j < mean_.size(); ++j)
        mean_[j] += refinement_->parameters()[j] / averaged * taken;
    }
    if (refinement_->is_plain() || refinement_->is_at_pilot()) snapshot_ = state();
    resumable_.keep(snapshot_);  // the check saves only its own progress
  }

  Bytes state() const { return to_bytes(round_, best_, steps_done_, mean_, *refinement_); }

  void offer_snapshot() {
    if (refinement_->is_plain() && !refinement_->is_at_pilot())
      return resumable_.offer_made([&] { return state(); });
    if (refinement_->is_at_pilot()) snapshot_ = state();
    resumable_.offer(snapshot_);
  }

  void judge() {
    const auto badness = [](const EquationCheck& check) {
      return std::pair(check.collapsed, check.deviation / check.allowed);
    };
    EquationCheck check = check_equations(equations_, mean_, {}, HUGE_VAL, seeds_[round_ + 1]);
    if (round_ == 0 || badness(check) < badness(best_.check)) best_ = {mean_, std::move(check)};
    round_ = best_.check.holds() ? kRounds : round_ + 1;
    steps_done_ = 0;
    mean_.clear();
  }

  Equations& equations_;
  std::vector<double> start_;
  std::array<std::uint64_t, kRounds + 1> seeds_;
  Resumable resumable_;
  Bytes snapshot_;  // of all below, as it was before the latest pilot
  int round_ = 0, steps_done_ = 0;
  Refined best_;
  std::vector<double> mean_;
  std::optional<Refinement> refinement_;
};

}  // namespace

Refined refine(Equations& equations, std::span<const double> start, std::uint64_t seed) {
  Refined refined;
  equations.with_threads([&] { refined = RefinementRounds(equations, start, seed).run(); });
  return refined;
}

}  // namespace hopfit

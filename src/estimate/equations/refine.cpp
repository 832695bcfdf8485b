#include "estimate/equations/refine.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "estimate/equations/feature_moments.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/missing.hpp"
#include "inference/random.hpp"
#include "inference/sampling/row_slices.hpp"
#include "machine/control.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

constexpr int kSweepsPerStep = 5;
constexpr int kStepsPerCompletion = 10;
constexpr int kStepsPerPilot = 20;
constexpr double kLargeSweep = 1e5;  // beyond, modes can seldom be weighed, so they are sought less often
constexpr std::size_t kMostCompletedRows = 32 * kBlockRows;

class Refinement {
 public:
  Refinement(Equations& equations, std::span<const double> start, std::uint64_t seed)
      : equations_(equations),
        terms_(equations.terms),
        seed_(seed),
        parameters_(start.begin(), start.end()),
        updater_(terms_),
        conditionals_(terms_, start),
        chains_(conditionals_, ~seed, 0) {
    equations.complete(start, kMostCompletedRows, seed);
    const Columns rows = equations.rows(kBlockRows, seed);
    chains_.load(rows);
    if (equations.restriction != nullptr) {
      step_length_ = equations.restriction->choose_step_length(rows);
    } else {
      choose_step_length(rows);
    }
  }

  // A small model can afford more, which gets further and averages out more noise.
  int affordable_steps() const {
    return static_cast<int>(std::clamp(3e6 / conditionals_.sweep_cost(), 400.0, 2000.0));
  }

  std::span<const double> parameters() const { return parameters_; }

  // One stiff direction sets the length of all steps. Slow chains blunt it, so the others can bear more.
  double boldest_gain() const { return std::clamp(0.05 / step_length_, 1.0, 6.0); }

  // The next step seeks the modes anew, so it needs no more than transfer() gives.
  bool is_between_pilots() const {
    return steps_ % (conditionals_.sweep_cost() > kLargeSweep ? 5 * kStepsPerPilot : kStepsPerPilot) == 0;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(steps_, parameters_, variances_, step_length_, chains_, equations_);
  }

  void step(double gain) {
    updater_.update(conditionals_, parameters_);
    if (is_between_pilots()) find_modes();
    if (++steps_ % kStepsPerCompletion == 0)
      equations_.complete(parameters_, kMostCompletedRows, random_bits(seed_, steps_));
    sampler_->sweep(chains_, kSweepsPerStep);
    if (balance_->is_needed() && !change_.empty()) follow_change();
    change_ = equations_.targets(parameters_);
    const std::vector<double> sums = feature_sums(terms_, chains_.columns(), nullptr);
    for (std::size_t j = 0; j < sums.size(); ++j) change_[j] -= sums[j] / kBlockRows;
    if (equations_.restriction != nullptr) {
      change_ = equations_.restriction->step(change_, gain * step_length_);
    } else {
      turn_into_step(gain);
    }
    std::ranges::transform(parameters_, change_, parameters_.begin(), std::plus());
  }

 private:
  void follow_change() {
    if (!of_change_) of_change_ = conditionals_;
    updater_.update(*of_change_, change_);
    balance_->follow(*of_change_);
  }

  void turn_into_step(double gain) {
    centre_gradient(terms_, equations_.frequencies, change_);
    // Far from the data a feature's variance under the model is larger, by up to the gradient.
    for (std::size_t j = 0; j < change_.size(); ++j)
      change_[j] *= gain * step_length_ / (variances_[j] + std::abs(change_[j]));
    uncentre(terms_, equations_.frequencies, change_);
  }

  void find_modes() {
    const std::uint64_t seed = chains_.next_seed();
    GibbsChains examples(conditionals_, seed, 0, GibbsChains::kNarrow);
    examples.load(equations_.rows(examples.rows(), seed));
    sampler_.emplace(terms_, parameters_, examples,
                     Effort::brisk(conditionals_, 0.5 * kSweepsPerStep * kStepsPerPilot));
    balance_.emplace(*sampler_, chains_);
    change_.clear();
  }

  void choose_step_length(const Columns& rows) {
    std::vector<double> scales = centred_variances(terms_, equations_.frequencies, equations_.means());
    double trace = 0;
    for (TermId term = 0; term < terms_.size(); ++term) {
      // A feature that is rarer than one chain gives a noisy gradient, and the prior adds its own curvature.
      const double floor = 1.0 / kBlockRows + equations_.prior_curvature(term);
      for (double& scale : std::span(scales).subspan(terms_.offset(term), terms_.parameter_count(term))) {
        trace += scale / (scale + floor);
        variances_.push_back(scale + floor);
        scale = 1 / std::sqrt(scale + floor);
      }
    }
    // In a sample of rows the top eigenvalue is too large by about the trace over their number.
    const double top = top_eigenvalue(terms_, equations_.frequencies, scales, rows) - trace / kBlockRows;
    step_length_ = 1 / std::max(top, 4.0);
  }

  Equations& equations_;
  const TermSet& terms_;
  std::uint64_t seed_;
  int steps_ = 0;
  std::vector<double> parameters_, variances_, change_;
  double step_length_ = 0;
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
    restore();
    while (round_ < kRounds) {
      if (!refinement_) begin();
      take_steps();
      judge();
    }
    resumable_.keep(to_bytes(round_, best_));
    return std::move(best_);
  }

 private:
  static constexpr int kRounds = 3;

  void restore() {
    if (!resumable_.restore(snapshot_)) return;
    ByteReader reader(snapshot_);
    reader(round_, best_);
    if (round_ == kRounds) return;
    begin();
    reader(steps_done_, mean_, *refinement_);
  }

  void begin() {
    std::vector<double> from = start_;
    if (round_ > 0) {
      std::ranges::transform(independence_parameters(equations_.terms, equations_.frequencies), start_,
                             from.begin(), [](double a, double b) { return (a + b) / 2; });
    }
    refinement_.emplace(equations_, from, seeds_[std::min(round_, 1)]);
  }

  // Leaves the mean of the later half.
  void take_steps() {
    const double gain = round_ == 0 ? 1 : refinement_->boldest_gain() / (round_ == 1 ? 1 : 3);
    const int steps = refinement_->affordable_steps();
    const int averaged = steps / 2;
    mean_.resize(start_.size());
    Stage stage("refine", steps - steps_done_);
    for (; steps_done_ < steps; ++steps_done_, stage.advance()) {
      if (refinement_->is_between_pilots())
        snapshot_ = to_bytes(round_, best_, steps_done_, mean_, *refinement_);
      resumable_.offer(snapshot_);
      refinement_->step(gain);
      if (steps - steps_done_ > averaged) continue;
      for (std::size_t j = 0; j < mean_.size(); ++j) mean_[j] += refinement_->parameters()[j] / averaged;
    }
  }

  void judge() {
    const auto badness = [](const EquationCheck& check) {
      return std::pair(check.collapsed, check.deviation / check.allowed);
    };
    EquationCheck check = check_equations(equations_, mean_, {}, HUGE_VAL, seeds_[round_ + 1]);
    if (round_ == 0 || badness(check) < badness(best_.check)) best_ = {mean_, std::move(check)};
    if (round_ == 0) refinement_.reset();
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
  with_threads_for_slices(equations.terms, [&] { refined = RefinementRounds(equations, start, seed).run(); });
  return refined;
}

}  // namespace hopfit

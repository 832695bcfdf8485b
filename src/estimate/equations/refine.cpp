#include "estimate/equations/refine.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "estimate/equations/feature_moments.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/missing.hpp"
#include "inference/random.hpp"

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
        conditionals_(terms_, start),
        chains_(conditionals_, ~seed, 0) {
    equations.complete(start, kMostCompletedRows, seed);
    const Columns rows = equations.rows(kBlockRows, seed);
    chains_.load(rows);
    choose_step_length(rows);
  }

  // A small model can afford more, which gets further and averages out more noise.
  int affordable_steps() const {
    return static_cast<int>(std::clamp(3e6 / conditionals_.sweep_cost(), 400.0, 2000.0));
  }

  // Returns the mean of the later half.
  std::vector<double> run(int steps, double gain) {
    const int averaged = steps / 2;
    std::vector<double> mean(parameters_.size());
    for (int left = steps; left > 0; --left) {
      step(gain);
      for (std::size_t j = 0; left <= averaged && j < mean.size(); ++j) mean[j] += parameters_[j] / averaged;
    }
    return mean;
  }

  // One stiff direction sets the length of all steps. Slow chains blunt it, so the others can bear more.
  double boldest_gain() const { return std::clamp(0.05 / step_length_, 1.0, 6.0); }

 private:
  void step(double gain) {
    const bool is_large = conditionals_.sweep_cost() > kLargeSweep;
    if (steps_ % (is_large ? 5 * kStepsPerPilot : kStepsPerPilot) == 0) find_modes();
    if (++steps_ % kStepsPerCompletion == 0)
      equations_.complete(parameters_, kMostCompletedRows, random_bits(seed_, steps_));
    sampler_->sweep(chains_, kSweepsPerStep);
    if (balance_->is_needed() && !change_.empty()) balance_->follow({terms_, change_});
    change_ = equations_.targets(parameters_);
    const std::vector<double> sums = feature_sums(terms_, chains_.columns(), nullptr);
    for (std::size_t j = 0; j < sums.size(); ++j) change_[j] -= sums[j] / kBlockRows;
    centre_gradient(terms_, equations_.frequencies, change_);
    // Far from the data a feature's variance under the model is larger, by up to the gradient.
    for (std::size_t j = 0; j < change_.size(); ++j)
      change_[j] *= gain * step_length_ / (variances_[j] + std::abs(change_[j]));
    uncentre(terms_, equations_.frequencies, change_);
    std::ranges::transform(parameters_, change_, parameters_.begin(), std::plus());
    conditionals_ = FullConditionals(terms_, parameters_);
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
  FullConditionals conditionals_;
  GibbsChains chains_;
  std::optional<Sampler> sampler_;
  std::optional<ModeBalance> balance_;
};

}  // namespace

// A model with very many false modes grows new ones as fast as they are found. So if the first round fails,
// the next starts halfway to independence, where there are few, with bold steps and then careful ones.
Refined refine(Equations& equations, std::span<const double> start, std::uint64_t seed) {
  Refined best;
  const auto solves = [&](Refinement& refinement, double gain) {
    const auto badness = [](const EquationCheck& check) {
      return std::pair(check.collapsed, check.deviation / check.allowed);
    };
    std::vector<double> parameters = refinement.run(refinement.affordable_steps(), gain);
    EquationCheck check = check_equations(equations, parameters, {}, HUGE_VAL, seed = random_bits(seed, 0));
    if (best.parameters.empty() || badness(check) < badness(best.check))
      best = {std::move(parameters), std::move(check)};
    return best.check.holds();
  };
  if (Refinement first(equations, start, seed); solves(first, 1)) return best;
  std::vector<double> halfway = independence_parameters(equations.terms, equations.frequencies);
  std::ranges::transform(halfway, start, halfway.begin(), [](double a, double b) { return (a + b) / 2; });
  Refinement second(equations, halfway, seed);
  if (!solves(second, second.boldest_gain())) solves(second, second.boldest_gain() / 3);
  return best;
}

}  // namespace hopfit

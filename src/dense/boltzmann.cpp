#include <algorithm>
#include <cmath>
#include <numeric>

#include <utility>
#include "dense/centring.hpp"
#include "dense/gibbs.hpp"
#include "dense/pair_moments.hpp"
#include "dense/potts.hpp"
#include "inference/random.hpp"
#include "machine/parallel_for.hpp"
#include "model/resumable.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kLearningChains = 2048;
constexpr int kSweepsAStep = 2;
constexpr int kStepsARound = 40;
constexpr int kMostRounds = 20;

// Of each coupling. Under a weaker prior, small groups of sequences become deep modes that chains find only
// after thousands of sweeps. It grows with the couplings that a letter has, like the fit's usual ridge.
double prior_precision(const PottsModel& model) {
  return std::max(1.0, static_cast<double>((model.levels - 1) * (model.sites - 1)) / 100);
}

// Stochastic gradient steps with persistent chains (Younes 1989), in centred features scaled by their
// variances.
class BoltzmannLearning {
 public:
  BoltzmannLearning(const LetterMatrix& sequences, std::span<const double> weights, std::uint64_t seed,
                    PottsModel& model)
      : model_(model), seed_(seed), total_weight_(std::reduce(weights.begin(), weights.end())) {
    measure_moments(sequences, weights, target_);
  }

  void start() {
    constexpr int kBurnIn = 50;
    chains_ = scattered_chains(model_, kLearningChains, ~seed_);
    sweep_chains(model_, kBurnIn, seed_, chains_);
  }

  // Rounds go on while they bring the chains closer. In one more the steps shrink to nothing, and their noise
  // too.
  void step() {
    constexpr double kSpread = 0.5;
    constexpr int kStepsBetweenLooks = 4;
    sweep_chains(model_, kSweepsAStep, random_bits(seed_, ++steps_), chains_);
    measure_moments(chains_, {}, direction_);
    if (steps_ % kStepsBetweenLooks == 0)
      closeness_ += correlation_of_tables(direction_, target_) * kStepsBetweenLooks / kStepsARound;
    point_towards_target();
    move(kSpread * std::min(1.0, (last_step_ - steps_ + 1.0) / kStepsARound));
    if (steps_ % kStepsARound == 0) end_round();
  }

  int steps() const { return steps_; }
  int last_step() const { return last_step_; }
  const PottsModel& target() const { return target_; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model_, chains_, steps_, last_step_, closeness_, earlier_closeness_);
  }

 private:
  void end_round() {
    constexpr double kLeastGain = 0.004;
    if (closeness_ < earlier_closeness_ + kLeastGain)
      last_step_ = std::min(last_step_, steps_ + kStepsARound);
    earlier_closeness_ = std::exchange(closeness_, 0);
  }

  // So far that the chains' log-weights change with a standard deviation of `spread`. No direction, however
  // stiff, can then throw the model far.
  void move(double spread) {
    constexpr double kLongestStep = 0.25;  // 1 would be Newton's, were the features uncorrelated
    const auto length = static_cast<float>(std::min(kLongestStep, spread / spread_of_direction()));
    for (const auto part : {&PottsModel::fields, &PottsModel::couplings}) {
      std::ranges::transform(model_.*part, direction_.*part, (model_.*part).begin(),
                             [&](float value, float change) { return value + length * change; });
    }
  }

  // Turns the chains' moments into the step.
  void point_towards_target() {
    const std::size_t levels = model_.levels;
    const auto pull = static_cast<float>(prior_precision(model_) / total_weight_);
    const float floor = pull + 2.0F / kLearningChains;  // a rare cell's count is mostly noise
    const std::span<const float> shares = target_.fields;
    for (std::size_t i = 0; i < shares.size(); ++i)
      direction_.fields[i] = (shares[i] - direction_.fields[i]) / (shares[i] + floor);
    for_each_site_pair(model_.sites, [&](std::size_t i, std::size_t j) {
      float* const step = direction_.table(i, j).data();
      const float* const wanted = target_.table(i, j).data();
      const float* const table = model_.table(i, j).data();
      for (std::size_t a = 0; a < levels; ++a) {
        for (std::size_t b = 0, cell = a * levels; b < levels; ++b, ++cell) {
          const float independent = shares[i * levels + a] * shares[j * levels + b];
          step[cell] = (wanted[cell] - step[cell] - pull * table[cell]) /
                       (independent + std::abs(wanted[cell]) + floor);
        }
      }
    });
    for (std::size_t i = 0; i < model_.sites; ++i) {
      for (std::size_t j = i + 1; j < model_.sites; ++j) {
        uncentre_fields<float, float>(direction_.table(i, j), shares.subspan(i * levels, levels),
                                      shares.subspan(j * levels, levels),
                                      std::span(direction_.fields).subspan(i * levels, levels),
                                      std::span(direction_.fields).subspan(j * levels, levels));
      }
    }
  }

  double spread_of_direction() const {
    constexpr std::size_t kChainsLookedAt = 256;
    std::vector<double> changes(kChainsLookedAt);
    parallel_for(changes.size(),
                 [&](std::size_t chain) { changes[chain] = direction_.log_weight(chains_.row(chain)); });
    const double mean = std::reduce(changes.begin(), changes.end()) / kChainsLookedAt;
    double squares = 0;
    for (const double change : changes) squares += (change - mean) * (change - mean);
    return std::sqrt(squares / kChainsLookedAt);
  }

  PottsModel& model_;
  std::uint64_t seed_;
  double total_weight_;
  PottsModel target_, direction_;
  LetterMatrix chains_;
  int steps_ = 0, last_step_ = kMostRounds * kStepsARound;
  double closeness_ = 0, earlier_closeness_ = -1;  // the mean correlation in this round, and the one before
};

}  // namespace

PottsRefinement refine_potts(const LetterMatrix& sequences, std::span<const double> weights,
                             std::uint64_t seed, PottsModel& model) {
  constexpr std::size_t kFreshDraws = 8192;
  Stage stage("refine", 1);
  BoltzmannLearning learning(sequences, weights, seed, model);
  Resumable resumable("Boltzmann learning", seed, model.fields);
  resumable.expect(model.couplings.size() * sizeof(float));
  if (!resumable.restore(learning)) learning.start();
  while (learning.steps() < learning.last_step()) {
    resumable.offer(learning);
    learning.step();
    stage.reach(learning.steps() / (learning.steps() + 2.0 * kStepsARound));
  }
  resumable.keep(learning);
  PottsModel drawn;
  measure_moments(sample_potts(model, kFreshDraws, seed), {}, drawn);
  stage.reach(1);
  return {learning.steps(), correlation_of_tables(drawn, learning.target())};
}

}  // namespace hopfit

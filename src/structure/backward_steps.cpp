#include "structure/backward_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

// Under this size of coefficient the cubic term moves a statistic by at most a tenth.
constexpr double kNearlyQuadratic = 0.3;
// This far above its degrees of freedom a statistic needs no calibration.
constexpr double kBeyondDoubt = 300;
constexpr double kNextToNothing = 0.02;  // left to gain

double dot_of(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

/// The model's likelihood with one block held at zero, which must be the covariance's chosen one.
class BackwardSteps::Restricted final : public Wrapper {
 public:
  Restricted(BackwardSteps& steps, const Block& block)
      : Wrapper(steps.model_.objective()), steps_(steps), block_(block) {}

  void precondition(std::span<double> vector, GaussianPrior* /*prior*/) override {
    steps_.model_.solve(vector);
    steps_.zero_block(block_, vector.subspan(first_parameter()));
  }

 private:
  BackwardSteps& steps_;
  const Block& block_;
};

BackwardSteps::BackwardSteps(VertexModel& model)
    : model_(model),
      estimates_(model.parameters().begin(), model.parameters().end()),
      covariance_(TermCovariance::of(model)) {
  if (model.data().design_effect.applies() && !model.members.empty()) gains_.emplace(model);
  const std::vector<double> own_trend = model.data().trend_of({model.vertex()});
  std::size_t first = model.free_levels();
  for (const Member& member : model.members) {
    Block& block = blocks_.emplace_back(Block{first, member.coefficients.size(), {}});
    first += block.size;
    for (const double theirs :
         block.size > 1 ? model.data().trend_of(member.partners) : std::vector<double>()) {
      for (const double own : own_trend) block.trend.push_back(theirs * own);
    }
    if (!member.required) calibrate(block);
  }
  weigh_members();
}

// Moves the other entries by their regression on the block, which must be the covariance's chosen one.
void BackwardSteps::zero_block(const Block& block, std::span<double> parameters) {
  const std::span<double> own = parameters.subspan(block.first, block.size);
  solved_.assign(own.begin(), own.end());
  covariance_->solve(solved_);
  covariance_->subtract_columns(solved_, parameters);
  std::ranges::fill(own, 0);
}

// With I the inverse of the block's covariance: b'Ib for the whole, and (t'Ib)^2 / t'It for the trend t.
TermTest BackwardSteps::wald_test(const Block& block) {
  TermTest test{0, static_cast<double>(block.size)};
  if (!covariance_->choose(block.first, block.size)) return test;
  const std::span<const double> estimates(&estimates_[block.first], block.size);
  solved_.assign(estimates.begin(), estimates.end());
  covariance_->solve(solved_);
  test.chi_square = dot_of(estimates, solved_);
  if (block.trend.empty()) return test;
  solved_ = block.trend;
  covariance_->solve(solved_);
  test.trend = std::pow(dot_of(estimates, solved_), 2) / dot_of(block.trend, solved_);
  return test;
}

// The optimum, moved until the block has no trend. It must be the covariance's chosen one.
std::vector<double> BackwardSteps::without_trend(const Block& block) {
  const std::vector<double> trend = with_regression(block.trend);
  std::vector<double> pull = block.trend;
  covariance_->solve(pull);
  const double slope = dot_of({&estimates_[block.first], block.size}, pull) / dot_of(block.trend, pull);
  std::vector<double> x = model_.optimum().x;
  for (std::size_t j = 0; j < x.size(); ++j) x[j] -= slope * trend[j];
  return x;
}

// A change in all parameters: these entries in the chosen block, and the others' regression on them.
std::vector<double> BackwardSteps::with_regression(std::span<const double> entries) {
  std::vector<double> change(model_.optimum().x.size());
  solved_.assign(entries.begin(), entries.end());
  covariance_->solve(solved_);
  std::ranges::transform(solved_, solved_.begin(), std::negate());
  covariance_->subtract_columns(solved_, std::span(change).subspan(model_.first_parameter()));
  return change;
}

// By a difference of gradients.
std::vector<double> BackwardSteps::times_information(std::span<const double> direction) {
  if (optimum_.x.empty()) model_.objective().evaluate(optimum_ = model_.optimum());
  const auto [least, most] = std::ranges::minmax(direction);
  const double length = 1e-4 / std::max(most, -least);
  Point moved = optimum_;
  for (std::size_t j = 0; j < direction.size(); ++j) moved.x[j] += length * direction[j];
  model_.objective().evaluate(moved);
  for (std::size_t j = 0; j < direction.size(); ++j)
    moved.gradient[j] = (optimum_.gradient[j] - moved.gradient[j]) / length;
  return moved.gradient;
}

// Level blocks overstate the information, but their regressions are good, so the true curvature is measured
// along those.
void BackwardSteps::correct_level_blocks(Block& block, const TermTest& wald) {
  const std::vector<double> whole = with_regression({&estimates_[block.first], block.size});
  block.inflation = wald.chi_square / dot_of(whole, times_information(whole));
  if (!(wald.trend > 1)) return;
  const std::vector<double> trend = with_regression(block.trend);
  const std::vector<double> pull = times_information(trend);
  block.trend_inflation = wald.trend * dot_of(trend, pull) / std::pow(dot_of(whole, pull), 2);
}

void BackwardSteps::calibrate(Block& block) {
  const auto is_small = [](double estimate) { return std::abs(estimate) < kNearlyQuadratic; };
  const bool is_quadratic = std::ranges::all_of(std::span(&estimates_[block.first], block.size), is_small);
  const bool is_rough = model_.level_blocks() != nullptr;
  if (is_quadratic && !gains_ && !is_rough) return;
  const TermTest wald = wald_test(block);
  if (wald.chi_square < 1) return;
  if (is_rough) correct_level_blocks(block, wald);
  const bool is_in_doubt = !is_quadratic && wald.chi_square / block.inflation <= 2 * wald.df + kBeyondDoubt;
  if (!is_in_doubt && !gains_) return;
  Point point = model_.optimum();
  zero_block(block, std::span(point.x).subspan(model_.first_parameter()));
  if (is_in_doubt) {
    Restricted restricted(*this, block);
    Roughly roughly(restricted, kNextToNothing);
    roughly.evaluate(point);
    Maximiser().maximise(roughly, point, 0);
    const double ratio = 2 * (model_.optimum().value - point.value) * block.inflation / wald.chi_square;
    if (std::isfinite(ratio)) block.calibration = std::max(ratio, 0.0);
  }
  if (!gains_) return;
  block.inflation *= gains_->design_effect(point.x);
  if (wald.trend > 0) block.trend_inflation *= gains_->design_effect(without_trend(block));
}

bool BackwardSteps::is_droppable(std::size_t member) const {
  const std::vector<Member>& members = model_.members;
  if (blocks_[member].dropped || members[member].required) return false;
  for (std::size_t later = member + 1; members[member].partners.is_pair() && later < members.size();
       ++later) {
    if (!blocks_[later].dropped && members[later].partners.holds(members[member].partners.first))
      return false;
  }
  return true;
}

void BackwardSteps::weigh_members() {
  for (std::size_t m = 0; m < blocks_.size(); ++m) {
    Block& block = blocks_[m];
    block.evidence.reset();
    if (!is_droppable(m)) continue;
    TermTest test = wald_test(block).scaled(block.calibration);
    test.chi_square /= block.inflation;
    test.trend /= block.trend_inflation;
    block.evidence =
        test.evidence(model_.data().design_effect.degrees_of_freedom()) - model_.members[m].handicap;
  }
}

bool BackwardSteps::drop_weakest(double enough) {
  const auto strength = [](const Block& block) { return block.evidence.value_or(HUGE_VAL); };
  const auto weakest = std::ranges::min_element(blocks_, {}, strength);
  if (weakest == blocks_.end() || strength(*weakest) >= enough) return false;
  if (covariance_->choose(weakest->first, weakest->size)) {
    zero_block(*weakest, estimates_);
    covariance_->condition();
  }
  weakest->dropped = true;
  weigh_members();
  return true;
}

void BackwardSteps::apply() {
  model_.set_coefficients(estimates_);
  for (std::size_t m = blocks_.size(); m-- > 0;) {
    if (blocks_[m].dropped) model_.members.erase(model_.members.begin() + static_cast<std::ptrdiff_t>(m));
  }
}

}  // namespace hopfit

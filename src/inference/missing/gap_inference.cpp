#include "inference/missing/gap_inference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/random.hpp"
#include "inference/score_kernels.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

// One of a factor's variables, with its strides in the table of states and in the factor's.
struct Axis {
  std::size_t stride, own_stride, levels;
};

// Adds a factor's cells to `size` states, which span its remaining axes. Those come slowest first.
void spread(std::span<const Axis> axes, const double* cells, double* states, std::size_t size) {
  const Axis axis = axes.front();
  for (const double* end = states + size; states != end;) {
    for (std::size_t level = 0; level < axis.levels; ++level, states += axis.stride) {
      const double* cell = cells + level * axis.own_stride;
      if (axes.size() > 1) {
        spread(axes.subspan(1), cell, states, axis.stride);
      } else {
        std::for_each_n(states, axis.stride, [add = *cell](double& state) { state += add; });
      }
    }
  }
}

Level likeliest(std::span<const double> weights) {
  return static_cast<Level>(std::ranges::max_element(weights) - weights.begin());
}

}  // namespace

bool GapInference::solve(const Factors& given, double max_cells) {
  constexpr double kStatesWorthAFactor = 256;  // what planning for one costs
  given_ = &given;
  marginals_.reset();
  state_.resize(given.levels.size());
  double states = 1;
  for (const std::uint32_t levels : given.levels) states *= levels;
  const auto joint_factors = static_cast<double>(given.scopes.size() - given.levels.size());
  if (joint_factors > 0 && states > std::min(max_cells, kStatesWorthAFactor * (joint_factors + 1)))
    return tree_.emplace(given, max_cells).fits();
  tree_.reset();
  tabulate();
  return true;
}

void GapInference::solve_again() {
  marginals_.reset();
  if (!tree_) tabulate();
}

const Frequencies& GapInference::marginals_in_tree() {
  return marginals_ ? *marginals_ : marginals_.emplace(tree_->beliefs().of_variables);
}

// The table grows by a variable at a time, so that the early variables' factors cost little.
void GapInference::tabulate() {
  strides_.assign(1, 1);
  table_.assign(1, 0);
  for (std::size_t f = 0; f < given_->scopes.size(); ++f) {
    while (strides_.size() <= std::ranges::max(given_->scopes[f]) + 1) {
      const std::size_t size = table_.size();
      table_.resize(size * given_->levels[strides_.size() - 1]);
      for (std::size_t at = size; at < table_.size(); at += size)
        std::copy_n(table_.data(), size, &table_[at]);
      strides_.push_back(table_.size());
    }
    add_to_table(f);
  }
  log_scale_ = std::max(std::ranges::max(table_), -1e300);
  total_ = exponentiate(table_, log_scale_);
}

void GapInference::add_to_table(std::size_t factor) {
  std::array<Axis, kMaxTermSize> storage;  // NOLINT(*-member-init): filled below
  const auto scope = given_->scopes[factor];
  const std::span axes(storage.data(), scope.size());
  for (std::size_t i = scope.size(), own_stride = 1; i-- > 0; own_stride *= axes[i].levels)
    axes[i] = {strides_[scope[i]], own_stride, given_->levels[scope[i]]};
  if (axes.size() > 1) std::ranges::sort(axes, std::greater(), &Axis::stride);
  spread(axes, given_->logs[factor].data(), table_.data(), table_.size());
}

double GapInference::log_z() const { return tree_ ? tree_->log_z() : log_scale_ + std::log(total_); }

std::span<const Level> GapInference::state_at(std::size_t cell) {
  for (std::size_t i = 0; i + 1 < state_.size(); cell /= given_->levels[i++])
    state_[i] = static_cast<Level>(cell % given_->levels[i]);
  state_.back() = static_cast<Level>(cell);
  return state_;
}

std::span<const Level> GapInference::most_probable() {
  if (tree_) return state_ = tree_->most_probable();
  return state_at(std::ranges::max_element(table_) - table_.begin());
}

std::span<const Level> GapInference::most_probable_levels() {
  if (state_.size() == 1) return most_probable();
  if (tree_) {
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] = likeliest(marginals_in_tree()[i]);
    return state_;
  }
  std::array<double, kMaxLevels> marginal;  // NOLINT(*-member-init): filled below
  work_ = table_;
  for (std::size_t i = state_.size(); i-- > 0;) {  // and sum the slowest variable out
    for (std::size_t level = 0; level < given_->levels[i]; ++level) {
      const double* part = &work_[level * strides_[i]];
      marginal[level] = std::reduce(part, part + strides_[i]);
      for (std::size_t s = 0; level > 0 && s < strides_[i]; ++s) work_[s] += part[s];
    }
    state_[i] = likeliest({marginal.data(), given_->levels[i]});
  }
  return state_;
}

std::span<const Level> GapInference::draw(std::uint64_t seed) {
  if (tree_) return state_ = tree_->draw(seed);
  return state_at(weighted_choice(table_, total_ * random_uniform(seed, 0)));
}

double GapInference::log_probability(std::span<const Level> state) const {
  double log_weight = 0;
  for (std::size_t f = 0; f < given_->scopes.size(); ++f) {
    std::size_t cell = 0;
    for (const VariableId v : given_->scopes[f]) cell = cell * given_->levels[v] + state[v];
    log_weight += given_->logs[f][cell];
  }
  return log_weight - log_z();
}

double GapInference::mean_product(const double* factors) {
  if (tree_) {
    double product = 1;
    for (std::size_t i = 0; i < state_.size(); factors += given_->levels[i++])
      product *=
          std::inner_product(factors, factors + given_->levels[i], marginals_in_tree()[i].begin(), 0.0);
    return product;
  }
  work_.resize(table_.size());
  factors += std::accumulate(given_->levels.begin(), given_->levels.end(), std::size_t{0});
  const double* from = table_.data();
  for (std::size_t i = state_.size(); i-- > 0; from = work_.data()) {
    factors -= given_->levels[i];
    const std::size_t size = strides_[i];
    for (std::size_t s = 0; s < size; ++s) work_[s] = factors[0] * from[s];
    for (std::size_t level = 1; level < given_->levels[i]; ++level) {
      for (std::size_t s = 0; s < size; ++s) work_[s] += factors[level] * from[level * size + s];
    }
  }
  return work_[0] / total_;
}

}  // namespace hopfit

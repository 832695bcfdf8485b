#include "inference/missing/border_shifts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/score_kernels.hpp"

namespace hopfit {

BorderShifts::BorderShifts(const LinkedFactors& factors, GibbsChains& rows)
    : factors_(factors), rows_(rows), shifts_(factors.levels.size()), border_places_(factors.levels.size()) {}

void BorderShifts::add(GapWalker& gap, GapInference& inference, std::span<const Level> state,
                       const Graph* ties) {
  const auto is_member = [&](VariableId v) { return gap.place(v) != GapWalker::kOutside; };
  state_ = state;
  find_borders(gap);
  std::erase_if(borders_, [&](const Border& border) {
    const bool has_mean = border.is_separable && (inference.is_tabulated() || border.factors == 1);
    if (has_mean && add_by_mean(border, gap, inference)) return true;
    return ties != nullptr && std::ranges::none_of(ties->neighbours(border.variable), is_member);
  });
  if (borders_.empty()) return;
  const double log_probability = inference.log_probability(state);
  for (const Border& border : borders_) add_by_solving(border, gap, inference, log_probability);
}

void BorderShifts::add(const LoneValues& tables, const LoneValues::Value& value, Level level) {
  const std::size_t levels = value.odds.size();
  changes_.resize(levels);
  const Level* around = value.around.data();
  for (const LoneValues::Link& link : tables.links(value.variable)) {
    const Level seen = *around++;
    const double* const own = tables.odds(link, seen, levels);
    const double scale = own[level] / value.total;
    for (std::size_t m = 0; m < levels; ++m) changes_[m] = value.odds[m] * scale / own[m];
    for (Level moved = 0; moved < link.levels; ++moved) {
      if (moved == seen) continue;
      const double* const odds = tables.odds(link, moved, levels);
      const double mean = std::transform_reduce(changes_.begin(), changes_.end(), odds, 0.0);
      shifts_[link.variable].push_back(
          {static_cast<std::uint16_t>(value.row), moved, std::log(mean / odds[level])});
    }
  }
}

void BorderShifts::find_borders(const GapWalker& gap) {
  borders_.clear();
  changes_.clear();
  gap_levels_ = std::reduce(gap.given().levels.begin(), gap.given().levels.end());
  std::size_t first_level = 0;
  for (const VariableId member : gap.variables()) {
    for (const std::uint32_t factor : factors_.holding[member]) add_factor(gap, factor, member, first_level);
    first_level += factors_.levels[member];
  }
}

BorderShifts::Border& BorderShifts::border_of(VariableId v, std::size_t row) {
  VariableId& place = border_places_[v];
  if (place < borders_.size() && borders_[place].variable == v) return borders_[place];
  place = static_cast<VariableId>(borders_.size());
  borders_.push_back({v, rows_.level(v, row), 0, true, changes_.size()});
  changes_.resize(changes_.size() + factors_.levels[v] * gap_levels_);
  return borders_.back();
}

void BorderShifts::add_factor(const GapWalker& gap, std::size_t factor, VariableId member,
                              std::size_t first_level) {
  const auto scope = factors_.scopes[factor];
  const std::uint32_t* strides = factors_.strides_of(factor);
  const double* line = factors_.logs[factor].data();
  std::size_t step = 0;
  std::size_t members = 0;
  for (std::size_t i = 0; i < scope.size(); ++i) {
    if (scope[i] == member) step = strides[i];
    if (gap.place(scope[i]) == GapWalker::kOutside) {
      line += strides[i] * border_of(scope[i], gap.row()).level;
    } else {
      ++members;
    }
  }
  for (std::size_t i = 0; i < scope.size(); ++i) {
    if (gap.place(scope[i]) != GapWalker::kOutside) continue;
    Border& border = borders_[border_places_[scope[i]]];
    ++border.factors;
    border.is_separable &= members == 1;
    const double* moved = line - strides[i] * border.level;
    double* changes = &changes_[border.first_change + first_level];
    for (std::size_t l = 0; l < factors_.levels[scope[i]]; ++l, moved += strides[i], changes += gap_levels_) {
      for (std::size_t m = 0; m < factors_.levels[member]; ++m)
        changes[m] += moved[m * step] - line[m * step];
    }
  }
}

// Returns false if states whose probabilities underflow might matter.
bool BorderShifts::add_by_mean(const Border& border, const GapWalker& gap, GapInference& inference) {
  constexpr double kSafeRange = 600;
  const std::span changes(&changes_[border.first_change], factors_.levels[border.variable] * gap_levels_);
  double range = 0;
  for (double* change = changes.data(); change != changes.data() + changes.size();) {
    for (std::size_t i = 0; i < state_.size(); ++i) {
      const double filled = change[state_[i]];
      double largest = 0;
      for (std::size_t m = 0; m < gap.given().levels[i]; ++m)
        largest = std::max(largest, *change++ -= filled);
      range += largest;
    }
  }
  if (range > kSafeRange) return false;
  exponentiate(changes, 0);
  for (std::size_t level = 0; level < factors_.levels[border.variable]; ++level) {
    if (level == border.level) continue;
    shifts_[border.variable].push_back({static_cast<std::uint16_t>(gap.row()), static_cast<Level>(level),
                                        std::log(inference.mean_product(&changes[level * gap_levels_]))});
  }
  return true;
}

// The shift is also the fall in the filling's log-probability.
void BorderShifts::add_by_solving(const Border& border, GapWalker& gap, GapInference& inference,
                                  double log_probability) {
  for (std::size_t level = 0; level < factors_.levels[border.variable]; ++level) {
    if (level == border.level) continue;
    rows_.set_level(border.variable, gap.row(), static_cast<Level>(level));
    gap.gather();
    inference.solve_again();
    shifts_[border.variable].push_back({static_cast<std::uint16_t>(gap.row()), static_cast<Level>(level),
                                        log_probability - inference.log_probability(state_)});
  }
  rows_.set_level(border.variable, gap.row(), border.level);
}

void BorderShifts::apply(VariableId v, std::span<double> log_odds) const {
  for (const Shift& shift : shifts_[v]) {
    if (shift.level > 0) {
      log_odds[(shift.level - 1) * kBlockRows + shift.row] += shift.value;
    } else {
      for (std::size_t at = shift.row; at < log_odds.size(); at += kBlockRows) log_odds[at] -= shift.value;
    }
  }
}

void BorderShifts::clear() {
  for (std::vector<Shift>& shifts : shifts_) shifts.clear();
}

}  // namespace hopfit

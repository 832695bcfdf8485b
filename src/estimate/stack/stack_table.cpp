#include "estimate/stack/stack_table.hpp"

#include <algorithm>
#include <bit>

namespace hopfit {

void StackTable::begin(const RegionPlan& region, const StackPlan& plan) {
  if (identity_ != region.model.identity || plan_ != &plan) {
    region_ = &region;
    plan_ = &plan;
    identity_ = region.model.identity;
    place_of_.assign(std::bit_ceil(plan.combinations), 0);
    by_place_.assign(1, {});
    rows.clear();
    planes_.clear();
  }
  counts.assign(by_place_.size() * kOctet, 0);
  clamped_counts.assign(plan.case_count() * kOctet, 0);
  margins.assign(plan.parameters * kOctet, 0);
}

void StackTable::read_keys(const MarginalTable& table) {
  const std::size_t words = plane_words(table.pattern_count);
  table.pattern_columns(region_->terms(), region_->model.interior, columns_);
  for (std::size_t a = 0; a < plan_->arms.size(); ++a) {
    key_planes_.clear();
    for (const VariableId v : plan_->arms[a].variables) {
      for (std::size_t w = 0; w < columns_[v].word_count(); w += words)
        key_planes_.push_back(columns_[v].words + w);
    }
    keys_[a].resize(64 * words);
    planes_to_keys(key_planes_, words, keys_[a].data());
    const std::uint16_t all_free = plan_->arms[a].all_free;
    if (table.has_clamps || all_free == 0) continue;
    for (std::uint16_t& key : keys_[a]) key |= all_free;
  }
}

void StackTable::place_patterns(std::size_t patterns) {
  places_.assign(patterns, 0);  // at first, their combinations
  for (std::size_t a = 0; a < plan_->arms.size(); ++a) {
    const StackPlan::Arm& arm = plan_->arms[a];
    for (std::size_t p = 0; p < patterns; ++p)
      places_[p] = places_[p] * arm.cases + arm.case_of[keys_[a][p]] - arm.first_case;
  }
  for (std::size_t p = 0; p < patterns; ++p) {
    const bool is_row = plan_->arms[0].case_of[keys_[0][p]] < plan_->free_cases;
    std::uint16_t& place = place_of_[places_[p] & (place_of_.size() - 1)];
    if (place == 0 && is_row) {
      Row& row = by_place_.emplace_back();
      row.place = place = by_place_.size() - 1;
      for (std::size_t a = 0; a < plan_->arms.size(); ++a) row.cases[a] = plan_->arms[a].case_of[keys_[a][p]];
    }
    places_[p] = place * static_cast<int>(is_row);
  }
  counts.resize(by_place_.size() * kOctet);
}

void StackTable::add_clamped(std::size_t lane, const MarginalTable& table, double sign) {
  for (std::size_t a = 0; a < plan_->arms.size(); ++a) {
    const StackPlan::Arm& arm = plan_->arms[a];
    by_key_.assign(arm.case_of.size(), 0);
    for (std::size_t p = 0; p < table.pattern_count; ++p) by_key_[keys_[a][p]] += table.counts.patterns[p];
    for (std::size_t key = 0; key < by_key_.size(); ++key) {
      const double count = sign * by_key_[key];
      if (arm.case_of[key] >= plan_->free_cases) clamped_counts[arm.case_of[key] * kOctet + lane] += count;
      for_each_row(&arm.fixed[key], 1, [&](std::size_t j) { margins[j * kOctet + lane] -= count; });
    }
  }
}

void StackTable::add(std::size_t lane, const MarginalTable& table, double sign) {
  if (table.pattern_count == 0) return;
  if (places_.size() != table.pattern_count || planes_ != table.planes) {
    planes_ = table.planes;
    read_keys(table);
    place_patterns(table.pattern_count);
  }
  for (std::size_t p = 0; p < table.pattern_count; ++p)
    counts[places_[p] * kOctet + lane] += sign * table.counts.patterns[p];
  for (std::size_t j = 0; j < plan_->parameters; ++j)
    margins[j * kOctet + lane] += sign * table.counts.margins[region_->first_parameter() + j];
  if (table.has_clamps) add_clamped(lane, table, sign);
}

// The order is scrambled, since rows in a run of one case would each wait for the last one's sum.
void StackTable::finish() {
  constexpr std::size_t kOddStride = 40503;
  if (rows.size() + 1 == by_place_.size()) return;
  rows.resize(by_place_.size());
  std::size_t listed = 0;
  for (std::size_t i = 0; i < place_of_.size(); ++i) {
    const std::uint16_t place = place_of_[i * kOddStride & (place_of_.size() - 1)];
    rows[listed] = by_place_[place];
    listed += place != 0 ? 1 : 0;
  }
  rows.resize(listed);
}

}  // namespace hopfit

#include "estimate/stack/stack_table.hpp"

#include <algorithm>

namespace hopfit {

namespace {

constexpr std::uint16_t kUnseen = UINT16_MAX;

}  // namespace

void StackTable::begin(const RegionPlan& region, const StackPlan& plan) {
  if (identity_ != region.model.identity || plan_ != &plan) {
    region_ = &region;
    plan_ = &plan;
    identity_ = region.model.identity;
    place_of_.assign(plan.combinations + 1, kUnseen);
    place_of_.back() = 0;
    occurring_.assign(plan.combinations / 64 + 1, 0);
    by_place_.assign(1, {});
    rows.clear();
    planes_.clear();
  }
  counts.assign(by_place_.size() * kOctet, 0);
  clamped_counts.assign(plan.case_count() * kOctet, 0);
  margins.assign(plan.parameters * kOctet, 0);
  features.assign((region.terms().parameter_count() + 1) * kOctet, 0);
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
  sums_.assign(patterns, 0);
  for (std::size_t a = 0; a < plan_->arms.size(); ++a) {
    const std::uint32_t* const shares = plan_->arms[a].share_of.data();
    std::ranges::transform(sums_, keys_[a], sums_.begin(),
                           [&](std::uint32_t sum, std::size_t key) { return sum + shares[key]; });
  }
  const auto none = static_cast<std::uint32_t>(plan_->combinations);
  for (std::uint32_t& sum : sums_) sum = sum < StackPlan::kClampedShare ? sum & (none - 1) : none;
  places_.resize(patterns);
  for (std::size_t p = 0; p < patterns; ++p) {
    std::uint16_t& place = place_of_[sums_[p]];
    if (place == kUnseen) {
      occurring_[sums_[p] / 64] |= Word{1} << sums_[p] % 64;
      Row& row = by_place_.emplace_back();
      row.place = place = by_place_.size() - 1;
      for (std::size_t a = 0; a < plan_->arms.size(); ++a) row.cases[a] = plan_->arms[a].case_of[keys_[a][p]];
    }
    places_[p] = place;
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
  for (std::size_t j = 0; sign > 0 && j < table.counts.margins.size(); ++j)
    features[j * kOctet + lane] += table.counts.margins[j];
  if (table.has_clamps) add_clamped(lane, table, sign);
}

void StackTable::finish() {
  if (rows.size() + 1 == by_place_.size()) return;
  rows.clear();
  for_each_row(occurring_.data(), occurring_.size(),
               [&](std::size_t combination) { rows.push_back(by_place_[place_of_[combination]]); });
}

}  // namespace hopfit

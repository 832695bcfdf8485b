#include "estimate/region_plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace hopfit {
namespace {

Role highest_role(const std::vector<Role>& roles, std::span<const VariableId> term) {
  Role role = Role::kBuffer;
  for (const VariableId v : term) role = std::max(role, roles[v]);
  return role;
}

TermSet region_terms(const RegionShape& shape) {
  // The shape's terms hold every subset that touches the interior, so their buffer parts are closed too.
  std::set<std::vector<VariableId>> buffer_terms;
  std::vector<VariableId> part;
  for (std::size_t t = 0; t < shape.terms.size(); ++t) {
    part.clear();
    std::ranges::copy_if(shape.terms[t], std::back_inserter(part),
                         [&](VariableId v) { return shape.roles[v] == Role::kBuffer; });
    if (!part.empty()) buffer_terms.insert(part);
  }
  Ragged<VariableId> terms;
  for (const auto& term : buffer_terms) terms.push_back(term);
  for (const Role role : {Role::kInterior, Role::kOwner}) {
    for (std::size_t t = 0; t < shape.terms.size(); ++t) {
      if (highest_role(shape.roles, shape.terms[t]) == role) terms.push_back(shape.terms[t]);
    }
  }
  return {shape.levels, std::move(terms)};
}

std::vector<bool> interior_of(const RegionShape& shape) {
  std::vector<bool> interior;
  interior.reserve(shape.roles.size());
  for (const Role role : shape.roles) interior.push_back(role != Role::kBuffer);
  return interior;
}

}  // namespace

// Moebius inversion of "each term is counted once by the margins that hold it", a variable at a time.
std::vector<double> counting_numbers_of(const TermSet& terms) {
  std::vector<double> numbers(terms.size(), 1);
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    for (const TermId t : terms.containing(v)) {
      const TermId facet = terms.without(t, std::ranges::find(terms[t], v) - terms[t].begin());
      if (facet != kNoTerm) numbers[facet] -= numbers[t];
    }
  }
  return numbers;
}

RegionPlan::RegionPlan(const RegionShape& shape, std::span<const ImpossibleCells> ruled_out)
    : model(region_terms(shape), interior_of(shape), ruled_out),
      impossible(ruled_out.begin(), ruled_out.end()),
      roles(shape.roles),
      graph(terms()),
      uniform(uniform_frequencies(terms())),
      counting_numbers(counting_numbers_of(terms())) {
  std::vector<std::size_t> parameters;
  for (TermId t = 0; t < terms().size(); ++t) {
    const bool own = highest_role(roles, terms()[t]) == Role::kOwner;
    if (!own) first_own_term = t + 1;
    owns_higher_order |= own && terms()[t].size() > 2;
    cell_parameters(terms(), t, parameters);
    cells.push_back(parameters);
    most_cells = std::max(most_cells, parameters.size());
    is_tree &= terms()[t].size() <= 2;
  }
  for (const ConditionalPlan::Factor& factor : model.plan.factors) {
    const auto features = static_cast<double>(factor.features());
    size.add_term(features, features, true);
    size.add_term(static_cast<double>(factor.parameters.size()) - features,
                  features * static_cast<double>(factor.group_ends.size() - 1), false);
    constexpr std::size_t kManyGroups = 24;
    if (features == 1 && factor.group_ends.size() >= kManyGroups)
      size.keyed += static_cast<double>(factor.parameters.size());
  }
  size.interior = static_cast<double>(std::count(model.interior.begin(), model.interior.end(), true));
  size.cells = static_cast<double>(model.plan.cells);
  is_tree &= size.factors == 2 * size.interior - 1;
}

const StarPlan* RegionPlan::star() const {
  if (!std::exchange(sought_star_, true)) star_ = StarPlan::of(terms(), model.interior, model.plan);
  return star_ ? &*star_ : nullptr;
}

const StackPlan* RegionPlan::stack(bool has_clamps) const {
  const std::size_t kind = has_clamps ? 1 : 0;
  if (!std::exchange(sought_stacks_[kind], true) && has_buffer() &&
      size.parameters <= StackPlan::kMaxParameters && star() != nullptr) {
    stacks_[kind] = StackPlan::of(terms(), first_parameter(), *star_, has_clamps);
  }
  return stacks_[kind] ? &*stacks_[kind] : nullptr;
}

void RegionPlan::margin(TermId term, const std::vector<double>& feature_counts,
                        std::vector<double>& table) const {
  margin_from_features(terms(), term, cells[term], feature_counts, table);
}

void RegionPlan::add_to_parameters(TermId term, std::vector<double>& table,
                                   std::span<double> parameters) const {
  to_baseline_coding(terms(), term, table);
  for (std::size_t cell = 1; cell < table.size(); ++cell) {
    if (cells[term][cell] >= first_parameter()) parameters[cells[term][cell]] += table[cell];
  }
}

const RegionPlan& PlanCache::find(const RegionShape& shape) {
  constexpr double kMaxBytes = 2e7;
  if (const auto known = plans_.find(shape); known != plans_.end()) return known->second;
  if (bytes_ > kMaxBytes) {
    plans_.clear();
    bytes_ = 0;
  }
  const RegionPlan& plan = plans_.try_emplace(shape, shape).first->second;
  bytes_ +=
      2000 + 400 * plan.size.parameters + 30 * plan.size.features * (plan.size.features + plan.size.cells);
  return plan;
}

}  // namespace hopfit

#include "region/region_batch.hpp"

#include <algorithm>
#include <string_view>

namespace hopfit {
namespace {

template <class T>
std::size_t hash_items(std::span<const T> items) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

}  // namespace

std::size_t RegionShape::Hash::operator()(const RegionShape& shape) const {
  return hash_items<std::uint32_t>(shape.levels) + 3 * hash_items<Role>(shape.roles) +
         5 * hash_items(shape.terms.items());
}

BatchPlanner::BatchPlanner(const RegionRules& rules, const Frequencies& frequencies)
    : rules_(rules),
      frequencies_(frequencies),
      chooser_(rules),
      placed_(rules.graph.size()),
      place_(rules.graph.size()),
      local_(rules.graph.size()) {}

void BatchPlanner::choose_regions(std::span<const VariableId> vertices, RegionBatch& batch) {
  std::unordered_multimap<std::size_t, std::uint32_t> by_hash;
  interiors_.clear();
  buffers_.clear();
  terms_.clear();
  region_of_.clear();
  for (const VariableId v : vertices) {
    const Region& region = chooser_.choose(v);
    if (region.shrunk) batch.shrunk.push_back(v);
    const std::size_t hash = hash_items<VariableId>(region.interior);
    const auto [first, last] = by_hash.equal_range(hash);
    const auto same = std::find_if(first, last, [&](const auto& known) {
      return std::ranges::equal(interiors_[known.second], region.interior);
    });
    region_of_.push_back(same == last ? interiors_.size() : same->second);
    if (same != last) continue;
    if (region.interior.size() > 1) by_hash.emplace(hash, interiors_.size());
    interiors_.push_back(region.interior);
    buffers_.push_back(region.buffer);
    terms_.push_back(region.terms);
  }
}

std::uint32_t BatchPlanner::place_in(RegionBatch& batch, VariableId v) {
  if (placed_.insert(v)) {
    place_[v] = static_cast<std::uint32_t>(batch.variables.size());
    batch.variables.push_back(v);
    batch.frequencies.push_back(frequencies_[v]);
    batch.degrees.push_back(static_cast<std::uint32_t>(rules_.graph.degree(v)));
  }
  return place_[v];
}

void BatchPlanner::describe(std::size_t region, std::span<const VariableId> owners, RegionBatch& batch) {
  sorted_.assign(interiors_[region].begin(), interiors_[region].end());
  sorted_.insert(sorted_.end(), buffers_[region].begin(), buffers_[region].end());
  std::ranges::sort(sorted_);
  shape_.levels.clear();
  for (const VariableId v : sorted_) {
    local_[v] = static_cast<std::uint32_t>(shape_.levels.size());
    shape_.levels.push_back(rules_.terms.levels(v));
    batch.members.add(place_in(batch, v));
  }
  batch.members.end_list();
  shape_.roles.assign(sorted_.size(), Role::kBuffer);
  for (const VariableId v : interiors_[region]) shape_.roles[local_[v]] = Role::kInterior;
  for (const VariableId v : owners) shape_.roles[local_[v]] = Role::kOwner;
  batch.keeps_prior.push_back(!rules_.keeps_prior.empty() && rules_.keeps_prior[owners.front()] ? 1 : 0);

  sorted_.assign(terms_[region].begin(), terms_[region].end());
  std::ranges::sort(sorted_);
  shape_.terms.clear();
  for (const TermId t : sorted_) {
    bool owned = false;
    for (const VariableId v : rules_.terms[t]) {
      shape_.terms.add(local_[v]);
      owned |= shape_.roles[local_[v]] == Role::kOwner;
    }
    shape_.terms.end_list();
    if (owned) batch.own_terms.add(t);
  }
  batch.own_terms.end_list();

  const auto [known, added] = shape_numbers_.try_emplace(shape_, batch.shapes.size());
  if (added) batch.shapes.push_back(shape_);
  batch.shape_of.push_back(known->second);
}

RegionBatch BatchPlanner::plan(std::span<const VariableId> vertices) {
  RegionBatch batch;
  choose_regions(vertices, batch);
  const auto owners = Ragged<VariableId>::grouped(interiors_.size(), [&](const auto& add) {
    for (std::size_t i = 0; i < vertices.size(); ++i) add(region_of_[i], vertices[i]);
  });
  placed_.clear();
  shape_numbers_.clear();
  for (std::size_t region = 0; region < interiors_.size(); ++region) describe(region, owners[region], batch);
  std::ranges::sort(batch.shrunk);
  return batch;
}

}  // namespace hopfit

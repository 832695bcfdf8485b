#include "estimate/equations/graph_parts.hpp"

#include <algorithm>
#include <numeric>

namespace hopfit {
namespace {

constexpr std::uint32_t kNoPart = ~std::uint32_t{0};

}  // namespace

GraphParts::GraphParts(const TermSet& terms, std::span<const RegionOutcome> regions)
    : part_of_(terms.variable_count(), kNoPart) {
  constexpr std::size_t kPartSize = 256;
  const Graph graph(terms);
  components_ = graph.components();
  std::vector<VariableId> part;
  for (std::size_t c = 0; c < components_.size(); ++c) {
    const auto component = components_[c];
    const auto has_buffer = [&](VariableId v) {
      return terms.levels(v) > 1 && (regions.empty() || regions[v].buffer > 0);
    };
    if (std::ranges::none_of(component, has_buffer)) continue;
    const std::size_t size = 1 + (component.size() - 1) / (1 + (component.size() - 1) / kPartSize);
    const auto add = [&](VariableId v) {
      if (part_of_[v] != kNoPart || part.size() == size) return;
      part_of_[v] = static_cast<std::uint32_t>(members.size());
      part.push_back(v);
    };
    // Breadth first. A part that is hemmed in goes on from the next variable that is left.
    std::size_t next = 0;
    for (const VariableId start : component) {
      for (add(start); next < part.size() && part.size() < size; ++next)
        std::ranges::for_each(graph.neighbours(part[next]), add);
      if (part.size() < size && (start != component.back() || part.empty())) continue;
      members.push_back(part);
      part.clear();
      next = 0;
    }
  }
}

bool GraphParts::contains(VariableId v) const { return part_of_[v] != kNoPart; }

std::vector<double> GraphParts::sums_by_part(const TermSet& terms, std::span<const double> parameters,
                                             std::span<const double> means) const {
  std::vector<double> sums(members.size());
  for (TermId t = 0; t < terms.size(); ++t) {
    const auto own = parameters.subspan(terms.offset(t), terms.parameter_count(t));
    const double sum = std::inner_product(own.begin(), own.end(), &means[terms.offset(t)], 0.0);
    const auto variables = terms[t];
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const std::uint32_t part = part_of_[variables[i]];
      const auto is_in_it = [&](VariableId v) { return part_of_[v] == part; };
      if (part != kNoPart && std::ranges::none_of(variables.first(i), is_in_it)) sums[part] += sum;
    }
  }
  return sums;
}

void GraphParts::spread_through_components(std::vector<bool>& marks) const {
  for (std::size_t c = 0; c < components_.size(); ++c) {
    if (std::ranges::none_of(components_[c], [&](VariableId v) { return marks[v]; })) continue;
    for (const VariableId v : components_[c]) marks[v] = true;
  }
}

}  // namespace hopfit

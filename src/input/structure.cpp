#include "input/structure.hpp"

#include <algorithm>
#include <numeric>

#include "input/impossible_cells.hpp"
#include "model/graph.hpp"
#include "model/limits.hpp"
#include "text/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hopfit {
namespace {

void check_order(std::size_t order) {
  if (order != Terms::kCliques && (order == 0 || order > kMaxTermSize))
    reject("--order is {}; give a number from 1 to {}, or the word cliques", order, kMaxTermSize);
}

Structure lattice_structure(const std::vector<std::size_t>& sides, bool periodic, const Header& header) {
  const double vertices = std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies());
  const std::vector<ColumnId> columns = header.offered();
  if (sides.empty() || vertices == 0 || static_cast<double>(columns.size()) != vertices)
    reject(
        "--lattice {} has {:.0f} vertices, and {} has {} variables; correct the lattice, or choose "
        "its columns with --columns, --drop or --count",
        fmt::format("{}", fmt::join(sides, "x")), vertices, header.file(), columns.size());
  return {columns, lattice_edges(sides, periodic), false, {}};
}

Structure listed_structure(const std::vector<std::vector<std::string>>& lists, const Header& header) {
  Ragged<ColumnId> generators;
  std::vector<ColumnId> term;
  for (const std::vector<std::string>& names : lists) {
    term.clear();
    for (const std::string& name : names) term.push_back(header.variable(name, "the terms"));
    std::ranges::sort(term);
    term.erase(std::unique(term.begin(), term.end()), term.end());
    if (term.size() > kMaxTermSize) reject("a term has over {} variables, which is the limit", kMaxTermSize);
    if (!term.empty()) generators.push_back(term);
  }
  return structure_of(generators, header);
}

}  // namespace

Structure structure_of(const Ragged<ColumnId>& generators, const Header& header) {
  std::vector<bool> is_used(header.names().size());
  for (const ColumnId c : generators.items()) is_used[c] = true;
  Structure structure;
  structure.named = true;
  std::vector<VariableId> position(is_used.size());
  for (ColumnId c = 0; c < is_used.size(); ++c) {
    position[c] = static_cast<VariableId>(structure.columns.size());
    if (is_used[c]) structure.columns.push_back(c);
  }
  for (std::size_t g = 0; g < generators.size(); ++g) {
    for (const ColumnId c : generators[g]) structure.generators.add(position[c]);
    structure.generators.end_list();
  }
  return structure;
}

Structure with_cliques(Structure graph, std::size_t order) {
  if (order != 2) graph.generators = Graph(graph.columns.size(), graph.generators).cliques(order);
  return graph;
}

Terms Terms::formula(std::string text) {
  return TermsContent{[text = std::move(text)](const Header& header) { return parse_formula(text, header); }}
      .into_value();
}

Terms Terms::generators(std::vector<std::vector<std::string>> lists, std::size_t order) {
  check_order(order);
  return TermsContent{[lists = std::move(lists), order](const Header& header) {
           return with_cliques(listed_structure(lists, header), order);
         }}
      .into_value();
}

Terms Terms::lattice(std::vector<std::size_t> sides, bool periodic, std::size_t order) {
  check_order(order);
  return TermsContent{[sides = std::move(sides), periodic, order](const Header& header) {
           return with_cliques(lattice_structure(sides, periodic, header), order);
         }}
      .into_value();
}

Terms Terms::without(std::vector<Cell> impossible) const {
  if (impossible.empty()) return *this;
  const auto find = [cells = std::move(impossible),
                     earlier = content_->impossible](std::span<const Variable> variables) {
    return impossible_cells_of(cells, variables,
                               earlier ? earlier(variables) : std::vector<ImpossibleCells>());
  };
  return TermsContent{content_->bind, find}.into_value();
}

}  // namespace hopfit

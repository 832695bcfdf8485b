#pragma once

#include <map>
#include <set>

#include "model/graph.hpp"
#include "testing/enumerated_model.hpp"

// The method of Massam and Wang (2013) exactly as they state it, as the reference for the region fit:
// a dense table of the neighbourhood, IPF with the buffer saturated, and Moebius inversion.
namespace hopfit::testing {

class LiteralRegion {
 public:
  using Cell = std::vector<Level>;  ///< of all variables; those outside the table are at their baseline
  using Table = std::map<Cell, double>;

  /// With no hops it is the pseudo-likelihood's region: every neighbour is in the buffer.
  LiteralRegion(const TermSet& terms, VariableId v, int hops) : terms_(terms), members{v} {
    const Graph graph(terms);
    for (int hop = 0; hop < std::max(hops, 1); ++hop) {
      for (const VariableId w : std::set(members))
        members.insert(graph.neighbours(w).begin(), graph.neighbours(w).end());
    }
    for (const VariableId w : members) {
      const bool at_edge =
          std::ranges::any_of(graph.neighbours(w), [&](VariableId u) { return !members.contains(u); });
      if (at_edge || (hops == 0 && w != v)) buffer.insert(w);
    }
  }

  template <class Variables>
  static Cell restrict_to(const Cell& cell, const Variables& variables) {
    Cell part(cell.size());
    for (const VariableId v : variables) part[v] = cell[v];
    return part;
  }

  /// `cells` must hold every state, with weight 0 if it was not seen.
  Table marginal(const std::vector<Cell>& cells, const std::vector<double>& weights) const {
    Table table;
    for (std::size_t i = 0; i < cells.size(); ++i) table[restrict_to(cells[i], members)] += weights[i];
    return table;
  }

  Table relaxed_fit(const Table& observed) const {
    std::vector<Margin> margins{margin_of(observed, buffer)};
    for (TermId t = 0; t < terms_.size(); ++t) {
      const auto inside = [&](VariableId v) { return members.contains(v) && !buffer.contains(v); };
      if (std::ranges::any_of(terms_[t], inside)) margins.push_back(margin_of(observed, terms_[t]));
    }
    std::vector<double> fitted(observed.size(), 1);
    for (double change = 1; change > 1e-12;) {
      change = 0;
      for (const Margin& margin : margins) change = std::max(change, margin.scale(fitted));
    }
    Table table;
    for (const auto& [cell, count] : observed) table.emplace(cell, fitted[table.size()]);
    return table;
  }

  /// Equation 4 of the paper: the parameter of the cell's non-baseline variables.
  static double parameter(const Table& table, Cell cell, std::size_t from = 0) {
    while (from < cell.size() && cell[from] == 0) ++from;
    if (from == cell.size()) return std::log(table.at(cell));
    const double with = parameter(table, cell, from + 1);
    cell[from] = 0;
    return with - parameter(table, cell, from + 1);
  }

  Cell cell_of(TermId term, std::size_t index) const {
    std::vector<Level> levels(terms_[term].size());
    terms_.parameter_levels(term, index, levels);
    Cell cell(terms_.variable_count());
    for (std::size_t i = 0; i < levels.size(); ++i) cell[terms_[term][i]] = levels[i];
    return cell;
  }

 private:
  struct Margin {
    std::vector<std::size_t> cell_of;
    std::vector<double> observed;

    double scale(std::vector<double>& fitted) const {
      std::vector<double> ratios(observed.size());
      for (std::size_t i = 0; i < fitted.size(); ++i) ratios[cell_of[i]] += fitted[i];
      double change = 0;
      for (std::size_t m = 0; m < ratios.size(); ++m) {
        ratios[m] = observed[m] / ratios[m];
        change = std::max(change, std::abs(ratios[m] - 1));
      }
      for (std::size_t i = 0; i < fitted.size(); ++i) fitted[i] *= ratios[cell_of[i]];
      return change;
    }
  };

  // As in the paper, a tiny number in every cell keeps the buffer's margin positive.
  template <class Variables>
  static Margin margin_of(const Table& table, const Variables& variables) {
    Margin margin;
    std::map<Cell, std::size_t> numbers;
    for (const auto& [cell, count] : table) {
      margin.cell_of.push_back(numbers.emplace(restrict_to(cell, variables), numbers.size()).first->second);
      margin.observed.resize(numbers.size());
      margin.observed[margin.cell_of.back()] += count + 0x1p-60;
    }
    return margin;
  }

  const TermSet& terms_;

 public:
  std::set<VariableId> members, buffer;
};

}  // namespace hopfit::testing

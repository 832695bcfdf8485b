#include "estimate/whole/gaps.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "estimate/whole/pieces.hpp"
#include "machine/control.hpp"
#include "region/vertex_set.hpp"

namespace hopfit {
namespace {

Ragged<VariableId> missing_by_row(std::span<const Column> columns, const Weighting& weighting) {
  const std::vector<Word>& used = weighting.used;
  return Ragged<VariableId>::grouped(64 * used.size(), [&](const auto& add) {
    for (VariableId v = 0; v < columns.size(); ++v) {
      if (!columns[v].has_missing) continue;
      for_each_row(columns[v].missing(), used.size(), [&](std::size_t row) {
        if (has_row(used.data(), row)) add(row, v);
      });
    }
  });
}

// What a row's observed values leave of some impossible cells, as cells of its missing variables.
ImpossibleCells impossible_given(const ImpossibleCells& set, std::span<const Column> columns,
                                 std::size_t row) {
  ImpossibleCells left;
  std::ranges::copy_if(set.variables, std::back_inserter(left.variables),
                       [&](VariableId v) { return columns[v].at(row) == kMissingLevel; });
  for (std::size_t rest : set.cells) {
    std::size_t cell = 0;
    std::size_t stride = 1;
    bool agrees = true;
    for (auto v = set.variables.rbegin(); v != set.variables.rend(); rest /= columns[*v++].levels) {
      const Column& column = columns[*v];
      if (column.at(row) != kMissingLevel) {
        agrees &= column.at(row) == rest % column.levels;
      } else {
        cell += rest % column.levels * stride;
        stride *= column.levels;
      }
    }
    if (agrees) left.cells.push_back(cell);
  }
  return left;
}

struct Gap {
  std::vector<VariableId> variables;
  std::vector<ImpossibleCells> impossible;

  bool operator<(const Gap& other) const {
    if (variables != other.variables) return variables < other.variables;
    const auto key = [](const ImpossibleCells& set) { return std::tie(set.variables, set.cells); };
    return std::ranges::lexicographical_compare(impossible, other.impossible, {}, key, key);
  }
};

class GapFinder {
 public:
  GapFinder(const TermSet& terms, std::span<const ImpossibleCells> impossible,
            std::span<const Column> columns)
      : impossible_(impossible),
        columns_(columns),
        graph_(columns.size(), joint_scopes(terms, impossible)),
        seen_(columns.size()) {}

  void add_row(std::size_t row, std::span<const VariableId> missing) {
    check_cancelled();
    seen_.clear();
    for (const VariableId v : missing) {
      if (seen_.insert(v)) rows_of[gap_around(v, row)].push_back(row);
    }
  }

  std::map<Gap, std::vector<std::size_t>> rows_of;

 private:
  Gap gap_around(VariableId start, std::size_t row) {
    Gap gap{{start}, {}};
    for (std::size_t next = 0; next < gap.variables.size(); ++next) {
      for (const VariableId w : graph_.neighbours(gap.variables[next])) {
        if (columns_[w].at(row) == kMissingLevel && seen_.insert(w)) gap.variables.push_back(w);
      }
    }
    std::ranges::sort(gap.variables);
    for (const ImpossibleCells& set : impossible_) {
      if (std::ranges::find_first_of(set.variables, gap.variables) == set.variables.end()) continue;
      if (ImpossibleCells left = impossible_given(set, columns_, row); !left.cells.empty())
        gap.impossible.push_back(std::move(left));
    }
    return gap;
  }

  std::span<const ImpossibleCells> impossible_;
  std::span<const Column> columns_;
  Graph graph_;
  VertexSet seen_;
};

// The members' columns in some rows, with the baseline for each missing value.
Columns columns_in_rows(std::span<const Column> columns, std::span<const VariableId> members,
                        std::span<const std::size_t> rows) {
  Columns part(rows.size());
  for (const VariableId v : members) {
    Column filled = columns[v];
    filled.has_missing = false;
    part.add_rows_of(filled, rows);
  }
  return part;
}

}  // namespace

void add_gaps(const TermSet& terms, std::span<const ImpossibleCells> impossible,
              std::span<const Column> columns, const Weighting& weighting, ConditionalSum& sum) {
  const Ragged<VariableId> missing = missing_by_row(columns, weighting);
  GapFinder finder(terms, impossible, columns);
  for (std::size_t row = 0; row < missing.size(); ++row) finder.add_row(row, missing[row]);
  const Graph graph(terms);
  Tabulator tabulator;
  for (const auto& [gap, rows] : finder.rows_of) {
    const Submodel region(terms, with_neighbours(graph, gap.variables), gap.variables);
    RowWeights weights;
    for (std::size_t i = 0; i < rows.size() && !weighting.weights.empty(); ++i)
      weights.counts.push_back(weighting.weights[rows[i]]);
    const Columns part = columns_in_rows(columns, region.members, rows);
    sum.add(region, region.renumbered(gap.impossible), {&part[0], part.size()},
            Weighting(rows.size(), weights), tabulator);
  }
}

}  // namespace hopfit

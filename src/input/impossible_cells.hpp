#pragma once

#include <map>
#include <set>
#include <string_view>

#include "hopfit/terms.hpp"
#include "input/named_levels.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// Gathers structural zeros by their variables. Keeps a reference to those. Throws InputError.
class ImpossibleCellList {
 public:
  explicit ImpossibleCellList(std::span<const Variable> variables)
      : variables_(variables), named_(variables) {}

  /// A label that is empty or * stands for any level.
  void add(const std::map<VariableId, std::string_view>& labels, std::string_view place);
  void add(const Cell& cell, std::string_view place);
  void add(std::span<const ImpossibleCells> sets);
  std::vector<ImpossibleCells> sets() const;

 private:
  std::span<const Variable> variables_;
  NamedLevels named_;
  std::map<std::vector<VariableId>, std::set<std::size_t>> found_;
};

/// The cells that a caller lists, joined to any `earlier` ones.
std::vector<ImpossibleCells> impossible_cells_of(std::span<const Cell> cells,
                                                 std::span<const Variable> variables,
                                                 std::span<const ImpossibleCells> earlier = {});

}  // namespace hopfit

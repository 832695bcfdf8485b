#pragma once

#include "estimate/whole/margin_fit.hpp"
#include "fit/model_content.hpp"
#include "hopfit/tables.hpp"

namespace hopfit {

struct CellFit {
  double observed, fitted, pearson, adjusted;
};

/// Observed and fitted counts by cell, the last variable fastest. Keeps a reference to the model.
class FittedTable {
 public:
  /// An empty `margin` means all variables. Throws InputError.
  FittedTable(const ModelContent& content, const LoadedData& loaded, std::span<const VariableId> margin,
              double memory);

  std::size_t size() const { return observed_.size(); }
  std::span<const VariableId> margin() const { return margin_; }
  CellFit at(std::size_t cell) const;
  FittedSummary summary() const;

  /// Calls visit(variable, level) for each of the cell's variables.
  template <class Visit>
  void describe(std::size_t cell, const Visit& visit) const {
    for_each_level_in_cell(model_.variables, margin_, cell, [&](VariableId v, const std::string& level) {
      visit(model_.variables[v].name, level);
    });
  }

 private:
  const Distribution& model_;
  std::vector<VariableId> margin_;
  std::vector<std::string> notes_;
  std::vector<double> observed_;
  double total_ = 0;
  bool at_limit_ = false;
  MarginFit fit_;
};

}  // namespace hopfit

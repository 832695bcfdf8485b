#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "structure/residuals.hpp"

namespace hopfit {

/// One pass over every column, for the variables that go most with a model's residuals. It ignores how far
/// the model's neighbours already explain a variable, so it only ranks.
class Screen {
 public:
  /// At most `count` of the eligible variables, best first.
  std::vector<VariableId> shortlist(const VertexModel& model, const Residuals& residuals, std::size_t count,
                                    const std::function<bool(VariableId)>& is_eligible);

 private:
  using Ranking = std::vector<std::pair<double, VariableId>>;  // negated promises

  Ranking rank(std::size_t count, double floor, const std::function<bool(VariableId)>& is_eligible);
  void tabulate_excess(VariableId candidate);
  template <class Term>
  double sum_cells(VariableId candidate, const Term& term) const;
  double trend_statistic(VariableId candidate) const;
  double promise(VariableId candidate, double to_beat);

  const VertexModel* model_ = nullptr;
  const Residuals* residuals_ = nullptr;
  bool keeps_all_ = false;         // and their order does not matter
  std::optional<double> weakest_;  // the least promise on the last full list
  std::vector<double> excess_;     // a candidate's table of observed less expected counts
};

}  // namespace hopfit

#pragma once

#include <optional>
#include <vector>

#include "data/margins.hpp"
#include "estimate/merge.hpp"
#include "model/graph.hpp"

// The parts of stochastic EM: complete the data by sampling from the model, refit, and repeat.
namespace hopfit {

/// The vertex that has all its neighbours in the smallest share of the rows in which it is observed.
struct StarvedVertex {
  VariableId vertex = 0;
  double share = 1;
};
StarvedVertex find_most_starved(const Dataset& data, const Graph& graph, const Weighting& weighting,
                                const std::vector<bool>& has_missing);

struct EmSchedule {
  explicit EmSchedule(const ColumnSummary& columns);
  int settling, kept;  ///< rounds
  int sweeps = 10;     ///< of the Gibbs sampler, in each round
};

/// Splits each incomplete row that stands for several observations, so that they are completed separately.
Dataset split_incomplete_rows(const Dataset& data);

/// Of each level but the baseline, for a variable with these frequencies and no neighbours.
std::vector<double> independence_log_odds(std::span<const double> frequencies);
/// The model in which the variables are independent, with these frequencies.
std::vector<double> independence_parameters(const TermSet& terms, const Frequencies& frequencies);

/// Averages the rounds' estimates, and widens their standard errors by the variance between them.
class RoundAverage {
 public:
  void add(Estimates round);
  Estimates finish();

 private:
  int rounds_ = 0;
  Estimates mean_;  // its std_errors sum the rounds' variances
  std::vector<double> squared_deviations_;
};

/// Marks as `boundary` what rests on a cell that no row was seen in: completed values would hide that.
void mark_unobserved(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                     std::vector<Status>& statuses);

}  // namespace hopfit

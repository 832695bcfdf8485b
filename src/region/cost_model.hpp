#pragma once

#include <cstddef>

// What a region's fit costs, in arithmetic operations. It reads only the model, the number of observations
// and the options, so that the regions chosen never depend on the machine or the number of ranks.
namespace hopfit {

/// Beyond this many parameters a region's information matrix is not formed.
inline constexpr std::size_t kMaxInformationSize = 3000;

struct RegionSize {
  double interior = 0;    ///< variables
  double factors = 0;     ///< terms that lie within the interior
  double features = 0;    ///< their parameters
  double parameters = 0;  ///< of all terms that touch the interior
  double active = 0;      ///< the most parameters whose covariates hold in one pattern
  double cells = 0;       ///< in the junction tree
  double patterns = 0;    ///< at most

  double keyed = 0;  ///< parameters whose information is summed by keys; known only once there is a plan

  /// Counts a term with this many parameters, of which `per_pattern` can hold at once.
  void add_term(double term_parameters, double per_pattern, bool within_interior);

  bool forms_information() const { return parameters <= kMaxInformationSize; }
  /// The solver's own work on each step.
  double step_cost() const { return 600 * parameters; }
  double factoring_cost() const { return parameters * parameters * (parameters / 3 + 60); }
  /// One evaluation of the likelihood and its gradient, with the step.
  double pass_cost() const;
  /// Forming and factoring the information matrix.
  double information_cost() const;
  double fit_cost() const;
  /// The fit's working memory, in bytes.
  double memory() const;
};

/// The cost of counting a region's table, with what any region costs however small.
double counting_cost(double observations);

/// The cost that regions may have.
class Budget {
 public:
  /// `scale` is the --budget option, and `variables` the number in the whole model.
  Budget(double scale, double observations, std::size_t variables = 1);

  /// For the region of a vertex whose terms have this many parameters. `reach` is its degree over the largest
  /// among its own and its neighbours': a hub says little of each neighbour, and costs much to free.
  double for_vertex(std::size_t own_parameters, double reach) const;
  /// For a shrunk region that costs `so_far` and takes one more neighbour. `degree` is the larger of the two
  /// vertices'. The result is scaled by `share`, but for the cost so far.
  double for_growth(double so_far, std::size_t own_parameters, std::size_t degree, double share) const;
  /// For a whole component, which serves all its vertices at once.
  double for_component(std::size_t vertices) const { return 4 * static_cast<double>(vertices) * most_; }
  /// The most bytes that an allowed region takes.
  double memory() const { return memory_; }

  bool allows(const RegionSize& size, double cost) const;
  /// Whether some twenty more information matrices may be factored, to find all that is undetermined.
  bool allows_examining(const RegionSize& size) const;

 private:
  double most_, least_, per_parameter_, most_when_shrunk_, per_parameter_when_shrunk_, memory_;
};

}  // namespace hopfit

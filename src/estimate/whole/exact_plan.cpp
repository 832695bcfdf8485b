#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/whole/exact_fit.hpp"
#include "estimate/whole/submodel.hpp"
#include "hopfit/error.hpp"

namespace hopfit {
namespace {

// About a gigabyte.
constexpr double kDefaultTreeCells = 3e7;
// A model this small is cheap to fit again whole, where a prior on one piece would move its separator.
constexpr std::size_t kFewParameters = 500;
constexpr double kFewTreeCells = 1e5;

// A prior, survey weights' errors, missing values and impossible cells all reach across a separator.
std::vector<bool> variables_kept_whole(const WholeProblem& problem) {
  std::vector<bool> whole = problem.summary.has_missing;
  if (problem.options.ridge > 0 || problem.weak_prior == WeakPrior::kAlways ||
      !problem.weighting.squares.empty() || (problem.weighting.needs_sandwich() && !holds_influence(problem)))
    whole.assign(whole.size(), true);
  for (const ImpossibleCells& set : problem.zeros) whole[set.variables[0]] = true;
  return whole;
}

// Survey weights' errors and rows with clamped variables take the passes for regions, with two vectors a
// cell.
double bytes_for(const WholeProblem& problem, const Elimination& elimination, double cells) {
  double widest = 0;
  for (std::size_t step = 0; step < elimination.separators.size(); ++step) {
    double separator = 1;
    for (const VariableId v : elimination.separators[step]) separator *= problem.terms.levels(v);
    widest = std::max(widest, separator);
  }
  const bool as_a_region = (problem.weighting.needs_sandwich() && !holds_influence(problem)) ||
                           problem.options.missing == Missing::kAvailable;
  return (as_a_region ? 154 : 26) * cells + 256 * std::min(widest, cells);
}

// The last few variables to be eliminated always make pieces, even if a later piece holds them all.
bool is_one_piece(const TermSet& terms, const Pieces& pieces) {
  const std::size_t last = pieces.size() - 1;
  return pieces.saturating_term(terms, last) == kNoTerm &&
         pieces.variables(terms, last).size() == varying_variables(terms).size();
}

// Orders are shuffled only once one has fitted, so a small graph is tried again without a limit.
Elimination best_elimination(const TermSet& terms, const Ragged<VariableId>& scopes, double limit) {
  constexpr std::size_t kQuickToFinish = 1200;  // variables
  Elimination limited = eliminate(terms.levels(), scopes, limit);
  if (limited.complete || terms.variable_count() > kQuickToFinish || scopes.size() > 4 * kQuickToFinish)
    return limited;
  Elimination whole = eliminate(terms.levels(), scopes, 1e15);
  return whole.width > limited.width || whole.complete ? whole : limited;
}

[[noreturn]] void refuse_width(const Elimination& elimination, double limit) {
  throw InputError(fmt::format(
      "--method exact is out of reach: the best junction tree found has width {}{} and {}{:.2g} cells, and "
      "the limit is {:.2g}. Use --method two-hop, which comes close at any size{}",
      elimination.complete ? "" : "at least ", elimination.width, elimination.complete ? "" : "over ",
      elimination.complete ? elimination.cells : limit, limit,
      elimination.complete && elimination.cells < kMostTreeCells ? ", or raise the limit with --budget"
                                                                 : ""));
}

}  // namespace

bool holds_influence(const WholeProblem& problem) {
  if (problem.weighting.design.empty()) return false;
  if (problem.summary.most_missing > 0) return problem.options.missing != Missing::kAvailable;
  return !problem.zeros.empty() || !takes_pass_over_rows(problem.weighting, problem.terms.parameter_count());
}

double table_operations(double cells, std::size_t rows) {
  return cells * (500 + static_cast<double>(rows) / 64);
}

double iteration_operations(double cells, double parameters) {
  if (parameters > kMaxInformationSize) return 4000 * cells + 1e6 * parameters;
  return cells * (4000 + 12 * parameters) + std::pow(parameters, 3);
}

double most_exact_cells(const EstimatorOptions& options) {
  return std::min(kDefaultTreeCells * options.budget, kMostTreeCells);
}

ExactPlan plan_exact_fit(const WholeProblem& problem) {
  const TermSet& terms = problem.terms;
  const double limit = most_exact_cells(problem.options);
  double own_cells = 0;  // a long string of small pieces may need many times the model's own tables
  for (TermId t = 0; t < terms.size(); ++t) own_cells += static_cast<double>(terms.cell_count(t));
  const Ragged<VariableId> scopes = joint_scopes(terms, problem.zeros);
  const double tree_limit = limit + 16 * own_cells;
  const Elimination elimination = best_elimination(terms, scopes, tree_limit);
  if (!elimination.complete || elimination.cells > tree_limit) refuse_width(elimination, limit);

  ExactPlan plan{{terms, elimination, variables_kept_whole(problem)}};
  plan.width = elimination.width;
  const auto components = [&] {
    return Pieces(terms, elimination, std::vector(terms.variable_count(), true));
  };
  if (is_one_piece(terms, plan.pieces)) {
    plan.pieces = components();
  } else if (terms.parameter_count() <= kFewParameters && elimination.cells <= kFewTreeCells) {
    plan.components = components();
  }
  const Pieces& pieces = plan.pieces;
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    if (pieces.saturating_term(terms, p) != kNoTerm) continue;
    double parameters = 0;
    for (const VariableId v : pieces.own[p]) parameters += static_cast<double>(terms.parameters_with(v)) / 2;
    plan.largest_cells = std::max(plan.largest_cells, pieces.cells[p]);
    const double operations = iteration_operations(pieces.cells[p], parameters);
    plan.operations += operations;
    plan.most_operations = std::max(plan.most_operations, operations);
  }
  if (plan.largest_cells > limit) refuse_width(elimination, limit);
  plan.bytes = bytes_for(problem, elimination, plan.largest_cells);
  plan.operations += table_operations(own_cells, problem.data.rows);
  return plan;
}

}  // namespace hopfit

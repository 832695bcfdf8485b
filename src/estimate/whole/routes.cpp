#include "estimate/whole/routes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "estimate/missing.hpp"
#include "estimate/whole/cluster_influence.hpp"
#include "estimate/whole/exact_fit.hpp"
#include "model/limits.hpp"
#include "region/partition.hpp"

namespace hopfit {
namespace {

// What an exact fit may take: too little to notice, and about what refinement or EM would take instead.
constexpr double kCheapSeconds = 0.05;
constexpr double kRemedySeconds = 3;
// With gaps the likelihood is not concave, and a climb that finds no maximum takes this many times as long.
constexpr double kSeekingSupremum = 1000;
constexpr double kEmRounds = 10;
constexpr double kObservationsForAParameter = 10;  // fewer are thin

// What is left once each variable is removed that makes one term with its remaining neighbours. The rest of a
// fit has a closed form.
std::vector<bool> iterated_variables(const TermSet& terms, const Graph& graph) {
  std::vector<bool> left(graph.size(), true);
  std::vector<std::uint32_t> degrees(graph.size());
  for (VariableId v = 0; v < graph.size(); ++v) degrees[v] = static_cast<std::uint32_t>(graph.degree(v));
  const std::size_t largest_term =
      terms.size() == 0 ? 0 : terms[static_cast<TermId>(terms.size() - 1)].size();
  std::vector<VariableId> waiting;
  std::vector<VariableId> around;
  for (VariableId first = 0; first < graph.size(); ++first) {
    for (waiting.assign(1, first); !waiting.empty();) {
      const VariableId v = waiting.back();
      waiting.pop_back();
      if (!left[v] || degrees[v] >= std::max<std::size_t>(largest_term, 1)) continue;
      around.assign(1, v);
      std::ranges::copy_if(graph.neighbours(v), std::back_inserter(around),
                           [&](VariableId w) { return left[w]; });
      std::ranges::sort(around);
      if (around.size() > 2 && terms.find(around) == kNoTerm) continue;
      left[v] = false;
      for (const VariableId w : around) --degrees[w];
      std::ranges::copy(around, std::back_inserter(waiting));
    }
  }
  return left;
}

struct Candidate {
  std::span<const VariableId> variables;
  Route route = Route::kExact;
  double seconds = 0, local_seconds = 0;
  bool is_sparse = false;
};

class RouteChooser {
 public:
  RouteChooser(const RouteProblem& problem, double allowance, bool keeps_errors)
      : problem_(problem),
        terms_(problem.rules.terms),
        observations_(problem.weighting.observations),
        allowance_(allowance),
        keeps_errors_(keeps_errors),
        components(problem.rules.graph.components()),
        iterated_(iterated_variables(terms_, problem.rules.graph)) {}

  // Whether some region with a buffer, or some closed form's table, has too few observations.
  bool is_thin(std::span<const VariableId> variables) {
    if (problem_.options.ridge > 0 || !is_sparse(variables)) return false;
    if (!chooser_) chooser_.emplace(problem_.rules);
    return std::ranges::any_of(variables, [&](VariableId v) {
      if (!iterated_[v] && observations_ >= kObservationsForAParameter * largest_table(v)) return false;
      const Region& region = chooser_->choose(v);
      return !region.buffer.empty() && observations_ < kObservationsForAParameter * region.size.parameters;
    });
  }

  // Whether it is worth a closer look, which is false for most large models after a glance.
  bool is_small(std::span<const VariableId> variables) const {
    return parameters_of(core_of(variables, false)) <= kMaxInformationSize;
  }

  double local_seconds(std::span<const VariableId> variables) {
    if (local_costs_.empty()) local_costs_ = rough_costs(problem_.rules);
    double cost = 0;
    for (const VariableId v : variables) cost += local_costs_[v];
    return cost / kRegionCostPerSecond * (problem_.needs_em ? kEmRounds : 1);
  }

  // With missing values, only a ClusterInfluence gives a sandwich.
  bool holds_few_influences() const {
    const std::size_t clusters = problem_.weighting.design.size();
    return clusters > 0 && clusters * terms_.parameter_count() <= kMostInfluences;
  }

  void consider(Candidate candidate) {
    const bool has_missing = std::ranges::any_of(
        candidate.variables, [&](VariableId v) { return problem_.summary.has_missing[v]; });
    const bool has_weights = takes_pass_over_rows(problem_.weighting, terms_.parameter_count());
    if (keeps_errors_ && has_missing && has_weights && !holds_few_influences()) return;
    if (has_missing &&
        std::ranges::any_of(candidate.variables, [&](VariableId v) { return may_be_faint(v); }))
      return;
    const bool is_whole =
        has_missing || has_weights || problem_.options.ridge > 0 || candidate.route != Route::kExact;
    const std::vector<VariableId> core = core_of(candidate.variables, is_whole);
    const double parameters = parameters_of(core);
    if (keeps_errors_ && parameters > kMaxInformationSize) return;
    const double affordable = std::max(candidate.local_seconds, allowance_) * kExactOperationsPerSecond;
    double operations = table_operations(table_cells(candidate.variables), problem_.data.rows);
    if (!core.empty()) {
      const double slowing = (has_weights ? 6 : 1) * (has_missing ? 3 : 1);
      const double cells = tree_cells(core, parameters, affordable / slowing);
      operations += slowing * iteration_operations(cells, parameters);
      if (has_missing && operations <= affordable)
        operations += gap_operations(core, cells, parameters) *
                      (may_lack_maximum(core, parameters) ? kSeekingSupremum : 1);
    }
    candidate.seconds = operations / kExactOperationsPerSecond;
    candidate.is_sparse =
        is_sparse(candidate.variables) && observations_ < kObservationsForAParameter * parameters;
    if (operations <= affordable) candidates_.push_back(candidate);
  }

  Routes choose() {
    Routes routes{std::vector(terms_.variable_count(), Route::kRegions)};
    std::ranges::stable_sort(candidates_, {}, &Candidate::seconds);
    double left = allowance_;
    for (const Candidate& candidate : candidates_) {
      const bool is_dearer = candidate.seconds > candidate.local_seconds;
      if (is_dearer && candidate.seconds > left) continue;
      if (is_dearer) left -= candidate.seconds;
      for (const VariableId v : candidate.variables) routes.of[v] = candidate.route;
      routes.is_sparse |= candidate.is_sparse;
    }
    return routes;
  }

 private:
  bool is_sparse(std::span<const VariableId> variables) const {
    double cells = 1;
    return std::ranges::any_of(variables,
                               [&](VariableId v) { return (cells *= terms_.levels(v)) > observations_; });
  }

  // Only the regions guard against the intervals that find_faint_variables() describes. One neighbour alone
  // has no correlations to explain.
  bool may_be_faint(VariableId v) const {
    return problem_.summary.has_missing[v] && problem_.rules.graph.degree(v) > 1 &&
           is_seldom_seen(problem_.data, problem_.weighting, v);
  }

  double largest_table(VariableId v) const {
    std::size_t cells = 0;
    for (const TermId t : terms_.containing(v)) cells = std::max(cells, terms_.cell_count(t) - 1);
    return static_cast<double>(cells);
  }

  std::vector<VariableId> core_of(std::span<const VariableId> variables, bool is_whole) const {
    std::vector<VariableId> core;
    std::ranges::copy_if(variables, std::back_inserter(core),
                         [&](VariableId v) { return is_whole || iterated_[v]; });
    return core;
  }

  // Calls visit(term) for each that lies within the ascending `variables`, until it returns false.
  template <class Visit>
  void for_each_term_within(std::span<const VariableId> variables, const Visit& visit) const {
    const auto is_within = [&](VariableId w) { return std::ranges::binary_search(variables, w); };
    for (const VariableId v : variables) {
      for (const TermId t : terms_.containing(v)) {
        if (terms_[t][0] == v && std::ranges::all_of(terms_[t].subspan(1), is_within) && !visit(t)) return;
      }
    }
  }

  // Where the errors must be kept, it counts only as far as matters.
  double parameters_of(std::span<const VariableId> core) const {
    std::size_t count = 0;
    for_each_term_within(core, [&](TermId t) {
      return (count += terms_.parameter_count(t)) <= kMaxInformationSize || !keeps_errors_;
    });
    return static_cast<double>(count);
  }

  double table_cells(std::span<const VariableId> variables) const {
    double cells = 0;
    for (const VariableId v : variables) {
      for (const TermId t : terms_.containing(v))
        cells += terms_[t][0] == v ? static_cast<double>(terms_.cell_count(t)) : 0;
    }
    return cells;
  }

  // Infinite if a fit on them would take over `operations`.
  double tree_cells(std::span<const VariableId> core, double parameters, double operations) const {
    const double fixed = iteration_operations(0, parameters);
    const double limit = std::min((operations - fixed) / (iteration_operations(1, parameters) - fixed),
                                  most_exact_cells(problem_.options));
    if (limit < 4 * static_cast<double>(core.size())) return HUGE_VAL;
    std::vector<std::uint32_t> levels;
    for (const VariableId v : core) levels.push_back(terms_.levels(v));
    Ragged<VariableId> scopes;
    for_each_term_within(core, [&](TermId t) {
      if (terms_[t].size() > 2) return true;
      for (const VariableId v : terms_[t])
        scopes.add(static_cast<VariableId>(std::ranges::lower_bound(core, v) - core.begin()));
      scopes.end_list();
      return true;
    });
    const Elimination elimination = eliminate(levels, scopes, limit);
    return elimination.complete ? elimination.cells : HUGE_VAL;
  }

  bool may_lack_maximum(std::span<const VariableId> core, double parameters) const {
    bool doubt = observations_ < kObservationsForAParameter * parameters;
    for_each_term_within(core, [&](TermId t) {
      if (doubt || !terms_.is_generator(t)) return !doubt;
      const Columns columns = problem_.data.source->load(terms_[t]);
      doubt = std::ranges::min(observed_margin({&columns[0], columns.size()}, problem_.weighting)) <= 0;
      return true;
    });
    return doubt;
  }

  // Each kind of gap is planned once, and each row's is summed out at every step.
  double gap_operations(std::span<const VariableId> core, double cells, double parameters) const {
    const Columns columns = problem_.data.source->load(core);
    std::vector<double> states(problem_.data.rows, 0);
    double values = 0;
    double kinds = 1;
    for (std::size_t c = 0; c < core.size(); ++c) {
      if (!columns[c].has_missing) continue;
      kinds *= 2;
      for_each_row(columns[c].missing(), columns[c].plane_size, [&](std::size_t row) {
        states[row] = std::min(std::max(states[row], 1.0) * columns[c].levels, cells);
        ++values;
      });
    }
    const double per_variable = 2 * parameters / static_cast<double>(core.size());
    return (4e6 + 1e5 * per_variable) * std::min(values / 4, kinds) +
           (2e3 + 200 * per_variable) * std::accumulate(states.begin(), states.end(), 0.0);
  }

  const RouteProblem& problem_;
  const TermSet& terms_;
  double observations_, allowance_;
  bool keeps_errors_;

 public:
  const Ragged<VariableId> components;

 private:
  std::vector<bool> iterated_;
  std::optional<RegionChooser> chooser_;
  std::vector<double> local_costs_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::vector<bool> Routes::on(Route route) const {
  std::vector<bool> chosen(of.size());
  for (std::size_t v = 0; v < of.size(); ++v) chosen[v] = of[v] == route;
  return chosen;
}

bool Routes::has(Route route) const { return std::ranges::find(of, route) != of.end(); }

// A variable without neighbours has the same estimates on every route, so it joins the others.
Routes cheap_routes(const RouteProblem& problem) {
  RouteChooser chooser(problem, problem.needs_em ? kRemedySeconds : kCheapSeconds, true);
  const Graph& graph = problem.rules.graph;
  for (std::size_t c = 0; c < chooser.components.size(); ++c) {
    const auto variables = chooser.components[c];
    if (variables.size() == 1 || !chooser.is_small(variables)) continue;
    chooser.consider({variables, chooser.is_thin(variables) ? Route::kExactUnderPrior : Route::kExact, 0,
                      chooser.local_seconds(variables)});
  }
  Routes routes = chooser.choose();
  const bool loses_errors = problem.summary.most_missing > 0 && !problem.weighting.squares.empty() &&
                            problem.weighting.design.empty();
  Route of_others = loses_errors ? Route::kRegions : Route::kExactUnderPrior;
  for (VariableId v = 0; v < graph.size(); ++v) {
    if (graph.degree(v) > 0) of_others = std::min(of_others, routes.of[v]);
  }
  if (graph.edge_count() == 0) of_others = std::min(of_others, Route::kExact);
  for (VariableId v = 0; v < graph.size(); ++v) {
    if (graph.degree(v) == 0) routes.of[v] = of_others;
  }
  return routes;
}

Routes remedial_routes(const RouteProblem& problem, const std::vector<bool>& fail,
                       std::span<const RegionOutcome> regions) {
  RouteChooser chooser(problem, kRemedySeconds, false);
  const auto was_thin = [&](VariableId v) { return regions[v].prior == PriorUse::kThin; };
  for (std::size_t c = 0; c < chooser.components.size(); ++c) {
    const auto variables = chooser.components[c];
    if (!fail[variables[0]]) continue;
    chooser.consider(
        {variables, std::ranges::any_of(variables, was_thin) ? Route::kExactUnderPrior : Route::kExact});
  }
  return chooser.choose();
}

}  // namespace hopfit

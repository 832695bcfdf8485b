#include <algorithm>

#include "estimate/missing.hpp"
#include "estimate/whole/submodel.hpp"
#include "inference/missing/missing_draws.hpp"
#include "inference/random.hpp"
#include "machine/control.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/covariances.hpp"
#include "scores/vertex_fits.hpp"

namespace hopfit {
namespace {

// Completed values would hide that no row has all of a term's variables, or has one of its levels.
void mark_unseen_terms(const WholeProblem& problem, const ScoreBasis& basis, std::vector<Status>& statuses) {
  const UnpackedRows rows(problem.columns, problem.weighting);
  Estimates marks{std::vector<double>(basis.size()), {}, std::vector(basis.size(), Status::kOk), {}};
  for (TermId t = 0; t < basis.terms.size(); ++t) {
    const auto term = basis.terms[t];
    std::size_t seen = 0;
    const std::size_t needed = basis.offset(t + 1) - basis.offset(t) + term.size();
    for (std::size_t row = 0; row < rows.size() && seen < needed; ++row) {
      if (rows.weights[row] > 0 &&
          std::ranges::none_of(term, [&](VariableId v) { return rows.is_missing(v, row); }))
        ++seen;
    }
    for (std::size_t j = basis.offset(t); j < basis.offset(t + 1); ++j) {
      const auto is_unseen = [&](VariableId v, std::size_t level) {
        return level > 0 && (basis.frequencies[v][level] == 0 || basis.frequencies[v][0] == 0);
      };
      const bool lacks_level = term.size() == 1
                                   ? is_unseen(term[0], j - basis.offset(t) + 1)
                                   : std::ranges::any_of(basis.feature(j), [&](const Contrast* c) {
                                       return is_unseen(c->variable, c->level);
                                     });
      if (seen < needed || lacks_level) marks.statuses[j] = Status::kBoundary;
    }
  }
  const ScoredFit marked = complete_estimates(basis, std::move(marks), {});
  std::ranges::transform(statuses, marked.all.statuses, statuses.begin(), std::ranges::max);
}

}  // namespace

ScoredFit fit_scores_by_em(const WholeProblem& problem, const ScoreBasis& basis,
                           std::span<const Region> regions) {
  const Dataset data = split_incomplete_rows(problem.data);
  const Weighting weighting(data.rows, data.weights);
  const EmSchedule schedule(problem.summary);
  const int settling = std::max(schedule.settling, 2 * kSettlingEmRounds);  // its start is rough
  const TermSet separate = separate_terms(2 * basis.size() + basis.terms.parameter_count());
  RoundAverage average(separate);
  std::vector<double> parameters = independence_parameters(basis.terms, basis.frequencies);
  // From independence, a far value's row could be completed against the trend, and would hold the slope at 0.
  if (std::ranges::any_of(varying_variables(basis.terms), [&](VariableId v) { return basis.reach(v) > 0; }))
    parameters =
        fit_scores_by_vertex(problem, basis, {}).part(basis, ScoredFit::Part::kParameters).parameters;
  MissingDraws draws(basis.terms, data.load_all());
  int rounds = 0;
  Stage stage("EM", kMaxEmRounds);
  for (;
       rounds < settling + kFewestEmRounds || (rounds < kMaxEmRounds && average.noise() > kEmNoiseTolerance);
       ++rounds) {
    const Columns& completed =
        draws.next(parameters, schedule.sweeps, random_bits(problem.options.seed, rounds));
    const ScoredFit round = fit_vertices(problem, basis, completed, weighting, regions);
    parameters = round.part(basis, ScoredFit::Part::kParameters).parameters;
    if (rounds >= settling) average.add(round.all);
    stage.advance();
  }
  ScoredFit fit{average.finish()};
  fit.all.em_rounds = rounds;
  mark_unseen_terms(problem, basis, fit.all.statuses);
  return fit;
}

}  // namespace hopfit

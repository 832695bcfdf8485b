#include "estimate/whole/exact_fit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "estimate/existence.hpp"
#include "estimate/sandwich.hpp"
#include "estimate/whole/submodel.hpp"
#include "estimate/whole/term_table.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

double positive_cells(std::span<const double> counts) {
  return static_cast<double>(std::ranges::count_if(counts, [](double count) { return count > 0; }));
}

struct IteratedPiece {
  PieceFit fit;
  std::vector<std::size_t> indices;  // of its parameters, in the model

  template <class Archive>
  void transfer(Archive& archive) {
    archive(fit, indices);
  }
};

// Fits some of the pieces that have no closed form.
struct PiecesTask {
  static constexpr std::string_view kKind = "exact";
  using Round = NoRound;
  using Request = std::vector<std::vector<VariableId>>;
  using Result = std::vector<IteratedPiece>;

  LentProblem whole;
  std::vector<ImpossibleCells> zeros;
  EstimatorOptions options;
  WeakPrior weak_prior{};
  bool wants_influence = false;

  IteratedPiece fit(const std::vector<VariableId>& variables) const {
    const Submodel piece(*whole.terms, variables, variables);
    const std::vector<ImpossibleCells> own_zeros = piece.renumbered(zeros);
    const RegionPlan plan(piece.shape, own_zeros);
    return {fit_piece({plan, piece.shape, own_zeros, whole.columns_of(variables), *whole.weighting,
                       whole.degrees_of(variables), options, weak_prior, wants_influence}),
            piece.parameters(*whole.terms, plan)};
  }
  Result run(NoRound /*round*/, const Request& pieces) const {
    Result fits;
    for (const std::vector<VariableId>& variables : pieces) fits.push_back(fit(variables));
    return fits;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(whole, zeros, options, weak_prior, wants_influence);
  }
};

// Sums the pieces' estimates and variances, less the separators'. So each piece gives the distribution of its
// own variables given its separator.
class PieceAssembler {
 public:
  PieceAssembler(const WholeProblem& problem, const Pieces& pieces)
      : problem_(problem),
        pieces_(pieces),
        terms_(problem.terms),
        variances_(terms_.parameter_count()),
        piece_variances_(variances_),
        piece_features_(variances_.size() + 1),
        undetermined_(variances_.size()) {
    fit_.estimates = {variances_,
                      {},
                      std::vector(variances_.size(), Status::kOk),
                      std::vector<RegionOutcome>(terms_.variable_count())};
    fit_.supremum.parameters = variances_;
    if (holds_influence(problem)) influence_ = {problem.weighting.design.size(), variances_.size()};
  }

  // They come in order.
  void add_iterated(std::size_t piece, IteratedPiece iterated) {
    add_closed_forms_before(piece);
    record(
        add_by_iteration(std::move(iterated), pieces_.variables(terms_, piece), pieces_.separators[piece]));
  }

  ExactFit finish() {
    add_closed_forms_before(pieces_.size());
    Estimates& estimates = fit_.estimates;
    if (!influence_.empty()) allow_for_clusters();
    for (std::size_t j = 0; j < variances_.size(); ++j) {
      estimates.std_errors.push_back(std::sqrt(variances_[j]));
      if (undetermined_[j]) estimates.statuses[j] = std::max(estimates.statuses[j], Status::kBoundary);
    }
    fit_.supremum.log_likelihood = static_cast<double>(log_likelihood_);
    return std::move(fit_);
  }

 private:
  void record(const RegionOutcome& outcome) {
    for (const VariableId v : pieces_.own[next_++]) fit_.estimates.regions[v] = outcome;
  }

  void add_closed_forms_before(std::size_t piece) {
    while (next_ < piece) {
      check_cancelled();
      record(add_in_closed_form(pieces_.saturating_term(terms_, next_), pieces_.own[next_][0],
                                pieces_.separators[next_]));
    }
  }

  void allow_for_clusters() {
    const std::vector<double> ordinary =
        std::exchange(variances_, influence_.variances(problem_.weighting.design));
    for (std::size_t j = 0; j < ordinary.size(); ++j) {
      if (std::isnan(ordinary[j])) variances_[j] = NAN;
    }
    const std::uint8_t growth = encode_growth(variances_, ordinary);
    for (RegionOutcome& region : fit_.estimates.regions) region.growth = growth;
  }

  void add_influence(TermId term, std::span<const double> fitted, double sign) {
    if (influence_.empty()) return;
    influence_.add_saturated({terms_, term}, problem_.columns_of(terms_[term]), problem_.weighting, fitted,
                             sign);
  }

  void add_saturated_supremum(const TermTable& table, const std::vector<double>& counts, double sign) {
    Supremum& supremum = fit_.supremum;
    table.add_estimates(counts, sign, supremum.parameters);
    log_likelihood_ += sign * saturated_log_likelihood(counts);
    supremum.free_parameters += sign * (static_cast<double>(counts.size()) - 1);
    supremum.rank += sign * (positive_cells(counts) - 1);
  }

  void subtract_separator(TermId separator, const std::vector<double>& observed,
                          const std::vector<double>& fitted) {
    const TermTable table(terms_, separator);
    add_influence(separator, fitted, -1);
    add_saturated_supremum(table, observed, -1);
    table.add_estimates(fitted, -1, fit_.estimates.parameters);
    const std::vector<double> variances = table.variances(fitted);
    for (std::size_t cell = 1; cell < variances.size(); ++cell) {
      const std::size_t j = table.parameters()[cell];
      // A prior can make the piece's variance the smaller.
      variances_[j] -= std::min(variances[cell], piece_variances_[j]);
    }
  }

  // An empty cell gets its posterior mean under a gamma prior of shape 1/2 about independence.
  std::vector<double> with_empty_cells_filled(TermId term, std::vector<double> counts) const {
    const double total = problem_.weighting.observations;
    std::vector<double> expected(counts.size(), total);
    for_each_line(
        terms_, term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
          for (std::size_t i = 0; i < length; ++i)
            expected[first + i * stride] *= std::max(problem_.summary.frequencies[v][i], 0.5 / total);
        });
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      if (counts[cell] <= 0) counts[cell] = expected[cell] / (1 + 2 * expected[cell]);
    }
    return counts;
  }

  void record_empty_cells(TermId term, const TermTable& table, std::vector<double> counts) {
    fit_.supremum.is_attained = fit_.supremum.is_in_doubt = false;
    fit_.prior_on_all = true;
    fit_.supremum.empty.push_back(empty_cells(terms_[term], counts));
    mark_empty_cells(terms_, term, table.parameters(), counts, undetermined_);
  }

  RegionOutcome add_in_closed_form(TermId term, VariableId own, TermId separator) {
    const TermTable table(terms_, term);
    const std::vector<double> observed =
        observed_margin(problem_.columns_of(terms_[term]), problem_.weighting);
    RegionOutcome outcome{.interior = static_cast<std::uint32_t>(terms_[term].size()),
                          .observations = problem_.weighting.observations};
    const bool has_empty = std::ranges::min(observed) <= 0;
    if (has_empty) {
      record_empty_cells(term, table, observed);
      outcome.status = Status::kBoundary;
      outcome.prior = PriorUse::kBoundary;
    }
    const std::vector<double> fitted = has_empty ? with_empty_cells_filled(term, observed) : observed;
    add_saturated_supremum(table, observed, 1);
    add_influence(term, fitted, 1);
    table.add_estimates(fitted, 1, fit_.estimates.parameters);
    const std::vector<double> variances = table.variances(fitted);
    for (std::size_t cell = 1; cell < variances.size(); ++cell)
      add_variance(table.parameters()[cell], variances[cell]);
    if (separator != kNoTerm)
      subtract_separator(separator, table.sum_out(observed, own), table.sum_out(fitted, own));
    return outcome;
  }

  void add_variance(std::size_t parameter, double variance) {
    variances_[parameter] += piece_variances_[parameter] = variance;
  }

  RegionOutcome add_by_iteration(IteratedPiece&& iterated, std::span<const VariableId> variables,
                                 TermId separator) {
    auto& [fit, indices] = iterated;
    add_supremum(std::move(fit.supremum), variables, indices);
    add_estimates(fit, indices);
    influence_.add(fit.influence, indices);
    fit_.prior_on_all |=
        fit.prior_on_all || (separator != kNoTerm && fit.outcome.prior == PriorUse::kBoundary);
    if (separator != kNoTerm) {
      const TermTable table(terms_, separator);
      const std::vector<double> observed =
          observed_margin(problem_.columns_of(terms_[separator]), problem_.weighting);
      subtract_separator(separator, observed,
                         fit.outcome.prior == PriorUse::kNone ? observed : table.margin(piece_features_));
    }
    return fit.outcome;
  }

  void add_supremum(Supremum piece, std::span<const VariableId> variables,
                    std::span<const std::size_t> indices) {
    Supremum& whole = fit_.supremum;
    if (!piece.is_attained) whole.is_in_doubt = piece.is_in_doubt && (whole.is_attained || whole.is_in_doubt);
    whole.is_attained &= piece.is_attained;
    log_likelihood_ += piece.log_likelihood;
    whole.free_parameters += piece.free_parameters;
    whole.rank += piece.rank;
    whole.recession_level += piece.recession_level;
    if (!piece.recession.empty()) whole.recession.resize(variances_.size());
    for (std::size_t j = 0; j < piece.recession.size(); ++j)
      whole.recession[indices[j]] += piece.recession[j];
    for (std::size_t j = 0; j < indices.size(); ++j) whole.parameters[indices[j]] += piece.parameters[j];
    for (ImpossibleCells& empty : piece.empty) {
      for (VariableId& v : empty.variables) v = variables[v];
      whole.empty.push_back(std::move(empty));
    }
  }

  void add_estimates(const PieceFit& fit, std::span<const std::size_t> indices) {
    Estimates& estimates = fit_.estimates;
    for (std::size_t j = 0; j < fit.parameters.size(); ++j) {
      estimates.parameters[indices[j]] += fit.parameters[j];
      add_variance(indices[j], fit.variances[j]);
      estimates.statuses[indices[j]] = std::max(estimates.statuses[indices[j]], fit.statuses[j]);
      piece_features_[indices[j]] = fit.fitted_features[j];
      piece_features_.back() = fit.fitted_features.back();
    }
    fit_.em_values.resize(std::max(fit_.em_values.size(), fit.em_values.size()));
    for (std::size_t round = 0; round < fit.em_values.size(); ++round)
      fit_.em_values[round] += fit.em_values[round];
  }

  const WholeProblem& problem_;
  const Pieces& pieces_;
  std::size_t next_ = 0;
  const TermSet& terms_;
  std::vector<double> variances_;
  std::vector<double> piece_variances_, piece_features_;  // of the latest piece, in the model's numbering
  std::vector<bool> undetermined_;
  ClusterInfluence influence_;
  long double log_likelihood_ = 0;
  ExactFit fit_;
};

// A piece that outweighs the rest does better with all threads for its own information matrix, and large ones
// would not fit in memory side by side.
bool is_worth_sharding(const ExactPlan& plan) {
  constexpr double kMostBytesAThread = 128e6;
  return 2 * plan.most_operations <= plan.operations && plan.bytes <= kMostBytesAThread;
}

void fit_in_shards(const PiecesTask& task, const Pieces& pieces, std::span<const std::size_t> iterated,
                   double seconds, PieceAssembler& assembler) {
  constexpr std::size_t kMostShards = 1024;
  constexpr double kSecondsWorthSaving = 0.5;
  const std::size_t each = 1 + iterated.size() / kMostShards;
  const auto request = [&](std::size_t shard) {
    PiecesTask::Request variables;
    for (std::size_t i = shard * each; i < std::min((shard + 1) * each, iterated.size()); ++i)
      variables.push_back(pieces.variables(*task.whole.terms, iterated[i]));
    return variables;
  };
  const auto add = [&](std::size_t shard, PiecesTask::Result&& fits) {
    for (std::size_t i = 0; i < fits.size(); ++i)
      assembler.add_iterated(iterated[shard * each + i], std::move(fits[i]));
  };
  const Shards shards{.count = (iterated.size() + each - 1) / each,
                      .seconds = seconds,
                      .is_logged = seconds > kSecondsWorthSaving};
  Sharded(task).map_reduce(shards, {}, request, add);
}

ExactFit fit_pieces(const WholeProblem& problem, const ExactPlan& plan, const Pieces& pieces) {
  std::vector<std::size_t> iterated;
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    if (pieces.saturating_term(problem.terms, piece) == kNoTerm) iterated.push_back(piece);
  }
  const PiecesTask task{problem.lent(),
                        {problem.zeros.begin(), problem.zeros.end()},
                        problem.options,
                        problem.weak_prior,
                        holds_influence(problem)};
  PieceAssembler assembler(problem, pieces);
  if (iterated.size() > 1 && is_worth_sharding(plan)) {
    fit_in_shards(task, pieces, iterated, plan.operations / kExactOperationsPerSecond, assembler);
  } else {
    for (const std::size_t piece : iterated)
      assembler.add_iterated(piece, task.fit(pieces.variables(problem.terms, piece)));
  }
  return assembler.finish();
}

}  // namespace

// What a prior gives to one piece's empty cells moves its separator's parameters, unless it sees them all.
ExactFit fit_exactly(const WholeProblem& problem, const ExactPlan& plan) {
  ExactFit fit = fit_pieces(problem, plan, plan.pieces);
  if (fit.prior_on_all && plan.components) return fit_pieces(problem, plan, *plan.components);
  return fit;
}

}  // namespace hopfit

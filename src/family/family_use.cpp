#include "family/family_use.hpp"

#include <algorithm>
#include <cmath>

#include "data/weighting.hpp"
#include "dense/potts.hpp"
#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/site_field.hpp"
#include "fit/row_memory.hpp"
#include "input/data_content.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// The model of the `free` sites, given the letters of `fixed`, which has gaps in their places.
PottsModel conditional_model(const PottsModel& model, std::span<const std::uint8_t> fixed,
                             std::span<const std::size_t> free) {
  PottsModel rest{free.size(), model.levels, {}, {}};
  std::vector<double> field(model.levels);
  for (std::size_t f = 0; f < free.size(); ++f) {
    SiteField(model, free[f]).compute(fixed, field);
    rest.fields.insert(rest.fields.end(), field.begin(), field.end());
    for (const std::size_t other : free.subspan(f + 1))
      std::ranges::copy(model.table(free[f], other), std::back_inserter(rest.couplings));
  }
  return rest;
}

LetterMatrix draw_by_gibbs(const PottsModel& model, std::size_t rows, const Computing& computing,
                           SampleSummary& summary) {
  const PottsMixing mixing = measure_mixing(model, computing.seed);
  summary.sweeps = computing.sweeps > 0 ? computing.sweeps : mixing.sweeps;
  summary.mixed = mixing.mixed;
  if (!mixing.mixed) {
    summary.warnings.push_back(fmt::format(
        "the chains had not mixed after {} sweeps, so the rows may not follow the model; raise --sweeps",
        mixing.sweeps));
  } else if (summary.sweeps < mixing.sweeps) {
    summary.warnings.emplace_back("so few sweeps may leave the rows biased; leave --sweeps out");
  }
  return sample_potts(model, rows, computing.seed, summary.sweeps);
}

LetterMatrix draw_given(const PottsModel& model, std::size_t rows, const std::vector<Level>& evidence,
                        const Computing& computing, SampleSummary& summary) {
  std::vector<std::uint8_t> fixed(model.sites, LetterMatrix::kGap);
  std::vector<std::size_t> free;
  for (std::size_t site = 0; site < model.sites; ++site) {
    evidence[site] == kMissingLevel ? free.push_back(site) : void(fixed[site] = evidence[site]);
  }
  if (free.size() == model.sites) return draw_by_gibbs(model, rows, computing, summary);
  if (free.empty()) reject("--given fixes every site, which leaves nothing to draw");
  const LetterMatrix drawn = draw_by_gibbs(conditional_model(model, fixed, free), rows, computing, summary);
  LetterMatrix whole{model.sites, model.levels, {}};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t f = 0; f < free.size(); ++f) fixed[free[f]] = drawn.row(row)[f];
    whole.letters.insert(whole.letters.end(), fixed.begin(), fixed.end());
  }
  return whole;
}

Scores score_letters(const ModelContent& content, const LetterMatrix& sequences, const RowWeights& weights) {
  SequenceScores each = score_sequences(content.family->potts, sequences);
  const Weighting weighting(sequences.rows(), weights);
  Scores scores;
  scores.rows = static_cast<std::uint64_t>(weighting.observations);
  scores.mean_pseudo_log_likelihood = weighting.mean(each.pseudo_log_likelihood);
  scores.mean_log_weight = weighting.mean(each.log_weight);
  for (std::size_t row = 0; row < sequences.rows(); ++row)
    scores.incomplete_rows += std::ranges::count(sequences.row(row), LetterMatrix::kGap) > 0 ? 1 : 0;
  scores.warnings = content.cautions;
  scores.pseudo_log_likelihood = std::move(each.pseudo_log_likelihood);
  scores.log_weight = std::move(each.log_weight);
  return scores;
}

// With NaN in the places of those that were dropped.
std::vector<double> for_all_sequences(const std::vector<double>& of_kept, const std::vector<bool>& is_kept) {
  std::vector<double> all;
  all.reserve(is_kept.size());
  auto next = of_kept.begin();
  for (const bool kept : is_kept) all.push_back(kept ? *next++ : NAN);
  return all;
}

}  // namespace

Draws sample_family(const ModelContent& content, std::uint64_t rows, const std::vector<Level>& evidence,
                    const Computing& computing) {
  const Family& family = *content.family;
  constexpr double kCopies = 4;  // as drawn, completed, packed and spelled
  require_room_for_rows(rows, kCopies * static_cast<double>(family.sites.size()));
  SampleSummary summary{
      .variables = family.sites.size(), .exact = false, .slowest = {}, .warnings = content.cautions};
  const LetterMatrix drawn = draw_given(family.potts, rows, evidence, computing, summary);
  if (!family.fit.refined) summary.warnings.emplace_back(kPoorGenerator);
  LoadedData loaded;
  loaded.data = {content.model.variables, rows, {}, std::make_shared<ColumnsInMemory>(columns_of(drawn))};
  return {std::move(summary), DataContent::trusted(std::move(loaded))};
}

std::vector<Variable> variables_with_gap(const ModelContent& content) {
  std::vector<Variable> variables = content.model.variables;
  for (Variable& variable : variables) {
    if (variable.levels[0] != "-") variable.levels.push_back("-");
  }
  return variables;
}

Scores score_family(const ModelContent& content, const LoadedData& loaded) {
  Scores scores = score_letters(content, letters_in(content.family->sites, loaded.data), loaded.data.weights);
  scores.notes = loaded.notes;
  return scores;
}

Scores score_family(const ModelContent& content, const Alignment& sequences) {
  const CodedSequences coded = code_for(family_of(content, "scoring sequences").sites, sequences);
  Scores scores = score_letters(content, coded.kept, {});
  scores.pseudo_log_likelihood = for_all_sequences(scores.pseudo_log_likelihood, coded.is_kept);
  scores.log_weight = for_all_sequences(scores.log_weight, coded.is_kept);
  if (coded.dropped_count() > 0) {
    scores.notes.push_back(fmt::format("No score was given to {} with unknown letters: {}.",
                                       counted(coded.dropped_count(), "sequence"), coded.dropped));
  }
  return scores;
}

Scores score(const Model& model, const Alignment& sequences, Session& session) {
  const ActiveSession scope(session);
  return score_family(ModelContent::stored(model), sequences);
}

}  // namespace hopfit

#include "family/family_use.hpp"

#include <algorithm>
#include <cmath>

#include "data/weighting.hpp"
#include "dense/potts.hpp"
#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/site_field.hpp"
#include "input/data_content.hpp"
#include "machine/memory.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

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

std::vector<Variable> variables_with_gap(const ModelContent& content) {
  std::vector<Variable> variables = content.model.variables;
  for (Variable& variable : variables) {
    if (variable.levels[0] != "-") variable.levels.emplace_back("-");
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

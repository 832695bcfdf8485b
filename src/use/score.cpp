#include "inference/score.hpp"

#include <cmath>

#include "data/weighting.hpp"
#include "family/family_use.hpp"
#include "input/problem.hpp"
#include "parallel/crew.hpp"
#include "use/operations.hpp"

namespace hopfit {
Scores score(const ModelContent& content, const LoadedData& loaded, const Computing& computing) {
  RowScores scores =
      score_rows(content.model, loaded.data.load_all(), cells_in(computing.memory), computing.seed, true);
  Scores summary;
  const Weighting weighting(loaded.data.rows, loaded.data.weights);
  const double* weights = weighting.weights_from(0);
  summary.rows = static_cast<std::uint64_t>(weighting.observations);
  summary.mean_pseudo_log_likelihood = weighting.mean(scores.pseudo_log_likelihood);
  if (!scores.log_likelihood.empty()) summary.mean_log_likelihood = weighting.mean(scores.log_likelihood);
  summary.incomplete_rows = scores.incomplete_rows;
  for (std::size_t row = 0; row < loaded.data.rows; ++row) {
    if (std::isinf(scores.pseudo_log_likelihood[row]) && (weights == nullptr || weights[row] > 0))
      ++summary.impossible_rows;
  }
  summary.notes = loaded.notes;
  summary.warnings = content.cautions;
  summary.pseudo_log_likelihood = std::move(scores.pseudo_log_likelihood);
  summary.log_likelihood = std::move(scores.log_likelihood);
  return summary;
}

Scores score(const Model& model, const Data& data, const Computing& computing, Session& session) {
  const ActiveSession scope(session);
  const ModelContent& content = ModelContent::stored(model);
  if (content.family) return score_family(content, load_data_for(data, variables_with_gap(content)));
  return score(content, load_data_for(data, model.variables()), computing);
}

}  // namespace hopfit

#include "inference/score.hpp"

#include <cmath>

#include "api/problem.hpp"
#include "api/saved_model.hpp"
#include "data/weighting.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/file/whole_file.hpp"

namespace hopfit {
namespace {

void write_row_scores(const RowScores& scores, const std::filesystem::path& path) {
  const auto format = [&](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      csv.integer(static_cast<std::int64_t>(row + 1)).number(scores.pseudo_log_likelihood[row]);
      csv.number(scores.log_likelihood.empty() ? NAN : scores.log_likelihood[row]).end_row();
    }
  };
  write_csv(path, "row,pseudo_log_likelihood,log_likelihood", scores.pseudo_log_likelihood.size(), format);
}

}  // namespace

ScoreSummary score(const ScoreOptions& options) {
  std::optional<WholeFile> per_row;
  if (!options.per_row.empty())
    per_row.emplace("score", options.per_row, options.force,
                    std::vector{options.use.model, options.data.path});
  ScoreSummary summary;
  const Distribution model = load_model(options.use.model, summary.notes);
  const LoadedData loaded = load_data_for(options.data, model.variables);
  const RowScores scores =
      score_rows(model, loaded.data.load_all(), cells_in(options.use.memory), options.use.seed);
  if (per_row) {
    write_row_scores(scores, per_row->staging());
    per_row->commit();
  }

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
  summary.notes.insert(summary.notes.end(), loaded.notes.begin(), loaded.notes.end());
  return summary;
}

}  // namespace hopfit

#include <fmt/core.h>

#include <algorithm>

#include "data/bit_kernels.hpp"
#include "inference/missing/completion.hpp"
#include "input/data_content.hpp"
#include "input/problem.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"
#include "use/counted_draws.hpp"
#include "use/operations.hpp"

namespace hopfit {
namespace {

std::size_t count_fillable_values(const Distribution& model, const Columns& columns) {
  double count = 0;
  for (std::size_t v = 0; v < columns.size(); ++v) {
    if (!columns[v].has_missing || model.variables[v].levels.empty()) continue;
    count += sum_common_rows(std::array{columns[v].missing()}, columns[v].plane_size, nullptr);
  }
  return static_cast<std::size_t>(count);
}

void note_empty_rows(const Columns& columns, std::vector<std::string>& notes) {
  std::vector<const Word*> missing(columns.size());
  for (std::size_t v = 0; v < columns.size(); ++v) missing[v] = columns[v].missing();
  if (std::ranges::count(missing, nullptr) > 0) return;
  if (const double rows = sum_common_rows(missing, columns[0].plane_size, nullptr); rows > 0) {
    notes.push_back(fmt::format(
        "Rows with no observed value were filled too: {}. Remove any that are only padding.", rows));
  }
}

void note_split_rows(const CountedDraws& draws, const CompletedRows& completed, std::size_t rows,
                     std::vector<std::string>& notes) {
  if (completed.origins.size() > rows) {
    notes.push_back(
        fmt::format("A row with a count was split among its different draws, which makes {} in all.",
                    counted(completed.origins.size(), "row")));
  }
  if (draws.limit() > 0) {
    notes.push_back(
        fmt::format("A count over {0} was shared among {0} draws, so it varies more between seeds than with "
                    "a draw for each observation.",
                    grouped_digits(draws.limit())));
  }
}

}  // namespace

Imputation impute(const ModelContent& content, const LoadedData& loaded, bool draw,
                  const Computing& computing) {
  const Distribution& model = content.model;
  const Columns observed = loaded.data.load_all();
  const CountedDraws draws(loaded.data, draw);
  const int sweeps = computing.sweeps > 0 ? computing.sweeps : ImputeOptions().sweeps;
  const auto [columns, approximate_rows] =
      complete_rows(model, draws.columns(), {draw, sweeps, cells_in(computing.memory), computing.seed});
  CompletedRows completed = draws.gather(columns);
  ImputeSummary summary{observed.rows(), count_fillable_values(model, observed), loaded.notes,
                        content.cautions};
  note_split_rows(draws, completed, observed.rows(), summary.notes);
  if (approximate_rows > 0) {
    summary.notes.push_back(
        fmt::format("Rows that miss too many values for exact inference were filled by sampling, which very "
                    "many modes can trap: {}. More --sweeps allow more of both.",
                    approximate_rows));
  }
  note_empty_rows(observed, summary.notes);
  LoadedData rows;
  rows.data = {model.variables, completed.origins.size(), std::move(completed.weights),
               std::make_shared<ColumnsInMemory>(std::move(completed.columns))};
  return {std::move(summary), DataContent::trusted(std::move(rows)), std::move(completed.origins)};
}

Imputation impute(const Model& model, const Data& data, bool draw, const Computing& computing,
                  Session& session) {
  const ActiveSession scope(session);
  return impute(ModelContent::of(model), load_data_for(data, model.variables(), true), draw, computing);
}

}  // namespace hopfit

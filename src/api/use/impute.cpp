#include <fmt/core.h>

#include <algorithm>

#include "api/problem.hpp"
#include "api/saved_model.hpp"
#include "api/use/counted_draws.hpp"
#include "data/bit_kernels.hpp"
#include "hopfit/error.hpp"
#include "inference/missing/completion.hpp"
#include "io/dataset/data_writer.hpp"
#include "io/file/text_input.hpp"
#include "io/file/whole_file.hpp"
#include "io/packed/reader.hpp"
#include "text/wording.hpp"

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

ImputeSummary impute(const ImputeOptions& options) {
  if (options.sweeps == 0) throw InputError("--sweeps is 0; give at least 1");
  if (options.out.ends_with(".hpk"))
    throw InputError("impute writes CSV; name a .csv file, and then pack that");
  WholeFile out("impute", options.out, options.force, {options.use.model, options.data.path});
  std::vector<std::string> notes;
  const Distribution model = load_model(options.use.model, notes);
  const auto require_unchanged = watch_file(options.data.path);
  const LoadedData loaded = load_data_for(options.data, model.variables, true);
  notes.insert(notes.end(), loaded.notes.begin(), loaded.notes.end());
  const Columns observed = loaded.data.load_all();
  const CountedDraws draws(loaded.data, options.draw);
  const auto [columns, approximate_rows] = complete_rows(
      model, draws.columns(), {options.draw, options.sweeps, cells_in(options.use.memory), options.use.seed});
  const CompletedRows completed = draws.gather(columns);
  ImputeSummary summary{observed.rows(), count_fillable_values(model, observed), std::move(notes)};
  // Only a text file can be read a second time, for the columns that the model does not have.
  if (std::filesystem::is_regular_file(options.data.path) && !is_packed_file(options.data.path)) {
    write_completed_csv(out.staging(), options.data, loaded, completed);
    require_unchanged();
  } else {
    write_data_csv(out.staging(), model.variables, completed.columns, completed.weights);
  }
  note_split_rows(draws, completed, observed.rows(), summary.notes);
  if (approximate_rows > 0) {
    summary.notes.push_back(
        fmt::format("Rows that miss too many values for exact inference were filled by sampling, which very "
                    "many modes can trap: {}. More --sweeps allow more of both.",
                    approximate_rows));
  }
  note_empty_rows(observed, summary.notes);
  out.commit();
  return summary;
}

}  // namespace hopfit

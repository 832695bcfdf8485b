#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "hopfit/tables.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command fitted_command() {
  Command command("fitted", "List a table's observed and fitted counts, with residuals");
  auto& options = command.state<FittedOptions>();
  add_model_argument(command, options.use.model);
  command.option("DATA", options.data.path, "The rows or counts that the model was fitted to").required();
  command.option("--out FILE", options.out, "The CSV file to write").required();
  add_force_option(command, options.force);
  command.option("--margin LIST", options.margin,
                 "Only the table of these variables: names, ranges and globs");
  command.option("--memory GB", options.use.memory, "The memory that exact inference may use");
  add_data_options(command, options.data);
  command.example("hopfit fitted model table.csv --out cells.csv");
  command.example("hopfit fitted model survey.csv --margin age,smoker --out cells.csv");
  command.run = [&](Invocation&) {
    const FittedSummary summary = write_fitted_counts(options);
    print_notes_aside(summary.notes);
    fmt::print(stderr, "Wrote {} cells to {}. Pearson's chi-square is {:.4f}.\n", summary.cells, options.out,
               summary.pearson_chi_square);
    if (!summary.worst_cell.empty())
      fmt::print(stderr, "The largest adjusted residual is {:.2f}, at {}.\n", summary.worst_residual,
                 summary.worst_cell);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

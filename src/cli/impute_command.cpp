#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command impute_command() {
  Command command("impute", "Fill in missing values from a model");
  auto& options = command.state<ImputeOptions>();
  add_model_argument(command, options.use.model);
  command.option("DATA", options.data.path, "The rows, with columns for some or all of the model's variables")
      .required();
  command.option("--out FILE", options.out, "The completed CSV file").required();
  add_force_option(command, options.force);
  add_resume_option(command, options.resume);
  command.option("--draw", options.draw, "Draw the values, instead of taking the most probable levels");
  command.option("--sweeps K", options.sweeps, "Gibbs sweeps for a row that cannot be filled exactly");
  add_data_options(command, options.data);
  add_use_options(command, options.use);
  command.example("hopfit impute model data.csv --out filled.csv");
  command.example("hopfit impute model data.csv --draw --seed 2 --out second-imputation.csv");
  command.run = [&options](Invocation&) {
    const ImputeSummary summary = impute(options);
    print_notes_aside(summary.notes);
    print_warnings(summary.warnings);
    fmt::print("Filled {} missing values in {} rows, and wrote {}.\n", summary.filled, summary.rows,
               options.out);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

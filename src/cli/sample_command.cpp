#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command sample_command() {
  Command command("sample", "Draw independent rows from a model");
  auto& options = command.state<SampleOptions>();
  add_model_argument(command, options.use.model);
  command.option("--rows N", options.rows, "How many rows").required();
  command.option("--out FILE", options.out, "CSV, unless it ends in .hpk, or for sequences in .fasta")
      .required();
  add_force_option(command, options.force);
  add_resume_option(command, options.resume);
  add_evidence_options(command, options.evidence);
  add_sweeps_option(command, options.sweeps);
  add_use_options(command, options.use);
  command.example("hopfit sample model --rows 10000 --seed 1 --out rows.csv");
  command.example("hopfit sample model --given Child=yes --rows 1000000 --out rows.hpk");
  command.run = [&options](Invocation&) {
    const SampleSummary summary = sample(options);
    print_notes_aside(summary.notes);
    fmt::print("Wrote {} rows of {} variables to {}.\n", options.rows, summary.variables, options.out);
    print_sampling(summary);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

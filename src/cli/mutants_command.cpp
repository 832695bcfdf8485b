#include "cli/use_options.hpp"
#include "hopfit/family.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {

Command mutants_command() {
  Command command("mutants", "Predict the effects of substitutions, from the model of an alignment");
  command.details = "An effect is the change in log-probability, so a harmful mutant's is negative.";
  auto& options = command.state<MutantsOptions>();
  command.option("MODEL", options.model, "A folder from hopfit couplings").required();
  command.option("--out FILE", options.out, "The CSV file to write").required();
  add_force_option(command, options.force);
  command.option("--sequence FILE", options.sequence,
                 "The aligned sequence to mutate, in place of the focus");
  command.option("--list FILE", options.list, "Lines such as A23G or A23G,L40F, in place of all single ones");
  command.example("hopfit mutants dhfr --out singles.csv");
  command.example("hopfit mutants dhfr --list measured.csv --out predicted.csv");
  command.run = [&options](Invocation&) {
    const MutantEffects effects = mutants(options);
    print_notes_aside(effects.notes);
    print_warnings(effects.warnings);
    fmt::print("Wrote the effects of {} to {}.\n", counted(effects.table.rows(), "mutant"), options.out);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

#include <fmt/core.h>

#include "api/with_settings.hpp"
#include "cli/use_options.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command simulate_command() {
  Command command("simulate", "Make a random model, and data from it");
  command.needs = "(--lattice RxC | --graph FILE) --out DIR";
  command.details = "DIR gets the true model, its terms as model.txt, and the rows as data.csv or data.hpk.";
  auto& options = command.state<SimulateOptions>();
  command.option("--lattice RxC", options.model.lattice, "A lattice of any dimension").rival_in("terms");
  command.option("--periodic", options.model.periodic, "Join the lattice's opposite sides");
  command.option("--graph FILE", options.model.graph, "A graph, which names the variables").rival_in("terms");
  command.option("--order K", options.model.order,
                 "A graph's terms: its cliques up to size K, or 'cliques' for all");

  command.option("--levels Q", options.levels, "Each variable's number of levels");
  command.option("--strength S", options.strength, "Parameters are drawn from U(-S, S), and shrunk at hubs");
  command.choice("--coding NAME", options.sum_to_zero,
                 {{"baseline", false}, {"sum-to-zero", true}, {"spin", true}},
                 "The coding in which they are drawn");
  command.option("--rows N", options.rows, "How many rows").required();
  command.option("--seed S", options.seed, "The seed of the model and the rows");
  add_sweeps_option(command, options.sweeps);
  command.option("--packed", options.packed, "Write data.hpk instead of data.csv");
  add_output_options(command, options.output);
  add_resume_option(command, options.output.resume);
  command.example("hopfit simulate --lattice 64x64 --rows 10000 --seed 1 --out truth");
  command.example("hopfit simulate --lattice 10x10 --coding spin --strength 0.7 --rows 500 --out truth");
  command.run = [&options](Invocation& call) {
    const SampleSummary summary = simulate(options, call.settings);
    fmt::print("Wrote a model of {} variables, and {} rows from it, to {}.\n", summary.variables,
               options.rows, options.output.path);
    print_sampling(summary);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

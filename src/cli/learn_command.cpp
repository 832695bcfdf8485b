#include <fmt/core.h>

#include "api/with_settings.hpp"
#include "cli/fit_summary.hpp"
#include "options/shared_options.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {

Command learn_command() {
  Command command("learn", "Find the graph from data, and fit it");
  auto& options = command.state<LearnOptions>();
  command.needs = "--out DIR";
  command.details = "DIR gets the fitted model, and its terms as model.txt, which fit --model takes.";
  command.option("DATA", options.data.path, "A CSV file of rows or cell counts, or a packed file").required();
  add_output_options(command, options.output);
  add_selection_options(command, options.selection);
  add_estimator_options(command, options.estimator);
  add_data_options(command, options.data);
  add_cluster_options(command, options.output, options.ship);
  command.example("hopfit learn survey.csv --out model");
  command.example("hopfit learn train.csv --validation valid.csv --three-way --out model");
  command.example("mpirun -n 16 hopfit learn survey.csv --bootstrap 200 --out model");
  command.run = [&options](Invocation& call) {
    const LearnSummary summary = learn(options, call.session, call.settings);
    fmt::print("Selected {}{}. The largest degree is {}; {} without a neighbour.\n",
               counted(summary.edges, "edge"),
               options.selection.three_way ? " and " + counted(summary.triples, "three-way term") : "",
               summary.max_degree, counted(summary.isolated, "variable"));
    print_summary(summary.fit, call.session, options.output.path);
    return summary.fit.converged ? kExitDone : kExitFailed;
  };
  return command;
}

}  // namespace hopfit::cli

#include <fmt/core.h>

#include "api/with_settings.hpp"
#include "cli/fit_summary.hpp"
#include "cli/shared_options.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

void add_selection_options(Command& command, SelectionOptions& options) {
  command.option("--lfdr Q", options.lfdr, "Sparsity: the chance that the weakest edge kept is false")
      .rival_in("sparsity");
  command
      .option("--validation FILE", options.validation,
              "Held-out data, whose score chooses the sparsity and the ridge")
      .rival_in("sparsity");
  command.choice("--combine RULE", options.combine,
                 {{"mean", Combine::kMean}, {"and", Combine::kAnd}, {"or", Combine::kOr}},
                 "How the evidence at an edge's two ends combines");
  command.option("--max-degree D", options.max_degree, "The most neighbours that a variable may have");
  command.option("--require FILE", options.require, "A graph of edges that must be in the model");
  command.option("--forbid FILE", options.forbid, "A graph of edges that must not");
  command.option("--three-way", options.three_way, "Look for three-way terms too");
  command.option("--bootstrap B", options.bootstrap,
                 "Resamples, for each edge's selection frequency and interval");
}

}  // namespace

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

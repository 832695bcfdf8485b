#include <fmt/core.h>

#include "cli/shared_options.hpp"
#include "cli/use_options.hpp"

namespace hopfit::cli {

Command export_command() {
  Command command("export", "Write a model in a form that other programs read");
  command.details =
      "Without --format, the name's ending decides: .uai, .graphml, .dot, or .csv for qgraph's matrix.";
  auto& options = command.state<ExportOptions>();
  const std::vector<std::pair<std::string, ExportFormat>> formats{{"uai", ExportFormat::kUai},
                                                                  {"graphml", ExportFormat::kGraphMl},
                                                                  {"dot", ExportFormat::kDot},
                                                                  {"qgraph", ExportFormat::kQgraph},
                                                                  {"sum-to-zero", ExportFormat::kSumToZero},
                                                                  {"spin", ExportFormat::kSpin}};
  add_model_argument(command, options.model);
  command.option("--out FILE", options.out, "The file to write").required();
  add_force_option(command, options.force);
  command.choice("--format F", options.format, formats,
                 "A model, its graph, its weight matrix or its parameters");
  command.example("hopfit export model --out model.uai");
  command.example("hopfit export model --format spin --out couplings.csv");
  command.run = [&options, formats](Invocation&) {
    std::vector<std::string> notes;
    const auto written = std::ranges::find(formats, export_model(options, notes),
                                           &std::pair<std::string, ExportFormat>::second);
    print_notes_aside(notes);
    fmt::print("Wrote {} in the {} format.\n", options.out, written->first);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

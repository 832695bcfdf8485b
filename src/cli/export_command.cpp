#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command export_command() {
  Command command("export", "Write a model in a form that other programs read");
  command.details =
      "Without --format, the name's ending decides: .uai, .graphml, .dot, .svg, .csv for qgraph's matrix, or "
      ".params for plmc's.";
  auto& options = command.state<ExportOptions>();
  add_model_argument(command, options.model);
  command.option("--out FILE", options.out, "The file to write").required();
  add_force_option(command, options.force);
  add_format_option(command, options.format);
  const auto format_name = command.options.back().get;
  add_groups_option(command, options.groups);
  command.example("hopfit export model --out model.uai");
  command.example("hopfit export model --out network.svg");
  command.example("hopfit export model --format spin --out couplings.csv");
  command.run = [&options, format_name](Invocation&) {
    std::vector<std::string> notes;
    options.format = export_model(options, notes);
    print_notes_aside(notes);
    fmt::print("Wrote {} in the {} format.\n", options.out, format_name().string());
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

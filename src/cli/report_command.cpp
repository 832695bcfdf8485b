#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "hopfit/report.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command report_command() {
  Command command("report", "Show a model, and what it can be trusted for, on one web page");
  command.details = "The page needs no other file and no network.";
  auto& options = command.state<ReportOptions>();
  add_model_argument(command, options.use.model);
  command.option("--data DATA", options.data.path,
                 "Also check the margins, the missing edges and the row order");
  command.option("--out FILE", options.out, "The HTML file").required();
  add_force_option(command, options.force);
  add_groups_option(command, options.groups);
  add_data_options(command, options.data);
  add_use_options(command, options.use);
  command.example("hopfit report model --data survey.csv --out model.html");
  command.run = [&options](Invocation&) {
    const ReportSummary summary = report(options);
    print_notes_aside(summary.notes);
    fmt::print("Wrote {}.\n{}\n", options.out, summary.verdict);
    for (const std::string& finding : summary.attention) fmt::print("- {}\n", finding);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

#include <fmt/core.h>

#include "hopfit/pack.hpp"
#include "options/shared_options.hpp"

namespace hopfit::cli {

Command pack_command() {
  Command command("pack", "Store data in a small file that is read column by column");
  command.details =
      "Every command takes the packed file as DATA. It keeps the levels, missing values, counts and weights.";
  auto& options = command.state<PackOptions>();
  command.option("DATA", options.data.path, "A CSV file, gzipped or not, or - for standard input").required();
  command.option("--out FILE.hpk", options.out, "The packed file to write").required();
  add_force_option(command, options.force);
  add_data_options(command, options.data);
  command.example("hopfit pack pixels.csv.gz --out pixels.hpk");
  command.example("hopfit pack survey.csv --drop id --weights wt --na 'NA,-9' --out survey.hpk");
  command.run = [&options](Invocation&) {
    const PackSummary summary = pack(options);
    for (const std::string& note : summary.notes) fmt::print("{}\n", note);
    fmt::print("Packed {} rows of {} variables into {} ({} bytes).\n", summary.rows, summary.variables,
               options.out, summary.bytes);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli

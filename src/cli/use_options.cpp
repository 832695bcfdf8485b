#include "cli/use_options.hpp"

#include <fmt/core.h>

namespace hopfit::cli {

void add_groups_option(Command& command, std::string& path) {
  command.option("--groups FILE", path, "Colour the figure by this CSV file of variables and their groups");
}

void add_model_argument(Command& command, std::string& path) {
  command.option("MODEL", path, "A model folder or a .uai file").required();
}

void add_use_options(Command& command, UseOptions& options) {
  add_computing_options(command, options.memory, options.seed);
}

void add_evidence_options(Command& command, EvidenceOptions& options) {
  command.option("--given NAME=LEVEL", options.given, "A variable's known level; may be repeated");
  command.option("--evidence FILE", options.file, "Lines of NAME=LEVEL, or a UAI evidence file");
}

void print_notes_aside(std::span<const std::string> notes) {
  for (const std::string& note : notes) fmt::print(stderr, "{}\n", note);
}

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "hopfit: warning: {}\n", warning);
}

void print_sampling(const SampleSummary& summary) {
  print_warnings(summary.warnings);
  if (summary.exact) {
    fmt::print("The rows are exact, independent draws.\n");
    return;
  }
  fmt::print("Each row is its own Gibbs chain of {} sweeps.", summary.sweeps);
  if (summary.lag > 0)
    fmt::print(" States {} sweeps apart have correlation {:.3f}.", summary.lag, summary.correlation);
  fmt::print("\n");
}

}  // namespace hopfit::cli

#include "cli/use_options.hpp"

#include <fmt/core.h>

#include "text/wording.hpp"

namespace hopfit::cli {

void add_model_argument(Command& command, std::string& path) {
  command.option("MODEL", path, "A model folder or a .uai file").required();
}

void add_use_options(Command& command, UseOptions& options) {
  command.option("--memory GB", options.memory, "The memory that exact inference may use");
  command.option("--seed S", options.seed, "The seed of the random numbers");
}

void add_evidence_options(Command& command, EvidenceOptions& options) {
  command.option("--given NAME=LEVEL", options.given, "A variable's known level; may be repeated");
  command.option("--evidence FILE", options.file, "Lines of NAME=LEVEL, or a UAI evidence file");
}

void add_sweeps_option(Command& command, int& sweeps) {
  command.option("--sweeps K", sweeps, "Gibbs sweeps a row, where draws are not exact; 0 measures the need");
}

void print_notes_aside(std::span<const std::string> notes) {
  for (const std::string& note : notes) fmt::print(stderr, "{}\n", note);
}

void print_sampling(const SampleSummary& summary) {
  if (summary.exact) {
    fmt::print("The rows are exact, independent draws.\n");
    return;
  }
  fmt::print(
      "Each row is its own Gibbs chain of {} sweeps. States {} sweeps apart have correlation {:.3f}.\n",
      summary.sweeps, summary.lag, summary.correlation);
  if (!summary.mixed) {
    fmt::print(
        stderr,
        "hopfit: warning: the chains had not mixed after {} sweeps, least of all at {}, so the rows may not "
        "follow the model; raise --sweeps\n",
        2 * summary.lag, quote(summary.slowest));
  } else if (summary.sweeps < 2 * summary.lag) {
    fmt::print(stderr, "hopfit: warning: so few sweeps leave the rows biased; leave --sweeps out\n");
  }
}

}  // namespace hopfit::cli

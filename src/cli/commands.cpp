#include "cli/commands.hpp"

namespace hopfit::cli {

// Each is defined in the file of its name.
Command fit_command();
Command learn_command();
Command groups_command();
Command couplings_command();
Command mutants_command();
Command report_command();
Command simulate_command();
Command sample_command();
Command score_command();
Command fitted_command();
Command compare_command();
Command query_command();
Command impute_command();
Command export_command();
Command pack_command();

std::vector<Command> all_commands() {
  return {
      // One a line, in the order of --help.
      fit_command(),    learn_command(),     groups_command(),  report_command(),  simulate_command(),
      sample_command(), score_command(),     fitted_command(),  compare_command(), query_command(),
      impute_command(), couplings_command(), mutants_command(), export_command(),  pack_command(),
  };
}

}  // namespace hopfit::cli

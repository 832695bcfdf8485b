#include "cli/commands.hpp"

namespace hopfit::cli {

// Each is defined in the file of its name.
Command fit_command();
Command pack_command();

std::vector<Command> all_commands() {
  return {
      // One a line, in the order of --help.
      fit_command(),
      pack_command(),
  };
}

}  // namespace hopfit::cli

#include "cli/commands.hpp"

namespace hopfit::cli {

// Each is defined in the file of its name.
Command fit_command();

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(fit_command());
  return commands;
}

}  // namespace hopfit::cli

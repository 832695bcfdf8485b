#include "cli/commands.hpp"

namespace hopfit::cli {

// Each is defined in the file of its name.

std::vector<Command> all_commands() { return {}; }

}  // namespace hopfit::cli

#pragma once

#include <vector>

#include "cli/command.hpp"

namespace hopfit::cli {

/// Every command, in the order of --help.
std::vector<Command> all_commands();

}  // namespace hopfit::cli

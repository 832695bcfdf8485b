#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace hopfit::cli {

/// Runs the command that `words` name, on the master, and returns the exit code.
int run_program(std::vector<Command> commands, std::vector<std::string> words, Session& session);

/// Returns the exit code of `action`, or prints what it throws and returns the code for that.
int report_errors(const std::function<int()>& action);

}  // namespace hopfit::cli

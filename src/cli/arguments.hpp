#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace hopfit::cli {

/// The texts given for options, by option name.
using Arguments = std::map<std::string, std::vector<std::string>>;

/// Splits the words after the command's name among its options. Nothing if they ask for help.
std::optional<Arguments> parse_command_line(const Command& command, std::vector<std::string> words);

/// Reads a TOML file whose keys are the command's options.
Arguments read_config(const Command& command, const std::string& path);

std::vector<std::string> split_at_commas(const std::vector<std::string>& texts);

/// Sets the command's fields from its --config file and then from the command line, and checks them.
void apply_arguments(const Command& command, const Arguments& command_line);

}  // namespace hopfit::cli

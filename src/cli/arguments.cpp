#include "cli/arguments.hpp"

#include <fmt/core.h>

#include "hopfit/error.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

bool is_overruled(const Option& option, const Command& command, const Arguments& command_line) {
  return !option.rivals.empty() && std::ranges::any_of(command.options, [&](const Option& other) {
    return other.rivals == option.rivals && command_line.contains(other.name);
  });
}

}  // namespace

std::vector<std::string> split_at_commas(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  for (const std::string& text : texts) {
    for (std::size_t start = 0, comma = 0; comma != std::string::npos; start = comma + 1) {
      comma = text.find(',', start);
      items.emplace_back(trim(std::string_view(text).substr(start, comma - start)));
    }
  }
  return items;
}

void apply_arguments(const Command& command, const Arguments& command_line) {
  const auto config_path = command_line.find("--config");
  const bool has_config = config_path != command_line.end();
  const Arguments config = has_config ? read_config(command, config_path->second.back()) : Arguments();
  for (const Option& option : command.options) {
    if (command_line.contains(option.name)) {
      set_option(option, command_line.at(option.name), option.name);
    } else if (config.contains(option.name) && !is_overruled(option, command, command_line)) {
      set_option(option, config.at(option.name), config_path->second.back() + ": " + option.key());
    } else if (option.is_required) {
      throw InputError(fmt::format("{} is needed; see 'hopfit {} --help'", option.name, command.name));
    }
  }
  for (const auto& check : command.after_parsing) check();
}

}  // namespace hopfit::cli

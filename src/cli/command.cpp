#include "cli/command.hpp"

#include <fmt/core.h>

#include "hopfit/error.hpp"

namespace hopfit::cli {
namespace {

std::string usage_of(const Option& option) {
  if (option.is_positional()) return option.name + (option.arity == Option::Arity::kMany ? "..." : "");
  return option.value_name.empty() ? option.name : option.name + " " + option.value_name;
}

std::string default_of(const Option& option) {
  const Json value = option.get();
  std::string text = value.is_string() ? value.string() : "";
  if (value.is_number() && value.number() != 0) text = fmt::format("{}", value.number());
  return text.empty() ? "" : " [" + text + "]";
}

}  // namespace

std::string Command::help() const {
  std::string text =
      fmt::format("{}.\n{}\nUsage: hopfit {}", summary, details.empty() ? "" : details + "\n", name);
  for (const Option& option : options) text += option.is_required ? " " + usage_of(option) : "";
  text += (needs.empty() ? "" : " " + needs) + " [OPTIONS]\n\n";
  for (const Option& option : options)
    text += fmt::format("  {:23}  {}{}\n", usage_of(option), option.help, default_of(option));
  text += "\nExamples:\n";
  for (const std::string& line : examples) text += "  " + line + "\n";
  return text;
}

}  // namespace hopfit::cli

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

Option& Command::add(std::string_view usage, Option::Arity arity, const std::string& help) {
  const std::size_t space = usage.find(' ');
  Option& option = options.emplace_back();
  option.name = usage.substr(0, space);
  if (space != std::string_view::npos) option.value_name = usage.substr(space + 1);
  option.arity = arity;
  option.help = help;
  return option;
}

Option& Command::add_choice(std::string_view usage, const std::vector<std::string>& words,
                            const std::string& help, const std::function<void(std::size_t)>& choose) {
  std::string list;
  for (const std::string& word : words) list += (list.empty() ? "" : ", ") + word;
  Option& option = add(usage, Option::Arity::kOne, help + ": " + list);
  option.set = [words, list, choose](const std::vector<std::string>& texts) {
    const auto found = std::ranges::find(words, texts.back());
    if (found == words.end()) throw InputError("give one of " + list);
    choose(found - words.begin());
  };
  return option;
}

Json Command::settings() const {
  Json settings = Json::object();
  for (const Option& option : options) settings.add(option.key(), option.get());
  return settings;
}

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

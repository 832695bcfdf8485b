#include <fmt/core.h>
#include <toml++/toml.h>

#include <filesystem>

#include "cli/arguments.hpp"
#include "hopfit/error.hpp"
#include "io/file/text_input.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

[[noreturn]] void refuse_config(const std::string& path, const toml::source_region& where,
                                std::string_view why) {
  throw InputError(fmt::format("{}, line {}: {}", path, where.begin.line, why));
}

toml::table parse_toml(const std::string& path) {
  try {
    return toml::parse(read_text(path));
  } catch (const toml::parse_error& error) {
    refuse_config(path, error.source(), error.description());
  }
}

const Option& option_for(const Command& command, const toml::key& key, const std::string& path) {
  std::string name(key.str());
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> keys;
  for (const Option& option : command.options) {
    if (option.name == "--config") continue;
    if (option.key() == name) return option;
    keys.push_back(option.key());
  }
  refuse_config(path, key.source(),
                fmt::format("{} has no option {}{}", command.name, quote(key.str()), suggest(name, keys)));
}

std::string text_of(const toml::node& node, const Option& option, const std::string& path) {
  if (const auto* text = node.as_string()) {
    const bool relative = option.is_path() && !text->get().empty() && text->get() != "-";
    return relative ? (std::filesystem::path(path).parent_path() / text->get()).string() : text->get();
  }
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  refuse_config(path, node.source(),
                option.key() + " takes one value: text in quotes, a number, true or false");
}

std::vector<std::string> texts_of(const toml::node& node, const Option& option, const std::string& path) {
  if (!node.is_array() || option.arity != Option::Arity::kMany) {
    const std::string text = text_of(node, option, path);
    return option.splits_at_commas ? split_at_commas({text}) : std::vector{text};
  }
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item, option, path));
  return texts;
}

}  // namespace

Arguments read_config(const Command& command, const std::string& path) {
  Arguments arguments;
  for (const auto& [key, node] : parse_toml(path)) {
    const Option& option = option_for(command, key, path);
    if (!arguments.emplace(option.name, texts_of(node, option, path)).second) {
      refuse_config(path, key.source(), option.key() + " is given twice");
    }
  }
  return arguments;
}

}  // namespace hopfit::cli

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/arguments.hpp"
#include "hopfit/error.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

// CLI11 only splits the words. Requirements and values are checked later, since --config can supply them.
void declare(const Option& option, CLI::App& app) {
  if (option.arity == Option::Arity::kFlag) {
    app.add_flag(option.name);
    return;
  }
  CLI::Option* added = app.add_option(option.name);
  if (option.arity == Option::Arity::kOne) return;
  added->take_all();
  if (option.is_positional()) added->expected(1, -1)->allow_extra_args();
}

[[noreturn]] void refuse_extra(const Command& command, const std::string& word) {
  std::vector<std::string> names;
  for (const Option& option : command.options) {
    if (!option.is_positional()) names.push_back(option.name);
  }
  if (word.starts_with('-')) {
    const std::string near = suggest(word, names);
    throw InputError(
        fmt::format("{} has no option {}{}", command.name, quote(word),
                    near.empty() ? fmt::format("; see 'hopfit {} --help'", command.name) : near));
  }
  throw InputError(fmt::format("unexpected argument {}; see 'hopfit {} --help'", quote(word), command.name));
}

Arguments collect(const Command& command, const CLI::App& app) {
  Arguments arguments;
  for (const Option& option : command.options) {
    std::vector<std::string> texts = app.get_option(option.name)->results();
    if (texts.empty()) continue;
    if (option.arity == Option::Arity::kFlag && texts.back().empty()) texts = {"true"};
    if (option.arity == Option::Arity::kOne && texts.size() > 1) {
      throw InputError(fmt::format("{} is given {} times; give it once", option.name, texts.size()));
    }
    arguments[option.name] = option.splits_at_commas ? split_at_commas(texts) : texts;
  }
  return arguments;
}

}  // namespace

std::optional<Arguments> parse_command_line(const Command& command, std::vector<std::string> words) {
  CLI::App app;
  app.allow_extras();
  for (const Option& option : command.options) declare(option, app);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return {};
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'hopfit {} --help'", error.what(), command.name));
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuse_extra(command, word);
  }
  return collect(command, app);
}

}  // namespace hopfit::cli

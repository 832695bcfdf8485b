#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/option.hpp"
#include "hopfit/session.hpp"

namespace hopfit::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitInterrupted = 75;

/// What a command runs with. It runs on the master only, so it prints to standard output freely.
struct Invocation {
  Session& session;
  Json settings;  ///< every option, as resolved from the defaults, --config and the command line
};

/// A command as a table, from which its parsing, --help, --config keys and record in run.json all follow:
///
///     Command command("pack", "Store data in a form that is quick to read");
///     auto& options = command.state<PackOptions>();
///     command.option("DATA", options.data.path, "The CSV file").required();
///     command.option("--out FILE", options.out, "The packed file").required();
///     command.example("hopfit pack data.csv --out data.hpk");
///     command.run = [&options](Invocation& call) { ...; return kExitDone; };
///
/// Every command also takes --threads and --config.
class Command {
 public:
  Command(std::string command_name, std::string command_summary)
      : name(std::move(command_name)), summary(std::move(command_summary)) {}

  /// A value that lives as long as the command, for options to bind to.
  template <class T>
  T& state() {
    const auto value = std::make_shared<T>();
    states_.push_back(value);
    return *value;
  }

  // NOLINTBEGIN(performance-unnecessary-value-param): clang-tidy misses the moves in these templates

  /// `usage` is "--flag", "--name VALUE" or "POSITIONAL". The field is a bool, a string, a number, a vector
  /// of strings, or an optional one of those. What it holds now is the default.
  template <class T>
  Option& option(std::string_view usage, T& field, const std::string& help) {
    Option& added = add(usage, kArityOf<T>, help);
    added.set = [&field](const std::vector<std::string>& texts) { parse_values(texts, field); };
    added.get = [&field] { return setting_of(field); };
    return added;
  }

  /// An option whose value is one of some words.
  template <class T>
  Option& choice(std::string_view usage, T& field, const std::vector<std::pair<std::string, T>>& choices,
                 const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    Option& added = add_choice(usage, words, help,
                               [&field, choices](std::size_t index) { field = choices[index].second; });
    added.get = [&field, choices] {
      const auto found = std::ranges::find(choices, field, &std::pair<std::string, T>::second);
      return found == choices.end() ? Json() : Json(found->first);
    };
    return added;
  }

  // NOLINTEND(performance-unnecessary-value-param)

  void example(std::string line) { examples.push_back(std::move(line)); }
  Json settings() const;
  std::string help() const;

  std::string name;
  std::string summary;
  std::string details;  ///< more for the command's own --help
  std::string needs;    ///< for its usage line: what it needs besides the required() options
  std::vector<std::string> examples;
  std::deque<Option> options;
  std::vector<std::function<void()>> after_parsing;  ///< for rules that join options; they throw InputError
  std::function<int(Invocation&)> run;               ///< returns the exit code

 private:
  Option& add(std::string_view usage, Option::Arity arity, const std::string& help);
  Option& add_choice(std::string_view usage, const std::vector<std::string>& words, const std::string& help,
                     const std::function<void(std::size_t)>& choose);

  std::vector<std::shared_ptr<void>> states_;
};

}  // namespace hopfit::cli

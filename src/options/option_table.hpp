#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "options/option.hpp"

namespace hopfit {

/// Options by name, each bound to a field. The program's commands and the bindings set them through this.
class OptionTable {
 public:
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

  /// Every option with its value now, as run.json records them.
  Json settings() const;

  std::deque<Option> options;
  std::vector<std::function<void()>> after_parsing;  ///< for rules that join options; they throw InputError

 private:
  Option& add(std::string_view usage, Option::Arity arity, const std::string& help);
  Option& add_choice(std::string_view usage, const std::vector<std::string>& words, const std::string& help,
                     const std::function<void(std::size_t)>& choose);

  std::vector<std::shared_ptr<void>> states_;
};

/// Sets an option, and starts any complaint about its value with `place`.
void set_option(const Option& option, const std::vector<std::string>& texts, const std::string& place);

}  // namespace hopfit

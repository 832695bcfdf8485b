#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/json.hpp"

namespace hopfit {

/// One row of a command's table, bound to a field.
struct Option {
  enum class Arity : std::uint8_t { kFlag, kOne, kMany };

  std::string name;        ///< "--out", or "DATA" for a positional argument
  std::string value_name;  ///< "DIR"
  std::string help;
  Arity arity = Arity::kOne;
  std::function<void(const std::vector<std::string>&)> set;  ///< throws InputError with the rule broken
  std::function<Json()> get;
  bool is_required = false;
  bool splits_at_commas = false;
  std::string rivals;
  std::vector<std::string> choices;  ///< the words that it takes, if it takes no others

  Option& required() { return is_required = true, *this; }
  /// On the command line, "a,b" is two values. An array in a --config file is never split.
  Option& comma_separated() { return splits_at_commas = true, *this; }
  /// When the command line has any option of this group, a --config file's options of the group are ignored.
  Option& rival_in(std::string group) { return rivals = std::move(group), *this; }

  bool is_positional() const { return !name.starts_with('-'); }
  /// Its name in a --config file and in run.json: "out", "data".
  std::string key() const;
  /// Whether a --config file gives it relative to the file's own folder.
  bool is_path() const;
};

// From text to a field, and from a field to the record of the run.
void parse_value(const std::string& text, std::string& field);
void parse_value(const std::string& text, bool& field);
void parse_value(const std::string& text, int& field);
void parse_value(const std::string& text, unsigned& field);
void parse_value(const std::string& text, std::uint64_t& field);
void parse_value(const std::string& text, double& field);

template <class T>
void parse_values(const std::vector<std::string>& texts, T& field) {
  parse_value(texts.back(), field);
}
inline void parse_values(const std::vector<std::string>& texts, std::vector<std::string>& field) {
  field = texts;
}
template <class T>
void parse_values(const std::vector<std::string>& texts, std::optional<T>& field) {
  parse_values(texts, field.emplace());
}

template <class T>
Json setting_of(const T& field) {
  return field;
}
template <class T>
Json setting_of(const std::optional<T>& field) {
  return field ? setting_of(*field) : Json();
}

template <class T>
inline constexpr Option::Arity kArityOf = Option::Arity::kOne;
template <>
inline constexpr Option::Arity kArityOf<bool> = Option::Arity::kFlag;
template <>
inline constexpr Option::Arity kArityOf<std::vector<std::string>> = Option::Arity::kMany;
template <class T>
inline constexpr Option::Arity kArityOf<std::optional<T>> = kArityOf<T>;

}  // namespace hopfit

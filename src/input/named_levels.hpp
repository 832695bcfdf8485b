#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "hopfit/options.hpp"
#include "model/variable.hpp"

// Levels as users name them in options and small files, by the data's rules: 1.0 is 1, and YES is yes.
namespace hopfit {

std::optional<Level> find_level(const Variable& variable, std::string_view label,
                                LetterCase letter_case = LetterCase::kAuto);
/// Throws InputError for a label that find_level() does not find.
[[noreturn]] void refuse_level(const Variable& variable, std::string_view label, std::string_view place);

/// Reads statements of the form NAME=LEVEL. Keeps a reference to the variables.
class NamedLevels {
 public:
  explicit NamedLevels(std::span<const Variable> variables, LetterCase letter_case = LetterCase::kAuto)
      : variables_(variables), letter_case_(letter_case) {}

  /// Throws InputError, starting with `place`.
  std::pair<VariableId, Level> parse(std::string_view statement, std::string_view place);
  VariableId variable(std::string_view name, std::string_view place);

 private:
  std::optional<VariableId> find(std::string_view name);

  std::span<const Variable> variables_;
  LetterCase letter_case_;
  std::unordered_map<std::string_view, VariableId> by_name_;  ///< made when first needed
  VariableId indexed_ = 0;
};

}  // namespace hopfit

#include "words.hpp"

#include <algorithm>
#include <map>

#include "hopfit/words.hpp"

namespace hopfit::r {
namespace {

std::string argument_name(std::string option) {
  std::ranges::replace(option, '-', '_');
  return option;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::string function_name(const std::string& command) {
  static const std::map<std::string, std::string> kRenamed = {
      {"fit", "hopfit"},           {"learn", "hopfit_learn"},
      {"groups", "hopfit_groups"}, {"couplings", "hopfit_couplings"},
      {"sample", "simulate"},      {"compare", "anova"}};
  const auto found = kRenamed.find(command);
  return found == kRenamed.end() ? command : found->second;
}

std::string worded(const Phrase& phrase) {
  switch (phrase.kind) {
    case Phrase::Kind::kOption:
      if (phrase.text == "out") return "the path";
      if (phrase.value.empty()) return "`" + argument_name(phrase.text) + "`";
      return "`" + argument_name(phrase.text) + " = " +
             (phrase.is_number ? phrase.value : string_literal(phrase.value)) + "`";
    case Phrase::Kind::kFlag:
      return "`" + argument_name(phrase.text) + " = TRUE`";
    case Phrase::Kind::kTable:
      return "`hopfit_table(model, " + string_literal(phrase.text) + ")`";
    case Phrase::Kind::kCommand:
      return "`" + function_name(phrase.text) + "()`";
    case Phrase::Kind::kText:
      break;
  }
  return phrase.text;
}

}  // namespace

std::string in_r_words(std::string_view message) {
  std::string text;
  for (const Phrase& phrase : phrases_of(message)) text += worded(phrase);
  return text;
}

std::vector<std::string> in_r_words(std::vector<std::string> messages) {
  for (std::string& message : messages) message = in_r_words(message);
  return messages;
}

}  // namespace hopfit::r

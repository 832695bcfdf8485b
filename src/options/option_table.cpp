#include "options/option_table.hpp"

#include "text/wording.hpp"

namespace hopfit {

Option& OptionTable::add(std::string_view usage, Option::Arity arity, const std::string& help) {
  const std::size_t space = usage.find(' ');
  Option& option = options.emplace_back();
  option.name = usage.substr(0, space);
  if (space != std::string_view::npos) option.value_name = usage.substr(space + 1);
  option.arity = arity;
  option.help = help;
  return option;
}

Option& OptionTable::add_choice(std::string_view usage, const std::vector<std::string>& words,
                                const std::string& help, const std::function<void(std::size_t)>& choose) {
  std::string list;
  for (const std::string& word : words) list += (list.empty() ? "" : ", ") + word;
  Option& option = add(usage, Option::Arity::kOne, help + ": " + list);
  option.choices = words;
  option.set = [words, list, choose](const std::vector<std::string>& texts) {
    const auto found = std::ranges::find(words, texts.back());
    if (found == words.end()) throw InputError("give one of " + list);
    choose(found - words.begin());
  };
  return option;
}

Json OptionTable::settings() const {
  Json settings = Json::object();
  for (const Option& option : options) settings.add(option.key(), option.get());
  return settings;
}

void set_option(const Option& option, const std::vector<std::string>& texts, const std::string& place) {
  try {
    option.set(texts);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is {}; {}", place, quote(texts.back()), error.what()));
  }
}

}  // namespace hopfit

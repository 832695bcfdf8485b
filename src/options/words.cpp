#include "hopfit/words.hpp"

#include <algorithm>
#include <cctype>

#include "options/family_options.hpp"
#include "options/shared_options.hpp"
#include "text/model_files.hpp"
#include "text/numbers.hpp"

namespace hopfit {
namespace {

const Option* option_named(const OptionTable& table, std::string_view key) {
  const auto found = std::ranges::find(table.options, key, &Option::key);
  return found == table.options.end() ? nullptr : &*found;
}

// A list grows by one at each call.
bool set_in(const OptionTable& table, std::string_view name, std::string_view value) {
  std::string key(name);
  std::ranges::replace(key, '_', '-');
  const Option* option = option_named(table, key);
  if (option == nullptr || option->is_path()) return false;
  std::vector<std::string> texts;
  if (const Json held = option->get(); option->arity == Option::Arity::kMany && !held.is_null()) {
    for (const Json& item : held.items()) texts.push_back(item.string());
  }
  texts.emplace_back(value);
  set_option(*option, texts, option->name);
  for (const auto& rule : table.after_parsing) rule();
  return true;
}

template <class Add, class Options>
bool set_among(const Add& add, Options& options, std::string_view name, std::string_view value) {
  OptionTable table;
  add(table, options);
  return set_in(table, name, value);
}

// Finds the program's own words in a message, outside the quotes that hold the user's.
class PhraseFinder {
 public:
  explicit PhraseFinder(std::string_view message) : message_(message) {}

  std::vector<Phrase> phrases() {
    while (at_ < message_.size()) {
      const bool starts_word = at_ == 0 || message_[at_ - 1] == ' ' || message_[at_ - 1] == '(';
      if (starts_word && (take_option() || take_table() || take_command())) continue;
      const std::size_t length = starts_word && message_[at_] == '\'' ? quoted_length(at_) : 1;
      if (found_.empty() || found_.back().kind != Phrase::Kind::kText) found_.emplace_back();
      found_.back().text += message_.substr(at_, length);
      at_ += length;
    }
    return std::move(found_);
  }

 private:
  static bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
  bool ends_word(std::size_t at) const { return at >= message_.size() || !is_letter(message_[at]); }

  // A quote within the text is followed by more of it.
  std::size_t quoted_length(std::size_t from) const {
    for (std::size_t end = from; (end = message_.find('\'', end + 1)) != std::string_view::npos;) {
      if (end + 1 == message_.size() ||
          std::string_view(" ,.;:)?").find(message_[end + 1]) != std::string_view::npos)
        return end + 1 - from;
    }
    return 1;
  }

  // Up to a space, and without the punctuation that follows it.
  std::string_view word_at(std::size_t from) const {
    if (from >= message_.size()) return {};
    if (message_[from] == '\'') return message_.substr(from, quoted_length(from));
    const std::string_view word = message_.substr(from, message_.find(' ', from) - from);
    return word.substr(0, word.find_last_not_of(",.;:)?") + 1);
  }

  bool follows(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return message_.substr(0, at_).ends_with(word); });
  }

  static const Option* shared_option(std::string_view key) {
    static const OptionTable table = [] {
      OptionTable all;
      add_estimator_options(all, all.state<EstimatorOptions>());
      add_selection_options(all, all.state<SelectionOptions>());
      add_data_options(all, all.state<DataOptions>());
      add_model_options(all, all.state<ModelOptions>());
      add_group_options(all, all.state<std::string>(), all.state<unsigned>());
      add_family_options(all, all.state<FamilyOptions>());
      add_force_option(all, all.state<bool>());
      return all;
    }();
    return option_named(table, key);
  }

  // A column or a label is a value only where the message says to give it.
  bool is_value(const Option* option, std::string_view word) const {
    if (parse_number(word)) return true;
    if (option == nullptr || word.empty()) return false;
    if (!option->choices.empty()) return std::ranges::count(option->choices, word) > 0;
    const bool takes_words = option->arity == Option::Arity::kMany || option->value_name == "COLUMN" ||
                             option->value_name == "LABEL";
    return takes_words && word != "and" && word != "or" &&
           (follows({"ive ", "baseline: "}) || (found_.size() > 1 && found_.back().text == " "));
  }

  bool take_option() {
    const std::string_view word = word_at(at_);
    if (!word.starts_with("--") || word.size() < 3 || !is_letter(word[2])) return false;
    Phrase phrase{Phrase::Kind::kOption, std::string(word.substr(2))};
    const Option* option = shared_option(phrase.text);
    std::size_t end = at_ + word.size();
    const std::string_view next = message_.substr(end).starts_with(' ') ? word_at(end + 1) : "";
    if (option != nullptr && option->arity == Option::Arity::kFlag) {
      const bool has_bad_value = message_.substr(end).starts_with(" is '");
      if (!has_bad_value) phrase.kind = Phrase::Kind::kFlag;
    } else if (is_value(option, next)) {
      end += 1 + next.size();
      phrase.value = unquoted(next);
      phrase.is_number = parse_number(next) && (option == nullptr || option->arity == Option::Arity::kOne);
    }
    found_.push_back(std::move(phrase));
    at_ = end;
    return true;
  }

  // The inverse of shell_word().
  static std::string unquoted(std::string_view word) {
    if (!word.starts_with('\'') || word.size() < 2) return std::string(word);
    std::string text(word.substr(1, word.size() - 2));
    for (std::size_t at = 0; (at = text.find("'\\''", at)) != std::string::npos; ++at) text.erase(at, 3);
    return text;
  }

  bool take_table() {
    const std::string_view word = word_at(at_);
    if (!is_listed_file(word, kModelFiles, kExtraTables)) return false;
    found_.push_back({Phrase::Kind::kTable, std::string(word.substr(0, word.find('.')))});
    at_ += word.size();
    return true;
  }

  bool take_command() {
    constexpr std::string_view kCommands[] = {"fit",    "groups",    "learn",   "sample", "score",
                                              "impute", "query",     "compare", "fitted", "report",
                                              "export", "couplings", "mutants"};
    const bool is_marked = message_[at_] == '`';
    const std::size_t start = at_ + (is_marked ? 1 : 0);
    if (!message_.substr(start).starts_with("hopfit ")) return false;
    const std::size_t from = start + 7;
    const auto* command = std::ranges::find_if(kCommands, [&](std::string_view name) {
      return message_.substr(from).starts_with(name) && ends_word(from + name.size());
    });
    if (command == std::end(kCommands)) return false;
    found_.push_back({Phrase::Kind::kCommand, std::string(*command)});
    at_ = from + command->size();
    if (message_.substr(at_).starts_with('`')) ++at_;
    return true;
  }

  std::string_view message_;
  std::size_t at_ = 0;
  std::vector<Phrase> found_;
};

}  // namespace

bool set_option(EstimatorOptions& options, std::string_view name, std::string_view value) {
  return set_among(add_estimator_options, options, name, value);
}

bool set_option(SelectionOptions& options, std::string_view name, std::string_view value) {
  return set_among(add_selection_options, options, name, value);
}

bool set_option(FamilyOptions& options, std::string_view name, std::string_view value) {
  return set_among(add_family_options, options, name, value);
}

bool set_option(DataOptions& options, std::string_view name, std::string_view value) {
  return set_among(add_data_options, options, name, value);
}

bool set_option(ExportOptions& options, std::string_view name, std::string_view value) {
  return set_among(add_format_option, options.format, name, value);
}

bool set_option(Computing& options, std::string_view name, std::string_view value) {
  OptionTable table;
  add_computing_options(table, options.memory, options.seed);
  add_sweeps_option(table, options.sweeps);
  return set_in(table, name, value);
}

const char* source_name(QueryOutcome::Source source) {
  constexpr const char* kNames[] = {"junction tree", "belief propagation", "sampling"};
  return kNames[static_cast<std::size_t>(source)];
}

std::vector<Phrase> phrases_of(std::string_view message) { return PhraseFinder(message).phrases(); }

}  // namespace hopfit

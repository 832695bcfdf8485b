#include "options/option.hpp"

#include <limits>

#include "hopfit/error.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

/// Takes 1e6 as well as 1000000, where a double holds it exactly.
template <class T>
T parse_count(const std::string& text) {
  std::optional<std::uint64_t> value = parse_whole(text);
  if (const auto real = parse_number(text); !value && real && *real >= 0 && *real <= 0x1p53) {
    const auto whole = static_cast<std::uint64_t>(*real);
    if (static_cast<double>(whole) == *real) value = whole;
  }
  constexpr auto kLargest = static_cast<std::uint64_t>(std::numeric_limits<T>::max());
  if (!value) throw InputError("give a whole number that is not negative");
  if (*value > kLargest) throw InputError("give at most " + std::to_string(kLargest));
  return static_cast<T>(*value);
}

}  // namespace

std::string Option::key() const { return fold_case(name.substr(name.find_first_not_of('-'))); }

bool Option::is_path() const {
  const std::string& shown = is_positional() ? name : value_name;
  return shown.starts_with("FILE") || shown == "DIR" || shown == "DATA" || shown == "ALIGNMENT" ||
         shown == "MODEL";
}

void parse_value(const std::string& text, std::string& field) { field = text; }
void parse_value(const std::string& text, int& field) { field = parse_count<int>(text); }
void parse_value(const std::string& text, unsigned& field) { field = parse_count<unsigned>(text); }
void parse_value(const std::string& text, std::uint64_t& field) { field = parse_count<std::uint64_t>(text); }

void parse_value(const std::string& text, bool& field) {
  if (text != "true" && text != "false") throw InputError("give true or false");
  field = text == "true";
}

void parse_value(const std::string& text, double& field) {
  const std::optional<double> value = parse_number(text);
  if (!value) throw InputError("give a number, such as 0.5");
  field = *value;
}

}  // namespace hopfit

#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/error.hpp"

// Counts and users' names, as messages show them.
namespace hopfit {

/// Throws InputError with this message.
template <class... Parts>
[[noreturn]] void reject(fmt::format_string<Parts...> message, Parts&&... parts) {
  throw InputError(fmt::format(message, std::forward<Parts>(parts)...));
}

/// Rounded to a whole number, with commas between the thousands.
std::string grouped_digits(double count);
/// "1 edge" or "1,024 edges".
std::string counted(double count, std::string_view noun);

/// With control characters made visible.
std::string printable(std::string_view text);
/// Without its middle, if it has more than `longest` bytes.
std::string shorten(std::string_view text, std::size_t longest);
/// In quotes for a message. Only a text far longer than a survey's question is shortened.
inline std::string quote(std::string_view text) { return "'" + printable(shorten(text, 400)) + "'"; }
/// Whole, as one word of a command that the user may paste into a shell.
std::string shell_word(std::string_view text);
/// "'a', 'b', 'c' and 12 more", where `names` are the first of `total`.
std::string quote_list(std::span<const std::string> names, std::size_t total);
inline std::string quote_list(std::span<const std::string> names) { return quote_list(names, names.size()); }
/// How many names quote_list() shows.
inline constexpr std::size_t kListedNames = 8;

/// Counts names, and keeps the first few for a message.
class NameList {
 public:
  explicit NameList(std::size_t shown = kListedNames) : shown_(shown) {}

  void add(std::string_view name) {
    if (count_++ < shown_) names_.emplace_back(name);
  }
  std::size_t count() const { return count_; }
  std::string text() const { return quote_list(names_, count_); }

 private:
  std::size_t shown_, count_ = 0;
  std::vector<std::string> names_;
};

/// "every region", or "3 of 100 regions ('a', 'b' and 'c')".
std::string share_of_regions(const NameList& vertices, std::size_t regions);

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing if none is a slip away.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

}  // namespace hopfit

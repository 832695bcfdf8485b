#pragma once

#include <fmt/core.h>

#include <concepts>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

namespace hopfit {

/// Markup under construction. Only format strings are taken as markup: every argument that is text is
/// escaped, so a user's names stay text in elements and in quoted attributes.
class Html {
 public:
  /// For constants that are too full of braces to be format strings.
  static Html trusted(const char* markup) {
    Html html;
    html.text_ = markup;
    return html;
  }

  static std::string safe(std::string_view text);
  static std::string_view safe(const Html& markup) { return markup.text_; }
  template <class T>
    requires std::is_arithmetic_v<T>
  static T safe(T number) {
    return number;
  }

  template <class... Arguments>
  Html& add(fmt::format_string<decltype(safe(std::declval<const Arguments&>()))...> markup,
            const Arguments&... arguments) {
    fmt::format_to(std::back_inserter(text_), markup, safe(arguments)...);
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace hopfit

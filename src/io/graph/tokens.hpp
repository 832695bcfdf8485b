#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hopfit {

/// The words, strings and symbols of DOT and GML, without their comments.
class Tokens {
 public:
  enum Kind : std::uint8_t { kEnd, kWord, kString, kSymbol, kOpenString };

  /// DOT has escapes in its strings, and GML has none.
  Tokens(std::string_view text, bool has_escapes);

  Kind kind() const { return kind_; }
  std::size_t line() const { return line_; }
  bool is_value() const { return kind_ == kWord || kind_ == kString; }
  /// Whether the token is this symbol, or this keyword in any case.
  bool is(std::string_view symbol) const;

  void advance();
  /// Advances if is(symbol).
  bool take(std::string_view symbol);
  /// Advances, and returns the text with entities such as &amp; decoded.
  std::string take_text();

 private:
  void pass(std::size_t bytes);
  void skip_blanks();
  void read_string();
  void read_html();

  std::string_view rest_;
  bool has_escapes_;
  Kind kind_ = kEnd;
  std::string text_;
  std::size_t line_ = 1;
};

}  // namespace hopfit

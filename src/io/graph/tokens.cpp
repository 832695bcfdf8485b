#include "io/graph/tokens.hpp"

#include <algorithm>
#include <pugixml.hpp>

#include "text/text.hpp"

namespace hopfit {
namespace {

bool is_symbol_start(std::string_view text) {
  return std::string_view("{}[];,=:").find(text[0]) != std::string_view::npos || text.starts_with("--") ||
         text.starts_with("->");
}

bool is_comment_start(std::string_view text) {
  return text.starts_with('#') || text.starts_with("//") || text.starts_with("/*");
}

bool is_blank_byte(char c) { return static_cast<unsigned char>(c) <= ' '; }

std::size_t word_length(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const std::string_view rest = text.substr(end);
    if (is_blank_byte(rest[0]) || rest[0] == '"' || is_symbol_start(rest) || is_comment_start(rest)) break;
  }
  return end;
}

// Both formats write special characters as XML does, such as caf&#233;.
std::string decode_entities(const std::string& text) {
  if (text.find('&') == std::string::npos) return text;
  std::string element = "<a b=\"";
  for (const char c : text) element += c == '"' ? "&quot;" : std::string(1, c);
  pugi::xml_document document;
  const bool parsed = document.load_string((element + "\"/>").c_str(), pugi::parse_escapes);
  return parsed ? document.first_child().first_attribute().value() : text;
}

}  // namespace

Tokens::Tokens(std::string_view text, bool has_escapes) : rest_(text), has_escapes_(has_escapes) {
  advance();
}

bool Tokens::is(std::string_view symbol) const {
  return kind_ == kSymbol ? text_ == symbol
                          : kind_ == kWord && text_.size() == symbol.size() && fold_case(text_) == symbol;
}

bool Tokens::take(std::string_view symbol) {
  if (!is(symbol)) return false;
  advance();
  return true;
}

std::string Tokens::take_text() {
  std::string text = decode_entities(text_);
  advance();
  return text;
}

void Tokens::pass(std::size_t bytes) {
  const std::string_view passed = rest_.substr(0, bytes);
  line_ += std::ranges::count(passed, '\n');
  rest_.remove_prefix(passed.size());
}

void Tokens::skip_blanks() {
  while (!rest_.empty() && (is_blank_byte(rest_[0]) || is_comment_start(rest_))) {
    if (rest_.starts_with("/*")) {
      pass(std::min(rest_.find("*/", 2), rest_.size()) + 2);
    } else {
      pass(is_blank_byte(rest_[0]) ? 1 : rest_.find_first_of("\r\n"));
    }
  }
}

void Tokens::advance() {
  skip_blanks();
  text_.clear();
  kind_ = kEnd;
  if (rest_.empty()) return;
  if (rest_[0] == '"') return read_string();
  if (rest_[0] == '<') return read_html();
  kind_ = is_symbol_start(rest_) ? kSymbol : kWord;
  text_ = rest_.substr(0, kind_ == kWord ? word_length(rest_) : rest_[0] == '-' ? 2 : 1);
  pass(text_.size());
}

void Tokens::read_string() {
  std::size_t i = 1;
  for (; i < rest_.size() && rest_[i] != '"'; ++i) {
    const bool is_escape = has_escapes_ && rest_[i] == '\\' && i + 1 < rest_.size() &&
                           std::string_view("\"\\\n").find(rest_[i + 1]) != std::string_view::npos;
    if (!is_escape || rest_[++i] != '\n') text_ += rest_[i];
  }
  kind_ = i < rest_.size() ? kString : kOpenString;
  pass(i + 1);
}

void Tokens::read_html() {
  std::size_t i = 1;
  for (int depth = 1; i < rest_.size(); ++i) {
    depth += (rest_[i] == '<' ? 1 : 0) - (rest_[i] == '>' ? 1 : 0);
    if (depth == 0) break;
  }
  text_ = rest_.substr(1, i - 1);
  kind_ = i < rest_.size() ? kString : kOpenString;
  pass(i + 1);
}

}  // namespace hopfit

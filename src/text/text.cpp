#include "text/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <optional>
#include "text/letters.hpp"

namespace hopfit {
namespace {

bool is_ascii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), 0, std::bit_or()) >> 7 == 0;
}

// Nothing if the bytes are not UTF-8.
std::optional<std::string> map_unicode(std::string_view bytes, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &mapped,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(mapped, mapped + size);
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto plain = [](char c) { return c > ' ' && c < 0x7F; };
  for (std::size_t before = 0; !text.empty() && before != text.size();) {
    if (plain(text.front()) && plain(text.back())) break;
    before = text.size();
    for (const std::string_view space :
         {" ", "\t", "\r", "\n", "\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos && (is_ascii(bytes) || map_unicode(bytes, 0));
}

std::string compose(std::string_view text) {
  return is_ascii(text) ? std::string(text) : map_unicode(text, 0).value_or(std::string(text));
}

std::string fold_case(std::string_view text) {
  std::string key(text);
  std::ranges::transform(key, key.begin(), small_of);
  if (is_ascii(text)) return key;
  return map_unicode(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE).value_or(key);
}

std::string loose_key(std::string_view text) {
  std::string key = fold_case(text);
  std::ranges::replace_if(
      key, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  key.erase(std::unique(key.begin(), key.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
            key.end());
  if (key.size() > 2 && key.find('.') == key.size() - 1) key.pop_back();
  return key;
}

}  // namespace hopfit

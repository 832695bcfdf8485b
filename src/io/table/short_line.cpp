#include "io/table/short_line.hpp"

namespace hopfit {

// The zeros that follow the text stop the scan at its end.
std::optional<ShortLine> decode_uneven_line(std::string_view text, char delimiter, LabelPool& pool,
                                            std::span<std::uint8_t> labels) {
  const auto is_plain = [&](char c) { return c >= '!' && c <= '~' && c != '"' && c != delimiter; };
  const char* at = text.data();
  std::size_t uneven = 0;
  LabelId used = 0;
  for (std::uint8_t& label : labels) {
    if (&label != labels.data() && *at++ != delimiter) return std::nullopt;
    LabelId id = 0;
    if (is_plain(at[0]) && at[1] == delimiter) {
      id = *at++ ^ '0';
    } else {
      const std::size_t size = !is_plain(at[0]) ? 0 : is_plain(at[1]) ? 2 : 1;
      if (size != 1 && 3 * ++uneven > labels.size()) return std::nullopt;
      if (is_plain(at[size])) return std::nullopt;
      id = pool.add_short({at, size}).first;
      at += size;
    }
    label = static_cast<std::uint8_t>(id);
    used |= id;
  }
  const auto end = static_cast<std::size_t>(at - text.data());
  const std::size_t ending = line_ending_length(text.substr(end));
  if (ending == 0 || used > UINT8_MAX) return std::nullopt;
  return ShortLine{end + ending, static_cast<std::uint8_t>(used)};
}

}  // namespace hopfit

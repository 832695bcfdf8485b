#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "io/csv/csv_kernels.hpp"
#include "io/csv/csv_record.hpp"
#include "io/table/label_pool.hpp"

// Lines of short cells, decoded without being split. Each function writes the label numbers of the first line
// of `text`, which is TextInput's, or returns nothing if that line has another form.
namespace hopfit {

struct ShortLine {
  std::size_t bytes;  ///< with its ending
  std::uint8_t used;  ///< the bitwise or of its labels
};

/// Every cell is one visible ASCII character.
inline std::optional<ShortLine> decode_even_line(std::string_view text, char delimiter,
                                                 std::span<std::uint8_t> labels) {
  const std::size_t end = 2 * labels.size() - 1;
  const std::size_t ending = end < text.size() ? line_ending_length(text.substr(end)) : 0;
  if (ending == 0) return std::nullopt;
  const auto used = decode_short_cells(text.data(), labels.size(), delimiter, labels.data());
  if (!used) return std::nullopt;
  return ShortLine{end + ending, *used};
}

/// Up to a third of the cells have none or two instead, as missing values do. The delimiter is not a space.
std::optional<ShortLine> decode_uneven_line(std::string_view text, char delimiter, LabelPool& pool,
                                            std::span<std::uint8_t> labels);

}  // namespace hopfit

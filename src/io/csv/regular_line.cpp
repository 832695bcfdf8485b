#include "io/csv/regular_line.hpp"

#include "io/csv/csv_kernels.hpp"
#include "model/limits.hpp"

namespace hopfit {

std::size_t split_regular_line(std::string_view window, char delimiter, std::size_t width, Record& record) {
  record.ends.resize(width + 64);
  auto [cells, quotes] =
      index_line(window.substr(0, std::size_t{1} << 31), delimiter, width, record.ends.data());
  if (cells != width || delimiter == ' ') return 0;
  record.cells.resize(width);
  const auto is_padding = [](char c) { return c == ' ' || c == '\t'; };
  const char* first = window.data();
  for (std::size_t c = 0; c < width; ++c) {
    const char* end = window.data() + record.ends[c];
    const char* last = end;
    while (first != last && is_padding(*first)) ++first;
    while (first != last && is_padding(last[-1])) --last;
    if (quotes > 0 && last - first >= 2 && *first == '"' && last[-1] == '"') {
      ++first;
      --last;
      quotes -= 2;
    }
    if (static_cast<std::size_t>(last - first) > kMaxFieldBytes) return 0;
    record.cells[c] = {first, last};
    first = end + 1;
  }
  const std::size_t ending = line_ending_length(window.substr(record.ends[width - 1]));
  return quotes == 0 && ending > 0 ? record.ends[width - 1] + ending : 0;
}

}  // namespace hopfit

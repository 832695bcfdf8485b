#include "io/csv/csv_layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

using RecordSample = std::span<const Record>;

constexpr std::size_t kSampledRecords = 64;
constexpr std::size_t kLargestSampleBytes = std::size_t{1} << 27;

// A very wide table needs a window that holds several of its lines.
void widen_window(TextInput& input) {
  while (!input.at_end() && input.window().size() < kLargestSampleBytes) {
    const auto lines = split_lines(input.window());
    const auto is_long = [&](std::string_view line) { return 4 * line.size() > input.window().size(); };
    if (std::ranges::none_of(lines, is_long)) return;
    input.extend();
  }
}

// The number of cells per record that accounts for the most cells.
std::size_t usual_width(RecordSample sample) {
  std::map<std::size_t, std::size_t> cells;
  for (const Record& record : sample) cells[record.cells.size()] += record.cells.size();
  return cells.empty() ? 1
                       : std::ranges::max_element(cells, {}, [](auto& item) { return item.second; })->first;
}

// The records at the usual width, which must be more than one cell.
std::size_t regular_records(RecordSample sample) {
  const std::size_t width = usual_width(sample);
  if (width < 2) return 0;
  return std::ranges::count(sample, width, [](const Record& record) { return record.cells.size(); });
}

bool has_row_names(RecordSample sample) {
  const std::size_t named = sample[0].cells.size();
  if (sample.size() < 3 || named < 2) return false;
  std::set<std::string_view> names;
  const auto is_named_row = [&](const Record& row) {
    return row.cells.size() == named + 1 && !row.cells[0].empty() && names.insert(row.cells[0]).second;
  };
  return std::ranges::all_of(sample.subspan(1), is_named_row) &&
         std::ranges::any_of(sample, [&](const Record& row) { return row.extent() > named; }) &&
         parse_number(sample[1].cells[0]).has_value() == parse_number(sample[2].cells[0]).has_value();
}

// Labels hold spaces so often that only a perfectly regular table is split at them.
bool is_space_separated(RecordSample sample) {
  while (!sample.empty() && sample[0].cells[0].starts_with('#')) sample = sample.subspan(1);
  return !sample.empty() && (regular_records(sample) == sample.size() || has_row_names(sample));
}

char detect_delimiter(const TextInput& input) {
  char best = 0;
  std::size_t most = 0;
  // Earlier ones win ties, because labels and numbers hold commas more often than tabs or semicolons.
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    if (input.window().find(delimiter) == std::string_view::npos) continue;
    const std::size_t regular = regular_records(peek_records(input, delimiter, kSampledRecords));
    if (regular > most) best = delimiter;
    most = std::max(most, regular);
  }
  if (best != 0) return best;
  return is_space_separated(peek_records(input, ' ', kSampledRecords)) ? ' ' : ',';
}

std::size_t typical_extent(RecordSample sample, std::size_t width) {
  std::vector<std::size_t> extents;
  for (const Record& record : sample) {
    if (record.cells.size() == width) extents.push_back(record.extent());
  }
  std::ranges::sort(extents);
  return extents[extents.size() * 3 / 4];
}

// Whether the first record is full of words that never come again in their columns.
bool looks_like_header(RecordSample sample, std::size_t extent) {
  if (sample.size() < 2 || sample[0].extent() < extent) return false;
  for (std::size_t c = 0; c < sample[0].extent(); ++c) {
    const std::string_view name = sample[0].cells[c];
    const auto repeats = [&](const Record& row) { return c < row.cells.size() && row.cells[c] == name; };
    if (parse_number(name) || std::ranges::any_of(sample.subspan(1), repeats)) return false;
  }
  return true;
}

bool starts_with_title(RecordSample sample, std::size_t width, std::size_t extent) {
  const Record& first = sample[0];
  if (first.cells[0].starts_with('#') && first.cells.size() != width) return true;
  if (first.extent() >= extent && first.cells.size() == width) return false;
  const std::size_t filled = first.cells.size() - std::ranges::count(first.cells, "");
  if (2 * filled <= extent) return true;
  if (has_row_names(sample)) return false;
  const auto is_full = [&](const Record& row) { return row.cells.size() == width && row.extent() >= extent; };
  return looks_like_header({std::ranges::find_if(sample, is_full), sample.end()}, extent);
}

}  // namespace

std::vector<Record> peek_records(const TextInput& input, char delimiter, std::size_t most) {
  constexpr std::size_t kVeryWide = 1000;
  std::vector<Record> records;
  std::size_t very_wide = 0;  // three such records show the layout, and more would only cost time
  for (std::string_view rest = input.window(); !rest.empty() && records.size() < most && very_wide < 3;) {
    Record record;
    if (!records.empty()) record.cells.reserve(records.back().cells.size());
    const Split split = split_record(rest, input.at_end(), delimiter, record);
    if (split.outcome != Split::kRecord) break;
    rest.remove_prefix(split.bytes);
    if (record.extent() > kVeryWide) ++very_wide;
    if (record.extent() > 0) records.push_back(std::move(record));
  }
  return records;
}

CsvLayout detect_layout(TextInput& input, bool has_header) {
  widen_window(input);
  CsvLayout layout{detect_delimiter(input)};
  const std::vector<Record> records = peek_records(input, layout.delimiter, kSampledRecords);
  if (records.empty()) return layout;
  const std::size_t width = usual_width(records);
  const std::size_t extent = typical_extent(records, width);
  const auto is_title = [&](RecordSample rest) {
    if (has_header) return starts_with_title(rest, width, extent);
    return rest[0].cells.size() != width && rest[0].extent() == 1 && !parse_number(rest[0].cells[0]);
  };
  RecordSample rest = records;
  for (; rest.size() > 1 && is_title(rest); rest = rest.subspan(1)) ++layout.title_records;
  layout.unnamed_index = has_header && has_row_names(rest);
  return layout;
}

}  // namespace hopfit

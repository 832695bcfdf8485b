#include "io/csv/csv_table.hpp"

#include <algorithm>

#include "io/csv/regular_line.hpp"
#include "text/escape.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {

CsvTable::CsvTable(TextInput input, bool has_header)
    : input_(std::move(input)), layout_(detect_layout(input_, has_header)) {
  for (std::size_t i = 0; i < layout_.title_records; ++i) next_filled_record();
  if (has_header) {
    read_names();
  } else if (const auto first = peek(1); !first.empty()) {
    for (std::size_t c = 0; c < first[0].cells.size(); ++c) names_.push_back(fmt::format("V{}", c + 1));
  } else {
    next_filled_record();  // reports the fault that stopped peek(), if there is one
  }
  if (names_.empty()) reject("{} is empty", file());
}

void CsvTable::read_names() {
  if (!next_filled_record()) return;
  header_line_ = line_;
  names_.reserve(record_.cells.size() + 1);
  if (layout_.unnamed_index) names_.emplace_back();
  for (const std::string_view cell : record_.cells) {
    if (!is_text(cell)) refuse_encoding(file(), line_);
    names_.emplace_back(unguard(trim(cell)));
  }
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const auto column = std::ranges::find(names_, name, fold_case);
  if (column == names_.end()) return std::nullopt;
  return static_cast<std::size_t>(column - names_.begin());
}

std::size_t CsvTable::require_column(std::string_view name) const {
  if (const auto column = find_column(name)) return *column;
  reject("{}: the header needs a column named {}", place(), quote(name));
}

std::string CsvTable::place() const { return fmt::format("{}, line {}", file(), line_); }

bool CsvTable::next_record() {
  if (const auto bytes =
          names_.empty() ? 0
                         : split_regular_line(input_.window(), layout_.delimiter, names_.size(), record_)) {
    pass_line(bytes);
    return true;
  }
  for (;; input_.extend()) {
    if (input_.window().empty() && input_.at_end()) return false;
    const Split split = split_record(input_.window(), input_.at_end(), layout_.delimiter, record_);
    if (split.outcome == Split::kNeedsMore) continue;
    if (split.outcome != Split::kRecord) refuse_record(split.outcome, record_, file(), next_line_);
    pass_line(split.bytes);
    next_line_ += split.lines - 1;
    return true;
  }
}

bool CsvTable::next_filled_record() {
  while (next_record()) {
    if (record_.extent() > 0) return true;
    if (record_.cells.size() != names_.size()) continue;
    ++empty_rows_;
    if (keep_empty_rows_) return true;
  }
  return false;
}

bool CsvTable::next() {
  if (!next_filled_record()) return false;
  if (record_.cells.size() != names_.size()) fit_row_to_header();
  return true;
}

// A delimiter at the end of each line, or of the header alone, adds only empty cells.
void CsvTable::fit_row_to_header() {
  const std::size_t cells = record_.cells.size();
  const bool fits = cells > names_.size()
                        ? record_.extent() <= names_.size()
                        : std::ranges::all_of(std::span(names_).subspan(cells), &std::string::empty);
  if (!fits)
    reject("{}: this row has {} and {} has {}; {}", place(), counted(cells, "cell"),
           header_line_ == 0 ? "the first row" : fmt::format("the header on line {}", header_line_),
           names_.size(),
           cells > names_.size()
               ? "remove the extra cells, or put quotes around a label that holds the delimiter"
               : "write NA for a missing value, or remove the line if it is not data");
  record_.cells.resize(names_.size(), input_.window().substr(0, 0));
}

std::string_view CsvTable::unread(std::size_t bytes) {
  while (input_.window().size() < bytes && input_.extend()) {
  }
  return input_.window();
}

void CsvTable::pass_line(std::size_t bytes) {
  input_.consume(bytes);
  line_ = next_line_++;
}

}  // namespace hopfit

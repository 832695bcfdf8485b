#include "text/csv_record.hpp"

#include "model/limits.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

class RecordSplitter {
 public:
  RecordSplitter(std::string_view text, bool is_last, char delimiter, char escape, Record& record)
      : begin_(text.data()),
        end_(text.data() + text.size()),
        at_(begin_),
        is_last_(is_last),
        delimiter_(delimiter),
        other_delimiter_(delimiter == ' ' ? '\t' : delimiter),
        escape_(escape),
        record_(record) {}

  Split split() {
    record_.cells.clear();
    skip_padding();
    do {
      const Split::Outcome outcome = at_ != end_ && *at_ == '"' ? take_quoted() : take_plain();
      if (outcome != Split::kRecord) return {outcome};
    } while (take_delimiter());
    if (!take_line_ending()) return {Split::kNeedsMore};
    if (!doubled_.empty()) undouble();
    return {Split::kRecord, static_cast<std::size_t>(at_ - begin_), lines_};
  }

 private:
  bool is_padding(char c) const { return c == ' ' || (c == '\t' && delimiter_ != '\t'); }
  bool at_line_end() const { return at_ == end_ || *at_ == '\n' || *at_ == '\r'; }
  bool at_cell_end() const { return at_line_end() || *at_ == delimiter_ || *at_ == other_delimiter_; }
  bool is_escape(const char* at, const char* end) const {
    return *at == escape_ && at + 1 != end && at[1] == '"';
  }
  void skip_padding() {
    while (at_ != end_ && is_padding(*at_)) ++at_;
  }

  Split::Outcome keep(const char* first, const char* last) {
    if (static_cast<std::size_t>(last - first) > kMaxFieldBytes) return Split::kLongCell;
    record_.cells.emplace_back(first, last);
    return Split::kRecord;
  }

  Split::Outcome take_plain() {
    const char* first = at_;
    while (!at_cell_end()) ++at_;
    const char* last = at_;
    while (last != first && is_padding(last[-1])) --last;
    return keep(first, last);
  }

  Split::Outcome take_quoted() {
    const char* first = ++at_;
    for (; at_ != end_; ++at_) {
      if (*at_ == '\r' || (*at_ == '\n' && at_[-1] != '\r')) ++lines_;
      if (*at_ != '"' && !is_escape(at_, end_)) continue;
      if (!is_escape(at_, end_)) return close_quote(first);
      if (doubled_.empty() || doubled_.back() != record_.cells.size())
        doubled_.push_back(record_.cells.size());
      ++at_;
    }
    if (is_last_) return Split::kOpenQuote;
    return static_cast<std::size_t>(at_ - first) > kMaxFieldBytes ? Split::kLongCell : Split::kNeedsMore;
  }

  Split::Outcome close_quote(const char* first) {
    const char* last = at_++;
    if (delimiter_ != ' ') skip_padding();
    return at_cell_end() ? keep(first, last) : Split::kTextAfterQuote;
  }

  bool take_delimiter() {
    if (at_line_end()) return false;
    ++at_;
    skip_padding();
    return delimiter_ != ' ' || !at_line_end();
  }

  bool take_line_ending() {
    if (at_ != end_ && *at_ == '\r') ++at_;
    if (at_ == end_) return is_last_;
    if (*at_ == '\n') ++at_;
    return true;
  }

  void undouble() {
    auto& store = record_.undoubled;
    store.clear();
    store.reserve(at_ - begin_ + kTextSlack);  // so that earlier cells never move
    for (const std::size_t index : doubled_) {
      const std::string_view cell = record_.cells[index];
      const std::size_t start = store.size();
      for (const char *at = cell.data(), *end = at + cell.size(); at != end; ++at)
        store.push_back(is_escape(at, end) ? *++at : *at);
      record_.cells[index] = {store.data() + start, store.size() - start};
    }
  }

  const char* begin_;
  const char* end_;
  const char* at_;
  bool is_last_;
  char delimiter_;
  char other_delimiter_;
  char escape_;  // in front of a quote within quotes
  Record& record_;
  std::size_t lines_ = 1;
  std::vector<std::size_t> doubled_;
};

}  // namespace

std::size_t Record::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

Split split_record(std::string_view text, bool is_last, char delimiter, Record& record) {
  const auto split_with = [&](char escape) {
    return RecordSplitter(text, is_last, delimiter, escape, record).split();
  };
  if (const Split split = split_with('"'); split.outcome <= Split::kNeedsMore) return split;
  const Split split = split_with('\\');
  return split.outcome <= Split::kNeedsMore ? split : split_with('"');
}

void refuse_record(Split::Outcome fault, const Record& record, std::string_view file, std::size_t line) {
  const std::string place = fmt::format("{}, line {}, column {}", file, line, record.cells.size() + 1);
  if (fault == Split::kLongCell)
    reject("{}: the cell is longer than {} bytes, which is the limit; shorten it, or close its quotes", place,
           kMaxFieldBytes);
  reject("{}: {}; put the whole cell in quotes, and double each quote inside it", place,
         fault == Split::kOpenQuote ? "a quote is never closed" : "text follows the closing quote");
}

}  // namespace hopfit

#include "io/csv_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <exception>

#include "io/escape.hpp"
#include "io/output_file.hpp"

namespace hopfit {
namespace {

// Semicolons and tabs too, since some spreadsheets split on them and would see a formula in what follows.
bool needs_quotes(std::string_view cell) {
  const auto special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  return !cell.empty() && (cell.front() == ' ' || cell.back() == ' ' || std::ranges::any_of(cell, special));
}

template <class Number>
void append_number_cell(std::string& text, Number value) {
  std::array<char, 32> digits;  // NOLINT(*-member-init): written before it is read
  char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  *end++ = ',';
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

// An exception must not leave an OpenMP region, so the first one is kept and later steps are skipped.
class FirstFailure {
 public:
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (!failed_) step();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

CsvText& CsvText::text(std::string_view cell) {
  const bool in_quotes = needs_quotes(cell);
  if (in_quotes) text_ += '"';
  if (looks_like_formula(cell)) text_ += '\\';
  if (in_quotes) {
    for (const char c : cell) text_.append(c == '"' ? 2 : 1, c);
    text_ += '"';
  } else {
    text_ += cell;
  }
  text_ += ',';
  return *this;
}

CsvText& CsvText::name(std::string_view cell) {
  escaped_.clear();
  append_escaped(escaped_, cell);
  return text(escaped_);
}

CsvText& CsvText::number(double value) {
  if (std::isnan(value)) return text("NA");
  append_number_cell(text_, value);
  return *this;
}

CsvText& CsvText::integer(std::int64_t value) {
  append_number_cell(text_, value);
  return *this;
}

void CsvText::end_row() {
  if (text_.ends_with(',')) text_.pop_back();
  text_ += '\n';
}

void write_csv(const std::filesystem::path& path, std::string_view header, std::size_t items,
               const FormatRows& format, std::size_t items_per_chunk) {
  OutputFile file(path);
  file.write(header);
  if (!header.ends_with('\n')) file.write("\n");
  const std::size_t chunks = (items + items_per_chunk - 1) / items_per_chunk;
  FirstFailure failure;
#pragma omp parallel if (chunks > 4)
  {
    CsvText csv;
#pragma omp for ordered schedule(dynamic)
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      const std::size_t first = chunk * items_per_chunk;
      csv.clear();
      failure.attempt([&] { format(csv, first, std::min(items, first + items_per_chunk)); });
#pragma omp ordered
      failure.attempt([&] { file.write(csv.view()); });
    }
  }
  failure.rethrow();
  file.close();
}

}  // namespace hopfit

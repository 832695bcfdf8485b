#include "input/coded_column.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include <array>
#include <bit>
#include <utility>
#include "input/typed_values.hpp"
#include "model/limits.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::size_t size_of(Numbers::Type type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

template <class T>
void read_labelled(Values<T> values, const ColumnView& column, std::span<Level> codes) {
  if (offset_codes(values.numbers(), column.first_code, column.labels.size(), codes)) return;
  for (std::size_t row = 0;; ++row) {
    const double code = static_cast<double>(values[row]) - column.first_code;
    if (values.is_missing(values[row]) ||
        (code >= 0 && code < column.labels.size() && code == std::floor(code)))
      continue;
    reject("the data, row {}, column {}: the code {} is not one of its {} levels, nor missing", row + 1,
           quote(column.name), values[row], column.labels.size());
  }
}

template <class T>
std::string label_of(T value) {
  if constexpr (!std::is_integral_v<T>) {
    if (value == std::floor(value) && std::abs(value) < T{1e15}) return fmt::format("{:.0f}", value + T{0});
  }
  return fmt::format("{}", value);
}

// The usual case: whole numbers near zero. Those that no row has get an empty label.
template <class T>
bool read_small_numbers(Values<T> values, CodedColumn& column) {
  constexpr std::uint32_t kRange = 256;
  const std::optional<Level> any_bits = offset_codes(values.numbers(), 0, kRange, column.codes);
  if (!any_bits) return false;
  std::array<bool, 2 * kRange> is_seen{};  // the last is for missing values
  const std::size_t possible = std::size_t{1} << std::popcount(*any_bits);
  for (std::size_t start = 0; start < column.codes.size(); start += kRange) {
    for (const Level code :
         std::span(column.codes).subspan(start, std::min<std::size_t>(kRange, column.codes.size() - start)))
      is_seen[code % is_seen.size()] = true;
    if (std::cmp_equal(std::count(is_seen.begin(), is_seen.begin() + *any_bits + 1, true), possible)) break;
  }
  column.labels.assign(*any_bits + 1, {});
  for (std::size_t code = 0; code <= *any_bits; ++code) {
    if (is_seen[code]) column.labels[code] = std::to_string(code);
  }
  return true;
}

template <class T>
bool read_numbers(Values<T> values, const std::string& name, CodedColumn& column) {
  if (read_small_numbers(values, column)) return true;
  std::map<T, Level> code_of;
  column.labels.clear();
  for (std::size_t row = 0; row < column.codes.size(); ++row) {
    const T value = values[row];
    column.codes[row] = kMissingLevel;
    if (values.is_missing(value)) continue;
    const auto [entry, is_new] = code_of.try_emplace(value, static_cast<Level>(code_of.size()));
    column.codes[row] = entry->second;
    if (!is_new) continue;
    if (code_of.size() > 2 * kMaxLevels) return false;
    if (std::isinf(static_cast<double>(value)))
      reject("the data, row {}, column {}: the value is infinite; make it a level or missing", row + 1,
             quote(name));
    column.labels.push_back(label_of(value));
  }
  return true;
}

}  // namespace

bool CodedColumn::read(const ColumnView& column, const Numbers& values) {
  return with_type(values.type, [&]<class T>(T) {
    if (column.kind == ColumnView::Kind::kNumbers) return read_numbers(Values<T>(values), column.name, *this);
    if (column.labels.size() >= kMissingLevel) return false;
    read_labelled(Values<T>(values), column, codes);
    return true;
  });
}

std::vector<double> read_doubles(const Numbers& values, std::size_t rows) {
  std::vector<double> doubles(rows);
  with_type(values.type, [&]<class T>(T) {
    const Values<T> typed(values);
    for (std::size_t row = 0; row < rows; ++row) {
      const T value = typed.at(static_cast<std::ptrdiff_t>(row) * values.stride);
      doubles[row] = typed.is_missing(value) ? NAN : static_cast<double>(value);
    }
  });
  return doubles;
}

Numbers ColumnGatherer::contiguous(std::size_t column) {
  Numbers values = columns_[column].values;
  const std::size_t size = size_of(values.type);
  if (std::cmp_equal(values.stride, size)) return values;
  if (column >= first_ + count_) gather_from(column);
  values.first = gathered_.data() + (column - first_) * rows_ * size;
  values.stride = static_cast<std::ptrdiff_t>(size);
  return values;
}

void ColumnGatherer::gather_from(std::size_t column) {
  constexpr std::size_t kBytesOfARow = 128;
  constexpr std::size_t kRowsAtOnce = 64;
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const Numbers& head = columns_[column].values;
  const std::size_t size = size_of(head.type);
  const std::size_t most =
      std::min({kBytesOfARow / size, kMostBytes / (rows_ * size + 1), columns_.size() - column});
  first_ = column;
  for (count_ = 1; count_ < most && columns_[column + count_].values.type == head.type &&
                   columns_[column + count_].values.stride == head.stride;)
    ++count_;
  gathered_.resize(count_ * rows_ * size);
  with_type(head.type, [&, rows = rows_, stride = head.stride]<class T>(T) {
    for (std::size_t start = 0; start < rows; start += kRowsAtOnce) {
      const std::size_t end = std::min(start + kRowsAtOnce, rows);
      for (std::size_t c = 0; c < count_; ++c) {
        const auto* from = static_cast<const std::byte*>(columns_[first_ + c].values.first);
        std::byte* to = gathered_.data() + c * rows * sizeof(T);
        for (std::size_t row = start; row < end; ++row)
          std::memcpy(to + row * sizeof(T), from + static_cast<std::ptrdiff_t>(row) * stride, sizeof(T));
      }
    }
  });
}

}  // namespace hopfit

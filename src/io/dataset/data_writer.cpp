#include "io/dataset/data_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

// Turns 64 rows at a time into text, from each level's cell written out once.
class RowFormatter {
 public:
  RowFormatter(std::span<const Variable> variables, const Columns& columns) : columns_(columns) {
    for (std::size_t v = 0; v < variables.size(); ++v) {
      const bool repeats = v > 0 && variables[v].levels == variables[v - 1].levels;
      fields_.push_back(repeats ? fields_.back() : add_levels(variables[v].levels));
      longest_row_ += fields_.back().longest;
    }
    text_.append(kShortCell, ' ');
  }

  std::size_t longest_row() const { return longest_row_ + kShortCell; }

  void load_word(std::size_t word) {
    words_.clear();
    for (std::size_t v = 0; v < fields_.size(); ++v) {
      for (std::uint32_t b = 0; b < fields_[v].planes; ++b) words_.push_back(columns_[v].plane(b)[word]);
    }
  }

  // Writes the cells of one of the loaded rows, each followed by a comma, and returns their end.
  char* format(std::size_t bit, char* out) const {
    const Word* word = words_.data();
    const Cell* const cells = cells_.data();
    const char* const text = text_.data();
    for (const Field field : fields_) {
      std::size_t level = 0;
      for (std::uint32_t b = 0; b < field.planes; ++b) level |= (*word++ >> bit & 1) << b;
      const Cell cell = cells[field.first_cell + level];
      std::memcpy(out, text + cell.start, kShortCell);  // a fixed size needs no call
      if (cell.size > kShortCell) std::memcpy(out, text + cell.start, cell.size);
      out += cell.size;
    }
    return out;
  }

 private:
  static constexpr std::size_t kShortCell = 16;
  struct Cell {
    std::size_t start, size;
  };
  struct Field {
    std::uint32_t first_cell, planes, longest;
  };

  Field add_levels(std::vector<std::string> levels) {
    if (levels.empty()) levels.emplace_back("NA");
    Field field{static_cast<std::uint32_t>(cells_.size()), plane_count(levels.size()), 0};
    for (const std::string& level : levels) {
      CsvText csv;
      cells_.push_back({text_.size(), csv.text(level).view().size()});
      text_ += csv.view();
      field.longest = std::max<std::uint32_t>(field.longest, csv.view().size());
    }
    return field;
  }

  const Columns& columns_;
  std::string text_;
  std::vector<Cell> cells_;
  std::vector<Field> fields_;
  std::vector<Word> words_;
  std::size_t longest_row_ = 0;
};

constexpr std::size_t kBytesPerWrite = 1 << 18;

}  // namespace

void write_data_csv(const std::filesystem::path& path, std::span<const Variable> variables,
                    const Columns& columns, const RowWeights& weights) {
  constexpr std::size_t kLongestWeights = 64;
  OutputFile file(path);
  CsvText csv;
  for (const Variable& variable : variables) csv.text(variable.name);
  if (!weights.counts.empty()) csv.text("count");
  if (!weights.survey.empty()) csv.text("weight");
  csv.end_row();
  file.write(csv.view());

  Stage stage("write", static_cast<double>(columns.rows()));
  RowFormatter formatter(variables, columns);
  std::vector<char> buffer(kBytesPerWrite + formatter.longest_row() + kLongestWeights);
  char* end = buffer.data();
  for (std::size_t row = 0; row < columns.rows(); ++row) {
    if (row % 64 == 0) formatter.load_word(row / 64);
    end = formatter.format(row % 64, end);
    if (!weights.counts.empty()) end = fmt::format_to(end, "{},", weights.counts[row]);
    if (!weights.survey.empty()) end = fmt::format_to(end, "{},", weights.survey[row]);
    end[-1] = '\n';
    if (end < &buffer[kBytesPerWrite] && row + 1 < columns.rows()) continue;
    file.write({buffer.data(), end});
    end = buffer.data();
    stage.reach(static_cast<double>(row));
  }
  file.close();
}

}  // namespace hopfit

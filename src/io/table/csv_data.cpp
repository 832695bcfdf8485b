#include "io/table/csv_data.hpp"

#include <algorithm>
#include <filesystem>

#include "io/table/odd_rows.hpp"
#include "model/limits.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

void note_layout(const Reading& reading, const CsvTable& table, const RowReader& reader) {
  const auto& [header, plan, rules, options, notes, peek] = reading;
  if (const std::size_t titles = table.layout().title_records; titles > 0)
    reading.note("Skipped {} above the table.", counted(titles, "title line"));
  if (const std::size_t rows = table.empty_rows(); rows > 0)
    reading.note("{} {} of empty cells.", table.keeps_empty_rows() ? "Kept" : "Skipped",
                 counted(rows, "row"));
  std::string unnamed;
  for (const ColumnId c : plan.unnamed) {
    if (!std::ranges::binary_search(reader.blank(), c)) unnamed += fmt::format(", {}", c + 1);
  }
  if (!unnamed.empty())
    reading.note("Columns left out, since they have no name: number {}.", unnamed.substr(2));
  if (plan.count && options.count.empty())
    reading.note("Column {} was taken as the count of each row.", quote(header.names()[*plan.count]));
}

}  // namespace

CsvData::CsvData(TextInput input, DataOptions options)
    : options_(std::move(options)),
      table_(std::move(input), !options_.no_header),
      header_(table_.file(), table_.names(), options_) {}

LoadedData CsvData::read(std::span<const ColumnId> columns, const ReadRules& rules) {
  RowBlock block = scan(columns, rules, SIZE_MAX);
  auto source = std::make_shared<ColumnsInMemory>(codebook_->encode(block.labels, reader_->pool().size()));
  LoadedData loaded;
  loaded.data = {codebook_->take_variables(), rows_, std::move(block.weights), std::move(source)};
  loaded.notes = notes_;
  if (const auto count = reader_->plan().count) loaded.count_column = header_.names()[*count];
  loaded.fingerprint = fingerprint(loaded.data);
  return loaded;
}

RowBlock CsvData::scan(std::span<const ColumnId> columns, const ReadRules& rules, std::size_t block_rows) {
  if (columns.empty()) reject("{}: no column is left to be a variable", table_.file());
  header_.require_distinct(columns);
  const RowPlan plan{
      {columns.begin(), columns.end()},
      header_.count_column(columns),
      header_.weights_column(),
      header_.unnamed(),
      header_.cluster_column(),
      header_.strata_column(),
      rules.levels_known ? rules.numeric : match_columns(header_, options_.numeric, "--numeric")};
  const Reading reading{header_,  plan,   rules,
                        options_, notes_, [&](std::size_t most) { return table_.peek(most); }};
  check_counts(reading);
  if ((rules.keep_empty_rows || !options_.empty.empty()) && !plan.count && !plan.weights && !plan.cluster &&
      !plan.strata)
    table_.keep_empty_rows();
  RowReader& reader = reader_.emplace(table_, plan, options_);

  RowBlock first = reader.read(block_rows);
  rows_ = first.labels.rows();
  if (rows_ == 0) reject("{} has a header and no rows of data", table_.file());
  Ragged<LabelId> labels = first.labels.labels(reader.pool().size(), {});
  check_rows(reading, table_, reader, first, labels);
  double observations = first.weights.observations(first.labels.rows());
  for (std::size_t got = rows_; got == block_rows; rows_ += got) {
    const RowBlock block = reader.read(block_rows);
    labels = block.labels.labels(reader.pool().size(), labels);
    observations += block.weights.observations(block.labels.rows());
    got = block.labels.rows();
  }
  if (observations == 0) reject("{}: every row's count or weight is 0", table_.file());
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), [&](ColumnId c) { return header_.names()[c]; });
  std::vector<bool> is_numeric;
  for (const ColumnId c : columns) is_numeric.push_back(std::ranges::count(plan.numeric, c) > 0);
  codebook_.emplace(labels, reader.pool(), std::move(names), is_numeric, table_.file(), options_);
  check_levels(
      reading, codebook_->variables(), [&](VariableId v) { return &codebook_->levels_of(v); }, observations);
  note_layout(reading, table_, reader);
  return first;
}

// The file is opened again, which a pipe cannot be.
OtherColumns CsvData::first_rows(std::span<const ColumnId> columns, std::size_t rows) const {
  OtherColumns others{{}, Columns(rows)};
  if (columns.empty() || !std::filesystem::is_regular_file(options_.path)) return others;
  CsvTable table(TextInput(options_), !options_.no_header);
  if (table.names() != table_.names()) refuse_changed(table.file());
  if (table_.keeps_empty_rows()) table.keep_empty_rows();
  std::vector<StringPool> labels(columns.size());
  std::vector<std::vector<Level>> values(columns.size(), std::vector<Level>(rows));
  for (std::size_t row = 0; row < rows && table.next(); ++row) {
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (labels[c].size() <= kMaxLevels)
        values[c][row] = static_cast<Level>(labels[c].add(table.cells()[columns[c]]).first);
    }
  }
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (labels[c].size() < 2 || labels[c].size() > kMaxLevels) continue;
    others.places.push_back(columns[c]);
    others.columns.add(static_cast<std::uint32_t>(labels[c].size()), values[c]);
  }
  return others;
}

std::string CsvData::place(std::size_t row) const {
  return fmt::format("{}, line {} (row {})", table_.file(), reader_->line_of(row), row + 1);
}

DataOutline CsvData::outline(std::span<const ColumnId> columns, std::size_t block_rows) {
  if (!std::filesystem::is_regular_file(options_.path))
    reject("{} cannot be read twice; save it to a file first", table_.file());
  scan(columns, {}, block_rows);
  return {codebook_->variables(), rows_, notes_};
}

void CsvData::for_each_block(
    std::size_t block_rows,
    const std::function<void(std::size_t, const Columns&, const RowWeights&)>& visit) {
  CsvTable table(TextInput(options_), !options_.no_header);
  if (table.names() != table_.names()) refuse_changed(table.file());
  if (table_.keeps_empty_rows()) table.keep_empty_rows();
  RowReader reader(table, reader_->plan(), options_, reader_->pool());
  for (std::size_t row = 0; row < rows_; row += block_rows) {
    const RowBlock block = reader.read(block_rows);
    if (block.labels.rows() != std::min(block_rows, rows_ - row)) refuse_changed(table.file());
    visit(row, codebook_->encode(block.labels, reader.pool().size()), block.weights);
  }
}

}  // namespace hopfit

#include "api/pack.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/dataset/relevel.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "io/packed/reader.hpp"
#include "io/packed/writer.hpp"
#include "io/table/csv_data.hpp"

namespace hopfit {
namespace {

/// A pipe's contents in a file, which can be read twice.
class SpooledInput {
 public:
  explicit SpooledInput(std::string path) : path_(std::move(path)) {}
  SpooledInput(const SpooledInput&) = delete;
  SpooledInput& operator=(const SpooledInput&) = delete;
  ~SpooledInput() { std::remove(path_.c_str()); }

  const std::string& fill(TextInput input) {
    OutputFile file(path_);
    do {
      file.write(input.window());
      input.consume(input.window().size());
    } while (input.extend());
    file.close();
    return path_;
  }

 private:
  std::string path_;
};

void check_pack_paths(const PackOptions& options) {
  if (is_packed_file(options.data.path)) throw InputError(options.data.path + " is packed already");
  std::error_code absent;
  if (std::filesystem::is_other(options.out, absent))
    throw InputError(fmt::format("--out {} is a device or a pipe; name a file", options.out));
}

Dataset with_baselines(const std::vector<Variable>& variables, const Columns& columns,
                       const DataOptions& options) {
  Dataset data{variables, columns.rows(), {}, std::make_shared<ColumnsInMemory>(columns)};
  choose_baselines(data, options);
  return data;
}

PackSummary pack_csv(const DataOptions& options, std::size_t block_cells, PackedWriter& writer) {
  CsvData csv(TextInput(options.path), options);
  const Header& header = csv.header();
  const std::vector<ColumnId> columns = header.offered();
  const std::size_t block_rows =
      std::clamp<std::size_t>(block_cells / 512 / header.names().size(), 1, 2048) * 512;
  DataOutline outline = csv.outline(columns, block_rows);

  PackedDescription description{with_baselines(outline.variables, Columns(), options).variables};
  if (const auto count = header.count_column(columns)) description.count_column = header.names()[*count];
  if (const auto weights = header.weights_column()) description.weights_column = header.names()[*weights];
  csv.for_each_block(
      block_rows, [&](std::size_t /*first_row*/, const Columns& block, const RowWeights& weights) {
        writer.append(
            options.baselines.empty() ? block : with_baselines(outline.variables, block, options).load_all());
        std::ranges::copy(weights.counts, std::back_inserter(description.weights.counts));
        std::ranges::copy(weights.survey, std::back_inserter(description.weights.survey));
      });
  writer.finish(std::move(description));
  return {outline.rows, columns.size(), 0, std::move(outline.notes)};
}

}  // namespace

PackSummary pack(const PackOptions& options) { return pack(options, std::size_t{1} << 26); }

PackSummary pack(const PackOptions& options, std::size_t block_cells) {
  WholeFile out("pack", options.out, options.force, {options.data.path});
  check_pack_paths(options);
  PackedWriter writer(out.staging());
  DataOptions data = options.data;
  std::optional<SpooledInput> spool;
  if (data.path == "-" || !std::filesystem::is_regular_file(data.path)) {
    data.path = spool.emplace(out.staging().string() + "-input").fill(TextInput(options.data.path));
  }
  PackSummary summary = pack_csv(data, block_cells, writer);
  out.commit();
  summary.bytes = std::filesystem::file_size(options.out);
  return summary;
}

}  // namespace hopfit

#include "api/pack.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "input/relevel.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "io/packed/reader.hpp"
#include "io/packed/writer.hpp"
#include "io/table/csv_data.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// A pipe's contents go into a file, which can be read twice.
void spool(TextInput input, const std::string& path) {
  OutputFile file(path);
  do {
    file.write(input.window());
    input.consume(input.window().size());
  } while (input.extend());
  file.close();
}

void check_pack_paths(const PackOptions& options) {
  if (is_packed_file(options.data.path)) throw InputError(options.data.path + " is packed already");
  const auto refuse_if = [](bool is_given, std::string_view option) {
    if (is_given)
      reject("{} is not kept in a packed file; give it to the command that reads the file", option);
  };
  refuse_if(options.data.dependence != Dependence::kAuto, "--dependence");
  refuse_if(!options.data.ordinal.empty(), "--ordinal");
  std::error_code absent;
  if (std::filesystem::is_other(options.out, absent))
    throw InputError(fmt::format("--out {} is a device or a pipe; name a file", options.out));
}

PackSummary pack_csv(const DataOptions& options, std::size_t block_cells, PackedWriter& writer) {
  const auto require_unchanged = watch_file(options.path);
  CsvData csv(TextInput(options), options);
  const Header& header = csv.header();
  const std::vector<ColumnId> columns = header.offered();
  const std::size_t block_rows =
      std::clamp<std::size_t>(block_cells / 512 / header.names().size(), 1, 2048) * 512;
  DataOutline outline = csv.outline(columns, block_rows);

  const auto in_order = [&](const Columns& block, std::size_t first_row) {
    Dataset data{outline.variables, block.rows(), {}, std::make_shared<ColumnsInMemory>(block)};
    declare_levels(data, columns, csv, options, first_row);
    choose_baselines(data, options);
    return data;
  };
  PackedDescription description{in_order(Columns(), 0).variables};
  if (const auto count = header.count_column(columns)) description.count_column = header.names()[*count];
  if (const auto weights = header.weights_column()) description.weights_column = header.names()[*weights];
  if (const auto cluster = header.cluster_column()) description.cluster_column = header.names()[*cluster];
  if (const auto strata = header.strata_column()) description.strata_column = header.names()[*strata];
  csv.for_each_block(block_rows, [&](std::size_t first_row, const Columns& block, const RowWeights& weights) {
    const bool is_in_order = options.baselines.empty() && options.levels.empty();
    writer.append(is_in_order ? block : in_order(block, first_row).load_all());
    std::ranges::copy(weights.counts, std::back_inserter(description.weights.counts));
    for (std::size_t row = 0; row < block.rows(); ++row) description.weights.add_like(weights, row);
  });
  require_unchanged();
  writer.finish(std::move(description));
  if (!options.numeric.empty())
    outline.notes.emplace_back(
        "The numbers were packed as levels; give --numeric again to the command that reads them.");
  return {outline.rows, columns.size(), 0, std::move(outline.notes)};
}

}  // namespace

PackSummary pack(const PackOptions& options) { return pack(options, std::size_t{1} << 26); }

PackSummary pack(const PackOptions& options, std::size_t block_cells) {
  WholeFile out("pack", options.out, options.force, {options.data.path});
  check_pack_paths(options);
  PackedWriter writer(out.staging());
  DataOptions data = options.data;
  const TemporaryFile copy(out.staging().string() + "-input");
  if (data.path == "-" || !std::filesystem::is_regular_file(data.path)) {
    spool(TextInput(data), copy.path);
    data.path = copy.path;
    data.encoding = "UTF-8";
  }
  PackSummary summary = pack_csv(data, block_cells, writer);
  out.commit();
  summary.bytes = std::filesystem::file_size(options.out);
  return summary;
}

}  // namespace hopfit

#include <algorithm>
#include <cmath>

#include "input/row_design.hpp"
#include "io/packed/reader.hpp"
#include "io/table/csv_data.hpp"
#include "text/fingerprint.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

[[noreturn]] void refuse_option(const DataOptions& options, std::string_view option) {
  reject("{} cannot change how {} was packed; give it to 'hopfit pack' instead", option, options.path);
}

/// The stored counts, weights, clusters and strata stand after the variables, as columns that the options
/// name.
Header packed_header(const PackedData& packed, DataOptions options) {
  std::vector<std::string> names = names_of(packed.data.variables);
  const auto add_stored = [&](const std::string& stored, std::string& given, std::string_view option) {
    if (stored.empty()) return;
    if (!given.empty() && given != stored) refuse_option(options, option);
    names.push_back(given = stored);
  };
  add_stored(packed.count_column, options.count, "--count");
  add_stored(packed.weights_column, options.weights, "--weights");
  add_stored(packed.cluster_column, options.cluster, "--cluster");
  add_stored(packed.strata_column, options.strata, "--strata");
  options.na.emplace();  // any label can be a level
  return {options.path, std::move(names), options};
}

/// In place, since the list may take gigabytes. `chosen` ascends.
template <class T>
std::vector<T> keep_only(std::vector<T> all, std::span<const ColumnId> chosen) {
  if (chosen.size() == all.size()) return all;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i] != i) all[i] = std::move(all[chosen[i]]);
  }
  all.resize(chosen.size());
  all.shrink_to_fit();
  return all;
}

class PackedDataFile final : public DataFile {
 public:
  explicit PackedDataFile(const DataOptions& options)
      : packed_(open_packed(options.path)), header_(packed_header(packed_, options)) {
    if (options.na) refuse_option(options, "--na");
    if (!options.empty.empty()) refuse_option(options, "--empty");
    if (fold_case(options.encoding) != "utf-8") refuse_option(options, "--encoding");
    for (const ColumnId column : match_columns(header_, options.drop, "--drop")) {
      if (is_stored_weight(column)) refuse_option(options, "--drop " + header_.names()[column]);
    }
  }

  const Header& header() const override { return header_; }
  std::string place(std::size_t row) const override {
    return fmt::format("{}, row {}", header_.file(), row + 1);
  }

  LoadedData read(std::span<const ColumnId> columns, const ReadRules& /*rules*/) override {
    if (columns.empty() || packed_.data.rows == 0)
      throw InputError(header_.file() + ": no data is left to use");
    header_.require_distinct(columns);
    if (is_stored_weight(columns.back()))
      reject("{}: {} was packed as the strata, and cannot also give the groups; pack it without --strata",
             header_.file(), quote(header_.names()[columns.back()]));
    LoadedData loaded;
    loaded.data.rows = packed_.data.rows;
    read_weights(columns, loaded);
    loaded.data.source = columns.size() == variable_count_
                             ? packed_.data.source
                             : std::make_shared<SelectedColumns>(packed_.data.source, columns);
    loaded.data.variables = keep_only(std::move(packed_.data.variables), columns);
    loaded.fingerprint = fingerprint(loaded.data, keep_only(std::move(packed_.checksums), columns));
    return loaded;
  }

  OtherColumns first_rows(std::span<const ColumnId> columns, std::size_t /*rows*/) const override {
    constexpr std::size_t kMostColumns = 64;  // each is read whole
    OtherColumns others;
    for (const ColumnId column : columns) {
      if (!is_stored_weight(column) && others.places.size() < kMostColumns) others.places.push_back(column);
    }
    others.columns = packed_.data.source->load(others.places);
    return others;
  }

 private:
  bool is_stored_weight(ColumnId column) const { return column >= variable_count_; }

  void read_weights(std::span<const ColumnId> chosen, LoadedData& loaded) {
    RowWeights& weights = loaded.data.weights = std::move(packed_.data.weights);
    if (const auto count = header_.count_column(chosen)) {
      if (!is_stored_weight(*count)) weights.counts = numbers_in(*count, true);
      loaded.count_column = header_.names()[*count];
      loaded.notes.push_back(
          fmt::format("Column {} gave the count of each row.", quote(loaded.count_column)));
    }
    if (const auto survey = header_.weights_column()) {
      if (!is_stored_weight(*survey)) weights.survey = numbers_in(*survey, false);
      loaded.notes.push_back(
          fmt::format("Column {} gave the weight of each row.", quote(header_.names()[*survey])));
    }
    if (const auto cluster = header_.cluster_column(); cluster && !is_stored_weight(*cluster))
      weights.clusters = labels_in(*cluster);
    if (const auto strata = header_.strata_column(); strata && !is_stored_weight(*strata))
      weights.strata = labels_in(*strata);
  }

  /// Clusters or strata that were packed as a variable.
  std::vector<std::uint32_t> labels_in(ColumnId column) const {
    const std::vector<Level> levels = packed_.data.source->load({&column, 1}).unpack(0);
    if (const auto missing = std::ranges::find(levels, kMissingLevel); missing != levels.end())
      reject("{}: {} {}", place(missing - levels.begin()), quote(header_.names()[column]), kMissingCluster);
    return {levels.begin(), levels.end()};
  }

  /// Counts or weights that were packed as a variable.
  std::vector<double> numbers_in(ColumnId column, bool whole) const {
    const Variable& variable = packed_.data.variables[column];
    std::vector<std::optional<double>> of_level(variable.levels.size());
    std::ranges::transform(variable.levels, of_level.begin(), parse_number);
    std::vector<double> numbers;
    for (const Level level : packed_.data.source->load({&column, 1}).unpack(0)) {
      const double number = level < of_level.size() ? of_level[level].value_or(-1) : -1;
      if (number < 0 || (whole && number != std::floor(number)))
        reject("{}, column {}: {} must be a {}number that is not negative", place(numbers.size()),
               quote(variable.name), whole ? "a count" : "a weight", whole ? "whole " : "");
      numbers.push_back(number);
    }
    return numbers;
  }

  PackedData packed_;
  std::size_t variable_count_ = packed_.data.variables.size();
  Header header_;
};

}  // namespace

std::unique_ptr<DataFile> open_data(const DataOptions& options) {
  if (is_packed_file(options.path)) return std::make_unique<PackedDataFile>(options);
  return std::make_unique<CsvData>(TextInput(options), options);
}

}  // namespace hopfit

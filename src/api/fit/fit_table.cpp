#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "fit/fitted_model.hpp"
#include "hopfit/error.hpp"
#include "io/dataset/data_file.hpp"
#include "machine/stopwatch.hpp"
#include "model/limits.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::vector<std::string> column_names(const Table& table) {
  std::vector<std::string> names;
  std::ranges::transform(table.columns, std::back_inserter(names), &Table::Column::name);
  if (names.empty() || std::ranges::count(names, "") > 0)
    throw InputError("the table needs columns, each with a name");
  return names;
}

class TableInMemory final : public DataFile {
 public:
  explicit TableInMemory(const Table& table)
      : table_(table), header_("the table", column_names(table), {}), rows_(table.columns[0].values.size()) {}

  const Header& header() const override { return header_; }
  std::string place(std::size_t row) const override { return fmt::format("the table, row {} (from 0)", row); }

  LoadedData read(std::span<const ColumnId> chosen, const ReadRules& /*rules*/) override {
    header_.require_distinct(chosen);
    if (const auto count = header_.count_column(chosen); count && table_.counts.empty()) {
      throw InputError(
          fmt::format("the table's column {} looks like counts; move them to Table::counts, or rename it",
                      quote(header_.names()[*count])));
    }
    check_row_values(table_.counts, "count", true);
    check_row_values(table_.weights, "weight", false);
    LoadedData loaded;
    Columns columns(rows_);
    for (const ColumnId c : chosen) {
      const Table::Column& column = table_.columns[c];
      loaded.data.variables.push_back({column.name, column.levels});
      columns.add(static_cast<std::uint32_t>(std::max<std::size_t>(column.levels.size(), 1)),
                  checked_levels(column));
    }
    loaded.data.rows = rows_;
    loaded.data.weights = {table_.counts, table_.weights};
    loaded.data.source = std::make_shared<ColumnsInMemory>(std::move(columns));
    return loaded;
  }

 private:
  std::vector<Level> checked_levels(const Table::Column& column) const {
    const std::set<std::string_view> distinct(column.levels.begin(), column.levels.end());
    if (column.values.size() != rows_ || distinct.size() != column.levels.size() ||
        distinct.size() > kMaxLevels) {
      throw InputError(fmt::format(
          "the table's column {} needs {} values, as the first has, and at most {} levels, all different",
          quote(column.name), rows_, kMaxLevels));
    }
    const auto is_wrong = [count = static_cast<int>(distinct.size())](int value) {
      return value < Table::kMissing || value >= count;
    };
    if (std::ranges::count_if(column.values, is_wrong) > 0) {  // which is quicker than finding the first
      const auto wrong = std::ranges::find_if(column.values, is_wrong);
      throw InputError(fmt::format(
          "{}, column {}: {} is not a position among its {} levels, nor Table::kMissing",
          place(wrong - column.values.begin()), quote(column.name), *wrong, column.levels.size()));
    }
    static_assert(static_cast<Level>(Table::kMissing) == kMissingLevel);
    return {column.values.begin(), column.values.end()};
  }

  void check_row_values(const std::vector<double>& values, std::string_view what, bool whole) const {
    if (!values.empty() && values.size() != rows_) {
      throw InputError(fmt::format("the table has {} rows and {} {}s; give one a row, or none", rows_,
                                   values.size(), what));
    }
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row]) && values[row] >= 0 &&
          (!whole || values[row] == std::floor(values[row])))
        continue;
      throw InputError(fmt::format("{}: the {} is {}; give a {}number of at least 0", place(row), what,
                                   values[row], whole ? "whole " : ""));
    }
  }

  const Table& table_;
  Header header_;
  std::size_t rows_;
};

}  // namespace

FitResult fit(const Table& table, const ModelOptions& model, const EstimatorOptions& estimator,
              Session& session) {
  Stopwatch clock;
  TableInMemory data(table);
  FittedModel fitted = estimate_model(load_problem(data, {}, model), estimator, Ship::kAuto, session);
  FitResult result{std::move(fitted.summary), {}};
  const TermSet& terms = fitted.model.terms;
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t p = terms.offset(t); p < terms.offset(t + 1); ++p) {
      result.parameters.push_back(describe_parameter(fitted.model, t, p));
    }
  }
  result.summary.seconds = clock.total();
  return result;
}

}  // namespace hopfit

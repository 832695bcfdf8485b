#include "input/row_design.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "data/cluster_design.hpp"
#include "data/row_dependence.hpp"
#include "input/coded_column.hpp"
#include "input/levels.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// In the order of their first rows, so that the sums do not depend on where the labels came from.
void renumber(std::vector<std::uint32_t>& numbers, std::span<const std::uint32_t> within) {
  std::unordered_map<std::uint64_t, std::uint32_t> seen;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const std::uint64_t key = numbers[row] | (within.empty() ? 0 : std::uint64_t{within[row]} << 32);
    numbers[row] = seen.try_emplace(key, static_cast<std::uint32_t>(seen.size())).first->second;
  }
}

void require_enough_clusters(const Dataset& data, const DataSource& source) {
  constexpr double kFewestDegrees = 4;
  const ClusterDesign design(data.rows, data.weights);
  const std::vector<std::uint32_t>& strata = data.weights.strata;
  for (std::size_t row = 0; row < strata.size(); ++row) {
    if (design.stratum_sizes[strata[row]] != 1) continue;
    reject(
        "{}: this row's stratum has only one {}, so its variance cannot be measured; join it to a similar "
        "stratum, or leave --strata out",
        source.place(row), data.weights.clusters.empty() ? "row" : "cluster");
  }
  if (design.degrees_of_freedom() >= kFewestDegrees) return;
  reject(
      "{}: too few clusters for standard errors: there {} {}{}, and it takes 5{}, or better 30. Name a "
      "column "
      "of smaller units with --cluster, or leave it out and make this column a variable of the model",
      source.header().file(), design.size() == 1 ? "is" : "are", design.size(),
      strata.empty() ? "" : fmt::format(" in {} strata", design.stratum_sizes.size()),
      strata.empty() ? "" : " and one more for each further stratum");
}

void cut_into_blocks(LoadedData& loaded) {
  Dataset& data = loaded.data;
  SerialBlocks blocks = serial_blocks(data);
  data.weights.clusters = std::move(blocks.of_row);
  data.weights.order = RowOrder::kSerial;
  if (blocks.memory * blocks.count <= 2 * data.rows) return;
  loaded.notes.push_back(
      fmt::format("Rows {} apart are still correlated, so the series is short for its memory, and the "
                  "standard errors may "
                  "still be too small. It takes about {} rows.",
                  grouped_digits(static_cast<double>(blocks.memory) / 2),
                  grouped_digits(32 * static_cast<double>(blocks.memory))));
}

void decide_order(LoadedData& loaded, const DataSource& source, std::span<const ColumnId> variables) {
  OtherColumns others;
  const RowDependence found = measure_dependence(loaded.data, [&](std::size_t rows) {
    return (others = source.first_rows(source.header().besides(variables), rows)).columns;
  });
  loaded.data.weights.order = found.order;
  if (found.order == RowOrder::kSerial) {
    loaded.notes.push_back(fmt::format(
        "Neighbouring rows depend on each other, as in a time series or a panel (correlation {:.2f} "
        "over the variables), and this was allowed for. If the rows come in known clusters, give --cluster.",
        found.correlation));
    cut_into_blocks(loaded);
  } else if (found.other_key) {
    const std::string& key = source.header().names()[others.places[*found.other_key]];
    loaded.notes.push_back(
        fmt::format("The file is sorted by {}, and its rows were taken as independent. If rows with one "
                    "value of it belong "
                    "together, give --cluster {}.",
                    quote(key), shell_word(key)));
  } else if (found.drifts) {
    loaded.notes.push_back(
        fmt::format("Rows that lie near each other are alike (correlation {:.2f}), and stay so over much of "
                    "the file. The file was "
                    "taken as sorted, and its rows as independent. If it is a series that drifts, give "
                    "--dependence serial.",
                    found.correlation));
  }
}

}  // namespace

std::optional<std::uint32_t> LabelNumbers::of(std::string_view label) {
  label = trim(label);
  if (const auto known = labels_.find(label)) return known;
  if (label.empty() || is_missing_label(tidy_label(label), options_)) return std::nullopt;
  return labels_.add(label).first;
}

std::vector<std::uint32_t> label_numbers(const ColumnView& column, std::size_t rows,
                                         const DataOptions& options) {
  LabelNumbers labels(options);
  std::vector<std::uint32_t> numbers;
  for (const double value : read_doubles(column.values, rows)) {
    const double code = value - column.first_code;
    std::optional<std::uint32_t> number;
    if (column.kind == ColumnView::Kind::kNumbers) {
      if (std::abs(value) > 0x1p53)
        reject("the data, column {}: its numbers are too long to tell apart; give them as text",
               quote(column.name));
      if (!std::isnan(value)) number = labels.of(fmt::format("{}", value + 0.0));
    } else if (code >= 0 && code < static_cast<double>(column.labels.size())) {
      number = labels.of(column.labels[static_cast<std::size_t>(code)]);
    }
    if (!number) reject("the data, row {}: {} {}", numbers.size() + 1, quote(column.name), kMissingCluster);
    numbers.push_back(*number);
  }
  return numbers;
}

void settle_dependence(LoadedData& loaded, const DataSource& source, std::span<const ColumnId> variables,
                       Dependence asked) {
  RowWeights& weights = loaded.data.weights;
  if (weights.order == RowOrder::kSerial) return;  // read_data() has settled it
  const bool has_design = !weights.clusters.empty() || !weights.strata.empty();
  if (asked == Dependence::kSerial) {
    if (has_design)
      reject(
          "--dependence serial cannot go with --cluster or --strata; clusters already allow for any "
          "dependence within them");
    if (loaded.data.rows < 5) reject("{}: --dependence serial needs at least 5 rows", source.header().file());
    cut_into_blocks(loaded);
  } else if (has_design) {
    renumber(weights.strata, {});
    renumber(weights.clusters, weights.strata);
    require_enough_clusters(loaded.data, source);
  } else if (asked == Dependence::kAuto && weights.counts.empty()) {
    decide_order(loaded, source, variables);
  }
}

}  // namespace hopfit

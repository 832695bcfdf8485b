#include <fmt/core.h>

#include "review/listing.hpp"
#include "review/sections.hpp"
#include "structure/centrality.hpp"

namespace hopfit {
namespace {

std::vector<double> recorded_predictabilities(const ModelContent& fitted) {
  std::vector<double> shares(fitted.model.variables.size(), NAN);
  if (!fitted.nodes) return shares;
  const Frame nodes = fitted.nodes(fitted.model);
  const TermFinder finder(fitted.model);
  for (std::size_t row = 0; row < nodes.rows(); ++row) {
    for (const VariableId v : finder.variables_of(nodes.get<std::string>("variable")[row]))
      shares[v] = nodes.get<double>("predictability")[row];
  }
  return shares;
}

// Adds a column with cell(variable) in each row.
template <class Cell>
void add_column(ResultTable& table, ResultTable::Column column, const Cell& cell) {
  table.columns.push_back(std::move(column));
  for (ResultTable::Row& row : table.rows) row.cells.push_back(cell(row.variables[0]));
}

// Does nothing if no value is known.
void add_numbers(ResultTable& table, ResultTable::Column column, std::span<const double> values,
                 std::string_view meaning) {
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return;
  add_column(table, std::move(column),
             [&](VariableId v) { return std::isnan(values[v]) ? "–" : fmt::format("{:.2f}", values[v]); });
  table.caption += meaning;
}

void add_memberships(ResultTable& table, const NetworkContent& network) {
  if (network.has_own_groups) {
    add_column(table, {"Group", ResultTable::Kind::kText}, [&](VariableId v) {
      return network.colours[v] == NetworkContent::kNoColour ? "–" : network.colour_names[network.colours[v]];
    });
  }
  if (network.communities.empty()) return;
  add_column(table, {"Community", ResultTable::Kind::kText},
             [&](VariableId v) { return std::to_string(network.communities[v] + 1); });
}

}  // namespace

void tabulate_variables(const ModelContent& fitted, ReportContent& content) {
  using enum ResultTable::Kind;
  const NetworkContent& network = content.network;
  if (network.edges.empty()) return;
  const std::size_t size = fitted.model.variables.size();
  const Centralities sums =
      centralities_of(size, std::vector<EdgeStrength>(network.edges.begin(), network.edges.end()));
  ResultTable table{"variables", "Variables", "", {{"Variable", kText}}};
  for (const std::size_t v : largest_first(size, [&](std::size_t i) { return sums.strength[i]; }))
    table.rows.push_back({{static_cast<VariableId>(v)}, {}, {sums.strength[v], 0, sums.strength[v]}});
  add_memberships(table, network);
  add_numbers(table, {"Strength", kNumber}, sums.strength,
              "Strength sums the sizes of the weights of a variable's edges.");
  table.columns.push_back({"", kBar});
  add_numbers(table, {"Expected influence", kSize}, sums.influence,
              " Expected influence sums the weights with their signs.");
  add_numbers(table, {"Predictability", kNumber}, recorded_predictabilities(fitted),
              " Predictability is the share of its entropy that its neighbours remove.");
  table.caption += listing_note(table.rows.size(), size, "the strongest");
  content.tables.push_back(std::move(table));
}

}  // namespace hopfit

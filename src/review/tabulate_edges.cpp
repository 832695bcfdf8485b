#include <fmt/core.h>

#include <array>
#include <map>

#include "review/listing.hpp"
#include "review/sections.hpp"

namespace hopfit {
namespace {

struct LogOddsRatio {
  double estimate, std_error;
};

class EdgeTable {
 public:
  EdgeTable(const ModelContent& fitted, const NetworkContent& network)
      : model_(fitted.model),
        network_(network),
        reach_(fitted.summary.interval_reach()),
        has_bootstrap_(table_of(fitted, "bootstrap") != nullptr) {
    if (const Frame* coefficients = table_of(fitted, "coefficients")) read_slopes(*coefficients);
  }

  std::vector<ResultTable::Column> columns() const {
    using enum ResultTable::Kind;
    std::vector<ResultTable::Column> columns{{"Edge", kText}};
    columns.push_back(network_.is_binary ? ResultTable::Column{"Levels", kText}
                                         : ResultTable::Column{"Weight", kSize});
    columns.insert(columns.end(), {{"Odds ratio", kRatio}, {"95% interval", kNumber}});
    columns.insert(columns.end(), {{"Selected in", kNumber}, {"Bootstrap interval", kNumber}});
    columns.insert(columns.end(), {{"", kBar}, {"Status", kText}});
    return columns;
  }

  ResultTable::Row row(const NetworkEdge& edge) const {
    ResultTable::Row row{.variables = {edge.from, edge.to},
                         .is_flagged = !edge.is_determined() || edge.is_unstable()};
    row.cells.push_back(network_.is_binary ? levels_title(model_, row.variables, std::array<Level, 2>{1, 1})
                                           : network_.size_text(edge.weight()));
    const LogOddsRatio odds = odds_of(edge);

    row.cells.push_back(std::isnan(odds.estimate) ? "–" : odds_ratio_text(odds.estimate));
    row.cells.push_back(odds_interval_text(odds.estimate, reach_ * odds.std_error));
    add_bootstrap_cells(edge, row.cells);
    row.cells.push_back(status_text(edge));
    row.bar = bar_of(edge, odds);
    return row;
  }

  std::string caption() const {
    std::string text =
        network_.is_binary
            ? "An odds ratio is that of the levels shown, given all other variables."
            : "A weight is the edge's linear trend, or its strength if it has no sign. Between "
              "binary variables it is half the log odds ratio.";
    if (!slopes_.empty()) text += " For a scale, the odds ratio is that of one step.";
    if (has_bootstrap_) {
      text += fmt::format(
          " The bootstrap learns the graph again from half-samples. Its interval, which the bar shows, holds "
          "95% of their {}s, with no effect where the edge was not selected.",
          network_.size_name());
    }
    return text;
  }

 private:
  // The pairs that have one linear coefficient.
  void read_slopes(const Frame& table) {
    const TermFinder finder(model_);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (table.get<std::string>("component")[row] != "linear" ||
          !table.get<std::string>("levels")[row].empty())
        continue;
      slopes_[finder.variables_of(table.get<std::string>("term")[row])] = {
          table.get<double>("estimate")[row], table.get<double>("std_error")[row]};
    }
  }

  // Within a larger term a pair has many odds ratios. Their geometric mean has no standard error.
  LogOddsRatio odds_of(const NetworkEdge& edge) const {
    const TermId term = model_.terms.find(std::array{edge.from, edge.to});
    if (!model_.terms.is_generator(term)) return {edge.is_binary ? 2 * edge.weight() : NAN, NAN};
    if (edge.is_binary) return {2 * edge.weight(), std_error_of(model_, model_.terms.offset(term))};
    const auto slope = slopes_.find({edge.from, edge.to});
    return slope == slopes_.end() ? LogOddsRatio{NAN, NAN} : slope->second;
  }

  void add_bootstrap_cells(const NetworkEdge& edge, std::vector<std::string>& cells) const {
    const bool is_known = !std::isnan(edge.frequency);
    cells.push_back(is_known ? fmt::format("{:.0f}%", 100 * edge.frequency) : "–");
    cells.push_back(is_known ? network_.size_text(edge.lower) + " to " + network_.size_text(edge.upper)
                             : "–");
  }

  std::string status_text(const NetworkEdge& edge) const {
    std::string text;
    const auto add = [&](std::string_view word) { text.append(text.empty() ? "" : ", ").append(word); };
    if (edge.status != Status::kOk) add(kStatusNames[static_cast<std::size_t>(edge.status)]);
    if (edge.is_unstable()) add("unstable");
    if (edge.differs) add("differs");
    if (!edge.sign) add("no sign");
    if (!model_.terms.is_generator(model_.terms.find(std::array{edge.from, edge.to})))
      add("averaged over a larger term");
    return !text.empty() ? text : model_.statuses.empty() ? "–" : "ok";
  }

  ResultTable::Bar bar_of(const NetworkEdge& edge, const LogOddsRatio& odds) const {
    const double unit = network_.is_binary ? 2 : 1;
    const double value = unit * edge.weight();
    if (!std::isnan(edge.frequency)) return {value, unit * edge.lower, unit * edge.upper};
    // A weight is proportional to its log odds ratio.
    const double reach = std::abs(reach_ * odds.std_error * value / odds.estimate);
    return reach > 0 ? ResultTable::Bar{value, value - reach, value + reach}
                     : ResultTable::Bar{value, value, value};
  }

  const Distribution& model_;
  const NetworkContent& network_;
  double reach_;  // of an interval, in standard errors
  std::map<std::vector<VariableId>, LogOddsRatio> slopes_;
  bool has_bootstrap_;
};

}  // namespace

void tabulate_edges(const ModelContent& fitted, ReportContent& content) {
  const std::vector<NetworkEdge>& edges = content.network.edges;
  if (edges.empty()) return;
  const EdgeTable maker(fitted, content.network);
  ResultTable table{"edges", "Edges", maker.caption(), maker.columns(), {}, content.network.is_binary};
  for (const std::size_t e : largest_first(edges.size(), [&](std::size_t i) { return edges[i].size; }))
    table.rows.push_back(maker.row(edges[e]));
  table.caption += listing_note(table.rows.size(), edges.size(), "the strongest");
  content.tables.push_back(std::move(table));
}

}  // namespace hopfit

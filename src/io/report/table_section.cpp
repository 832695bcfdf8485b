#include <algorithm>
#include <cmath>

#include "io/report/parts.hpp"

namespace hopfit {
namespace {

// What the bars are drawn on. The few that pass it run off its end.
class BarScale {
 public:
  explicit BarScale(const ResultTable& table) : is_log_odds_(table.bars_are_log_odds) {
    std::vector<double> reaches{1e-3};
    for (const ResultTable::Row& row : table.rows) {
      reaches.push_back(std::max(std::abs(row.bar.low), std::abs(row.bar.high)));
      is_signed_ |= row.bar.low < 0;
    }
    std::ranges::sort(reaches);
    reach_ = std::min(reaches.back(), 2 * reaches[reaches.size() * 98 / 100]);
    reach_ = is_log_odds_ ? std::log(rounded_up(std::exp(std::min(reach_, 30.0)))) : rounded_up(reach_);
  }

  Html heading() const {
    if (!is_signed_)
      return Html().add("<th class='scale'><div><span>{}</span><span>{}</span></div>", tick(0), tick(reach_));
    return Html().add("<th class='scale'><div><span>{}</span><span>{}</span><span>{}</span></div>",
                      tick(-reach_), tick(0), tick(reach_));
  }

  Html cell(const ResultTable::Bar& bar) const {
    return Html().add("<td><u{} style='--a:{:.1f}%;--m:{:.1f}%;--b:{:.1f}%'></u>",
                      Html::trusted(bar.value < 0 ? " class=negative" : ""), place(bar.low), place(bar.value),
                      place(bar.high));
  }

  double place(double value) const {
    const double share = is_signed_ ? 0.5 + value / reach_ / 2 : value / reach_;
    return 100 * std::clamp(share, 0.0, 1.0);
  }

 private:
  // To half of its first digit's unit.
  static double rounded_up(double value) {
    const double step = std::pow(10, std::floor(std::log10(value))) / 2;
    return std::ceil(value / step) * step;
  }

  std::string tick(double value) const {
    if (!is_log_odds_) return fmt::format("{:g}", value);
    return fmt::format("{}{:g}", value < 0 ? "1/" : "", std::exp(std::abs(value)));
  }

  bool is_log_odds_, is_signed_ = false;
  double reach_;
};

void add_headings(Html& html, const ResultTable& table, const BarScale& scale) {
  constexpr const char* kKinds[] = {"text", "size", "ratio", "number", "chance"};
  for (const ResultTable::Column& column : table.columns) {
    if (column.kind == ResultTable::Kind::kBar) {
      html.add("{}", scale.heading());
    } else {
      html.add("<th data-kind='{}'><button>{}</button>", kKinds[static_cast<std::size_t>(column.kind)],
               column.title);
    }
  }
}

void add_result_row(Html& html, std::span<const Variable> variables, const ResultTable& table,
                    const ResultTable::Row& row, const BarScale& scale) {
  Html numbers, names;
  for (const VariableId v : row.variables) {
    const bool is_first = v == row.variables[0];
    numbers.add("{}{}", is_first ? "" : " ", v);
    names.add("{}<b>{}</b>", is_first ? "" : " × ", variables[v].name);
  }
  html.add("<tr data-v='{}'{}><td>{}", numbers, Html::trusted(row.is_flagged ? " class=flagged" : ""), names);
  auto cell = row.cells.begin();
  for (const ResultTable::Column& column : std::span(table.columns).subspan(1)) {
    if (column.kind == ResultTable::Kind::kBar) {
      html.add("{}", scale.cell(row.bar));
    } else {
      html.add("<td{}>{}", Html::trusted(column.kind == ResultTable::Kind::kText ? " class=t" : ""), *cell++);
    }
  }
  html.add("</tr>\n");
}

}  // namespace

Html table_section(std::span<const Variable> variables, const ResultTable& table) {
  const BarScale scale(table);
  Html html;
  html.add(
      "<section id='{0}' class='results'><h2>{1} <output></output></h2><p class='caption'>{2}</p>"
      "<div class='scroll' tabindex='0' role='region' aria-label='{1}'><table "
      "style='--zero:{3:g}%'><thead><tr>",
      table.id, table.title, table.caption, scale.place(0));
  add_headings(html, table, scale);
  html.add("</tr></thead><tbody>\n");
  for (const ResultTable::Row& row : table.rows) add_result_row(html, variables, table, row, scale);
  return html.add("</tbody></table></div></section>\n");
}

}  // namespace hopfit

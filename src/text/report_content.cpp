#include "text/report_content.hpp"

#include <fmt/core.h>

namespace hopfit {

std::string NetworkContent::size_text(double weight) const {
  return is_binary ? odds_ratio_text(2 * weight) : fmt::format("{:.3f}", weight);
}

std::string odds_ratio_text(double log_odds_ratio) {
  const double ratio = std::exp(log_odds_ratio);
  return ratio >= 99.95 && ratio < 1e6 ? fmt::format("{:.0f}", ratio) : fmt::format("{:#.3g}", ratio);
}

std::string p_value_text(double p) {
  if (std::isnan(p)) return "–";
  return p < 1e-99 ? "< 1e-99" : fmt::format("{:.2g}", p);
}

std::string term_title(const Distribution& model, std::span<const VariableId> variables) {
  std::string title;
  for (const VariableId v : variables) title += (v == variables[0] ? "" : " × ") + model.variables[v].name;
  return title;
}

std::string levels_title(const Distribution& model, std::span<const VariableId> variables,
                         std::span<const Level> levels) {
  std::string title;
  for (std::size_t i = 0; i < variables.size(); ++i)
    title += (i == 0 ? "" : ", ") + model.variables[variables[i]].levels[levels[i]];
  return title;
}

}  // namespace hopfit

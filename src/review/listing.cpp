#include "review/listing.hpp"

#include "text/escape.hpp"
#include "text/report_content.hpp"
#include "text/wording.hpp"

namespace hopfit {

std::string listing_note(std::size_t listed, std::size_t all, std::string_view kept) {
  if (listed == all) return "";
  return fmt::format(" Only {} of the {} are listed and searched: {}. The model's files have them all.",
                     grouped_digits(listed), grouped_digits(all), kept);
}

std::string odds_interval_text(double estimate, double std_error) {
  if (!(std_error > 0)) return "–";
  return odds_ratio_text(estimate - kNormal95 * std_error) + " to " +
         odds_ratio_text(estimate + kNormal95 * std_error);
}

const Frame* table_of(const ModelContent& fitted, std::string_view name) {
  const auto found = fitted.tables.find(name);
  return found == fitted.tables.end() ? nullptr : &found->second;
}

TermFinder::TermFinder(const Distribution& model) {
  for (const Variable& variable : model.variables) names_.add(variable.name);
}

std::vector<VariableId> TermFinder::variables_of(std::string_view escaped_term) const {
  std::vector<std::string> names;
  split_escaped(escaped_term, names);
  std::vector<VariableId> variables;
  for (const std::string& name : names) {
    const auto found = names_.find(name);
    if (!found) return {};
    variables.push_back(*found);
  }
  std::ranges::sort(variables);
  return variables;
}

}  // namespace hopfit

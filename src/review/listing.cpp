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

std::string odds_interval_text(double estimate, double margin) {
  if (!(margin > 0)) return "–";
  return odds_ratio_text(estimate - margin) + " to " + odds_ratio_text(estimate + margin);
}

double std_error_of(const Distribution& model, std::size_t parameter) {
  return model.std_errors.empty() ? NAN : model.std_errors[parameter];
}

std::span<const Status> statuses_of_term(const Distribution& model, TermId term) {
  return std::span(model.statuses).subspan(model.terms.offset(term), model.terms.parameter_count(term));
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

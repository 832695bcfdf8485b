#include "family/family_content.hpp"

#include "family/contacts.hpp"
#include "hopfit/family.hpp"
#include "machine/lazy.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::vector<Variable> site_variables(const Sites& sites) {
  std::vector<std::string> levels;
  for (const char letter : sites.letters) levels.emplace_back(1, letter);
  std::vector<Variable> variables;
  variables.reserve(sites.size());
  for (const int position : sites.positions) variables.push_back({fmt::format("site{}", position), levels});
  return variables;
}

TermSet all_pairs(const std::vector<Variable>& variables) {
  Generators pairs;
  for (VariableId i = 0; i < variables.size(); ++i) {
    for (VariableId j = i + 1; j < variables.size(); ++j) pairs.push_back(std::array{i, j});
  }
  return TermSet::generated_by(level_counts(variables), pairs);
}

// A table's first row and column go to the main effects, and its first cell to the scale.
void add_pair(const PottsModel& potts, TermId term, Distribution& model) {
  const std::size_t i = model.terms[term][0], j = model.terms[term][1], levels = potts.levels;
  const auto at = [&, table = potts.table(i, j)](std::size_t a, std::size_t b) -> double {
    return table[a * levels + b];
  };
  double* next = &model.parameters[model.terms.offset(term)];
  for (std::size_t a = 1; a < levels; ++a) {
    model.parameters[model.terms.offset(i) + a - 1] += at(a, 0) - at(0, 0);
    model.parameters[model.terms.offset(j) + a - 1] += at(0, a) - at(0, 0);
    for (std::size_t b = 1; b < levels; ++b) *next++ = at(a, b) - at(a, 0) - at(0, b) + at(0, 0);
  }
  model.log_scale += at(0, 0);
}

struct Expanded {
  explicit Expanded(const ModelContent& stored) : content(with_terms(stored)) {}

  ModelContent content;
};

}  // namespace

ModelContent with_terms(ModelContent content) {
  const PottsModel& potts = content.family->potts;
  Distribution& model = content.model;
  model.terms = all_pairs(model.variables);
  model.parameters.resize(model.terms.parameter_count());
  model.statuses.assign(model.parameters.size(),
                        content.summary.converged ? Status::kOk : Status::kUnconverged);
  for (TermId site = 0; site < potts.sites; ++site) {
    const float* const field = &potts.fields[std::size_t{site} * potts.levels];
    for (std::size_t a = 1; a < potts.levels; ++a)
      model.parameters[model.terms.offset(site) + a - 1] = double{field[a]} - field[0];
    model.log_scale += field[0];
  }
  for (TermId pair = potts.sites; pair < model.terms.size(); ++pair) add_pair(potts, pair, model);
  content.expanded = nullptr;
  return content;
}

ModelContent family_content(Family family, FitSummary summary) {
  ModelContent content;
  const std::size_t free_levels = family.potts.levels - 1;
  summary.method = "joint-pseudo";
  summary.observations = family.effective_sequences();
  summary.variables = family.sites.size();
  summary.parameters = (family.sites.size() + family.potts.pair_count() * free_levels) * free_levels;
  summary.converged = family.fit.converged;
  content.cautions = summary.warnings;
  content.summary = std::move(summary);
  content.model.variables = site_variables(family.sites);
  content.model.terms = TermSet::generated_by(level_counts(content.model.variables), {});
  content.tables["contacts"] = contact_table(family);
  content.family = std::make_shared<const Family>(std::move(family));
  content.expanded = [full = std::make_shared<Lazy<Expanded>>()](const ModelContent& stored) -> auto& {
    return full->get(stored).content;
  };
  return content;
}

const Family& family_of(const ModelContent& content, std::string_view purpose) {
  if (!content.family) reject("{} needs the model of an alignment, which hopfit couplings makes", purpose);
  return *content.family;
}

bool is_family(const Model& model) { return ModelContent::stored(model).family != nullptr; }

PottsParameters potts_parameters(const Model& model) {
  const Family& family = family_of(ModelContent::stored(model), "a Potts model's arrays");
  return {family.sites.letters, family.potts.fields, family.potts.couplings};
}

}  // namespace hopfit

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <map>
#include "fit/fit_statistics.hpp"
#include "fit/model_content.hpp"
#include "hopfit/error.hpp"
#include "hopfit/tables.hpp"
#include "model/scale.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Names, since two folders may order their variables and levels differently.
using Names = std::set<std::string>;

struct ComparedFit {
  std::string path;
  RunRecord run;
  Names variables;
  std::set<Names> terms;
  std::set<std::set<std::pair<std::string, std::string>>> impossible;
  std::map<std::string, Variable> scored{};
};

void name_impossible_cells(const Distribution& model, ComparedFit& fit) {
  for (const auto& [variables, cells] : model.impossible) {
    for (const std::size_t cell : cells) {
      std::set<std::pair<std::string, std::string>> named;
      for_each_level_in_cell(model.variables, variables, cell, [&](VariableId v, const std::string& level) {
        named.emplace(model.variables[v].name, level);
      });
      fit.impossible.insert(std::move(named));
    }
  }
}

ComparedFit outline_fit(const ModelContent& content, const std::string& path) {
  const Distribution& model = content.model;
  ComparedFit fit{path, content.record, {}, {}, {}};
  if (std::isnan(fit.run.statistics.log_likelihood)) {
    throw InputError(
        fmt::format("{} has no maximised log-likelihood to compare; refit it with --method exact, or use "
                    "`hopfit score` on held-out rows",
                    path));
  }
  for (const Variable& variable : model.variables) {
    fit.variables.insert(variable.name);
    if (is_scored(variable) && variable.levels.size() > 2) fit.scored[variable.name] = variable;
  }
  for (TermId t = 0; t < model.terms.size(); ++t) {
    Names term;
    for (const VariableId v : model.terms[t]) term.insert(model.variables[v].name);
    fit.terms.insert(std::move(term));
  }
  name_impossible_cells(model, fit);
  return fit;
}

void require_same_observations(const ComparedFit& a, const ComparedFit& b) {
  std::vector<std::string> unshared;
  std::ranges::set_symmetric_difference(a.variables, b.variables, std::back_inserter(unshared));
  if (!unshared.empty()) {
    throw InputError(
        fmt::format("{} and {} were fitted to different variables, so their likelihoods cannot be compared: "
                    "only one has {}. Name every variable in both models, if only as a main effect",
                    a.path, b.path, quote_list(unshared)));
  }
  if (a.run.fingerprints.observations != b.run.fingerprints.observations) {
    throw InputError(
        fmt::format("{} and {} were fitted to different rows ({:.0f} and {:.0f} observations), so their "
                    "likelihoods cannot be compared; fit both to the same data",
                    a.path, b.path, a.run.observations, b.run.observations));
  }
}

ComparedModel line_of(const ComparedFit& fit) {
  const FitStatistics& figures = fit.run.statistics;
  return {
      fit.path,   fit.run.free_parameters, figures.log_likelihood, figures.deviance, figures.df, figures.aic,
      figures.bic};
}

// Whether two variables' scores are the same but for their origin and unit.
bool have_same_trend(const Variable& a, const Variable& b) {
  std::vector<double> matched;
  for (const std::string& level : a.levels) {
    const auto found = std::ranges::find(b.levels, level);
    if (found == b.levels.end()) return false;
    matched.push_back(b.scores[found - b.levels.begin()]);
  }
  const double unit = (matched[1] - matched[0]) / (a.scores[1] - a.scores[0]);
  const auto [least, most] = std::ranges::minmax(matched);
  return std::ranges::equal(a.scores, matched, [&](double own, double other) {
    return std::abs(unit * (own - a.scores[0]) - (other - matched[0])) < 1e-9 * (most - least);
  });
}

// Each of the smaller model's interactions must be one that the larger model's scores can express.
bool lies_within(const ComparedFit& smaller, const ComparedFit& larger) {
  const auto is_curved = [](const ComparedFit& fit, const Names& term) {
    return term.size() == 2 && std::ranges::all_of(term, [&](const std::string& name) {
             return fit.scored.contains(name) && has_quadratic(fit.scored.at(name));
           });
  };
  const auto keeps_trend = [&](const std::string& name) {
    return !larger.scored.contains(name) ||
           (smaller.scored.contains(name) &&
            have_same_trend(smaller.scored.at(name), larger.scored.at(name)));
  };
  const auto is_free = [&](const std::string& name) { return !larger.scored.contains(name); };
  return std::ranges::includes(larger.terms, smaller.terms) &&
         std::ranges::all_of(smaller.terms, [&](const Names& term) {
           return term.size() == 1 || std::ranges::all_of(term, is_free) ||
                  (std::ranges::all_of(term, keeps_trend) &&
                   (!is_curved(smaller, term) || is_curved(larger, term)));
         });
}

// Under the smaller model no cell is truly empty, so the test counts every parameter, estimable or not.
void test_against(const ComparedFit& earlier, const ComparedFit& fit, ComparedModel& line,
                  std::vector<std::string>& notes) {
  const ComparedModel before = line_of(earlier);
  line.deviance_change = 2 * (line.log_likelihood - before.log_likelihood);
  line.df_change = line.parameters - before.parameters;
  line.nested =
      earlier.impossible == fit.impossible && (lies_within(earlier, fit) || lies_within(fit, earlier));
  if (!line.nested) {
    notes.push_back(fmt::format("{} and {} are not nested, so there is no test; compare their AIC or BIC.",
                                earlier.path, fit.path));
  } else if (std::isfinite(before.aic) && std::isfinite(line.aic)) {
    line.p_value = chi_square_p_value(std::abs(line.deviance_change), std::abs(line.df_change));
  }
}

void note_caveats(const ComparedFit& fit, std::vector<std::string>& notes) {
  if (std::isnan(fit.run.statistics.aic)) {
    notes.push_back(fmt::format("{} has no AIC, BIC or test: see the notes in run.json.", fit.path));
  } else if (!fit.run.statistics.mle_exists) {
    notes.push_back(
        fmt::format("No maximum likelihood estimate of {} was found. Its df are adjusted for that, but "
                    "the change in df, AIC and BIC count all its parameters, and the test is only a guide.",
                    fit.path));
  }
}

}  // namespace

Comparison compare(std::span<const Model> models, std::span<const std::string> names) {
  if (models.empty() || names.size() != models.size())
    throw InputError("give some models to compare, and a name for each");
  Comparison comparison;
  ComparedFit earlier;
  for (std::size_t i = 0; i < models.size(); ++i) {
    ComparedFit fit = outline_fit(ModelContent::of(models[i]), names[i]);
    ComparedModel& line = comparison.models.emplace_back(line_of(fit));
    note_caveats(fit, comparison.notes);
    if (comparison.models.size() > 1) {
      require_same_observations(earlier, fit);
      test_against(earlier, fit, line, comparison.notes);
    }
    earlier = std::move(fit);
  }
  return comparison;
}

}  // namespace hopfit

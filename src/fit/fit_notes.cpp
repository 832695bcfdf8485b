#include "fit/fit_notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "estimate/missing.hpp"
#include "estimate/stop_rule.hpp"
#include "estimate/whole/submodel.hpp"
#include "model/scale.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::string term_label(const FitContext& context, TermId term) {
  std::string label;
  for (const VariableId v : context.terms[term])
    label += (label.empty() ? "" : ":") + context.data.variables[v].name;
  return label;
}

std::vector<TermId> terms_with(const TermSet& terms, const Estimates& estimates, Status status) {
  std::vector<TermId> found;
  if (std::ranges::count(estimates.statuses, status) == 0) return found;
  for (TermId t = 0; t < terms.size(); ++t) {
    const auto statuses = std::span(estimates.statuses).subspan(terms.offset(t), terms.parameter_count(t));
    if (std::ranges::find(statuses, status) != statuses.end()) found.push_back(t);
  }
  return found;
}

// "5 parameters, of 'a' and 'a:b',"
std::string list_parameters(const FitContext& context, const Estimates& estimates, Status status,
                            std::span<const TermId> terms) {
  std::vector<std::string> labels;
  for (const TermId t : terms.last(std::min(terms.size(), kListedNames)))
    labels.push_back(term_label(context, t));
  const auto count = std::ranges::count(estimates.statuses, status);
  return fmt::format("{}, of {}, {} marked {}", counted(count, "parameter"), quote_list(labels, terms.size()),
                     count == 1 ? "is" : "are", kStatusNames[static_cast<int>(status)]);
}

std::string cell_label(const FitContext& context, TermId term, std::size_t cell) {
  std::string label;
  const std::vector<Variable>& variables = context.data.variables;
  for_each_level_in_cell(variables, context.terms[term], cell, [&](VariableId v, const std::string& level) {
    label += fmt::format("{}{} = {}", label.empty() ? "" : " with ", quote(variables[v].name), quote(level));
  });
  return label;
}

// The first few empty cells of these terms' margins.
// A cell that an empty smaller one explains comes after it.
std::string list_empty_cells(const FitContext& context, std::span<const TermId> terms) {
  constexpr std::size_t kTermsSearched = 2000;
  std::string list;
  std::size_t count = 0;
  for (const TermId t : terms.last(std::min(terms.size(), kTermsSearched))) {
    const Columns columns = context.data.source->load(context.terms[t]);
    const std::vector<double> margin = observed_margin({&columns[0], columns.size()}, context.weighting);
    for (std::size_t cell = 0; cell < margin.size(); ++cell) {
      if (margin[cell] <= 0 && count++ < kListedNames) list += "\n  " + cell_label(context, t, cell);
    }
  }
  if (count > kListedNames)
    list +=
        fmt::format("\n  and {}{} more", terms.size() > kTermsSearched ? "over " : "", count - kListedNames);
  return list;
}

void note_boundary(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes) {
  const std::vector<TermId> terms = terms_with(context.terms, estimates, Status::kBoundary);
  if (terms.empty()) return;
  const std::string cells = list_empty_cells(context, terms);
  const bool drops_rows = context.columns.most_missing > 0 && !context.uses_em;
  const char* const hidden_cause =
      drops_rows
          ? "No margin of these terms is empty, but too few rows have their variables with all neighbours; "
            "--missing em uses the others too."
          : "No margin of these terms is empty: the cause is empty cells in their variables' joint table.";
  notes.push_back(fmt::format(
      "{}: the data give no finite estimate, so the value comes from {}. Merge rare levels, drop terms or "
      "add "
      "data. {}",
      list_parameters(context, estimates, Status::kBoundary, terms), prior_name(context.options.ridge > 0),
      cells.empty() ? hidden_cause : "No row has:" + cells));
}

void note_failures(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes) {
  if (const auto terms = terms_with(context.terms, estimates, Status::kAliased); !terms.empty()) {
    notes.push_back(fmt::format("{} and held at zero: the other parameters describe every possible cell.",
                                list_parameters(context, estimates, Status::kAliased, terms)));
  }
  if (const auto terms = terms_with(context.terms, estimates, Status::kUnchecked); !terms.empty()) {
    notes.push_back(fmt::format(
        "{}: they were fitted under {}, and whether the data alone determine them was not decided.{}",
        list_parameters(context, estimates, Status::kUnchecked, terms), prior_name(context.options.ridge > 0),
        context.fits_whole_model() ? "" : " --budget 100 examines larger regions."));
  }
  if (const auto terms = terms_with(context.terms, estimates, Status::kTooLarge); !terms.empty()) {
    notes.push_back(fmt::format(
        "{}: with over {} parameters in a region, its information matrix is not formed. There is no standard "
        "error, and no proof that the estimate exists.",
        list_parameters(context, estimates, Status::kTooLarge, terms), kMaxInformationSize));
  }
  if (const auto terms = terms_with(context.terms, estimates, Status::kUnconverged); !terms.empty()) {
    notes.push_back(fmt::format("{}: do not use them. Try {}.",
                                list_parameters(context, estimates, Status::kUnconverged, terms),
                                context.options.max_iterations > 0       ? "a larger --max-iterations"
                                : context.options.solver == Solver::kIpf ? "--solver auto"
                                                                         : "--ridge 0.1"));
  }
}

void note_regions(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes) {
  const bool with_scores = has_scores(context.data.variables);
  const auto note = [&](std::string_view text, const auto& chosen) {
    NameList vertices(kListedNames / 2);
    for (VariableId v = 0; v < estimates.regions.size(); ++v) {
      if (chosen(estimates.regions[v])) vertices.add(context.data.variables[v].name);
    }
    if (vertices.count() > 0)
      notes.push_back(fmt::format(fmt::runtime(text), share_of_regions(vertices, estimates.regions.size()),
                                  with_scores ? "few" : "under 10", with_scores ? "pseudo" : "two-hop"));
  };
  note(
      "The cost was over budget in {}, so a shrunk region was fitted. That is consistent but less precise; "
      "--budget 10 allows more.",
      [](const RegionOutcome& region) { return region.shrunk; });
  note(
      "Safeguard: a prior was used in {}, with {} observations a parameter. --method {} leaves it "
      "out.",
      [](const RegionOutcome& region) { return region.prior == PriorUse::kThin; });
  note("In {} a finite maximum could not be established, so a weak prior was used there, on every term.",
       [](const RegionOutcome& region) { return region.prior == PriorUse::kPrecaution; });
  note("In {} the likelihood has no finite maximum, so a weak prior was used there, on every term.",
       [](const RegionOutcome& region) { return region.prior == PriorUse::kBoundary; });
}

std::string describe_missing_values(const FitContext& context) {
  const auto name = [&](VariableId v) { return quote(context.data.variables[v].name); };
  std::string note = fmt::format("{:.2g}% of the values are missing. ", 100 * context.columns.mean_missing);
  std::string cause;
  if (const auto& pair = context.missingness_cause)
    cause = fmt::format("whether {} is missing depends on {}", name(pair->incomplete), name(pair->cause));
  if (context.starved) cause = name(*context.starved) + " has all its neighbours in under half of its rows";
  if (!context.uses_em) {
    note += "Each row counts for the variables whose neighbours it has; regions.csv gives the rows used.";
    if (cause.empty()) return note;
    return note + fmt::format(" But {}, which biases that; use {}--missing em.", cause,
                              context.options.method == Method::kJointPseudo ? "--method auto with " : "");
  }
  if (context.fits_whole_model()) return note + "They are summed out by exact EM.";
  if (!cause.empty()) note += fmt::format("Safeguard: {}. ", cause);
  return note + fmt::format("They are handled by stochastic EM, with seed {}.", context.options.seed);
}

std::string describe_em_rounds(const Estimates& estimates) {
  if (estimates.em_rounds == 0) return "";
  if (estimates.em_noise <= kEmNoiseTolerance) return fmt::format(" It took {} rounds.", estimates.em_rounds);
  return fmt::format(
      " It stopped at the limit of {} rounds, with a Monte Carlo error of up to {:.2f} standard errors, "
      "which the "
      "errors include. Larger regions, by --budget 10, leave less to draw.",
      estimates.em_rounds, estimates.em_noise);
}

}  // namespace

void note_missing_values(const FitContext& context, std::vector<std::string>& notes) {
  if (context.columns.most_missing > 0) notes.push_back(describe_missing_values(context));
}

void note_unrefined(const FitContext& context, std::size_t refined, std::vector<std::string>& notes) {
  const std::size_t left = varying_variables(context.terms).size() - refined;
  if (left == 0) return;
  const bool drops_rows = context.columns.most_missing > 0 && !context.uses_em;
  notes.push_back(fmt::format(
      "--refine left {} alone: a connected part of the graph that was fitted whole needs no refinement.{}",
      refined == 0 ? "the model" : counted(left, "variable"),
      drops_rows ? " But only --missing em gives it the full likelihood of the incomplete rows." : ""));
}

void note_outcomes(const FitContext& context, const Estimates& estimates, std::vector<std::string>& notes) {
  if (context.columns.most_missing > 0)
    notes.push_back(describe_missing_values(context) + describe_em_rounds(estimates));
  if (!context.fits_whole_model()) note_regions(context, estimates, notes);
  note_boundary(context, estimates, notes);
  note_failures(context, estimates, notes);
  if (context.options.tolerance > kDefaultTolerance) {
    notes.push_back(fmt::format("With --tolerance {}, each estimate may be off by about that much.",
                                context.options.tolerance));
  }
}

}  // namespace hopfit

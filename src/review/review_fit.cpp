#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/equations/equation_check.hpp"
#include "fit/fit_notes.hpp"
#include "model/scale.hpp"
#include "review/listing.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

using enum ReportCheck::Verdict;

constexpr std::size_t kNamesShown = 3;

NameList terms_with_status(const Distribution& model, Status status) {
  NameList terms(kNamesShown);
  // An interaction is more often the cause than a main effect, so the last terms come first.
  for (TermId t = model.terms.size(); t-- > 0;) {
    if (std::ranges::count(statuses_of_term(model, t), status) > 0)
      terms.add(term_title(model, model.terms[t]));
  }
  return terms;
}

std::string convergence_advice(const ModelContent& fitted) {
  if (fitted.record.equations == "failed") return more_edges_advice(fitted.record);
  if (fitted_option(fitted, "max-iterations", 0) > 0) return "Fit again without --max-iterations.";
  return fmt::format("Fit again with --ridge {:g}.", std::max(0.1, 10 * fitted_option(fitted, "ridge", 0)));
}

// Whether over half of the parameters are, or of those in interactions.
bool is_mostly_boundary(const Distribution& model) {
  std::ptrdiff_t excess = 0, excess_in_interactions = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) {
    const auto statuses = statuses_of_term(model, t);
    const auto own = 2 * std::ranges::count(statuses, Status::kBoundary) - std::ssize(statuses) +
                     std::ranges::count(statuses, Status::kAliased);
    excess += own;
    if (model.terms[t].size() > 1) excess_in_interactions += own;
  }
  return excess > 0 || excess_in_interactions > 0;
}

void review_statuses(const ModelContent& fitted, const char* prior, std::vector<ReportCheck>& checks) {
  const Distribution& model = fitted.model;
  // Adds the check if some parameters have the status, and names them in front of its text.
  const auto review = [&](Status status, ReportCheck check) {
    const NameList terms = terms_with_status(model, status);
    if (terms.count() == 0) return false;
    check.text =
        fmt::format("For {}, of {}, {}.", counted(std::ranges::count(model.statuses, status), "parameter"),
                    terms.text(), check.text);
    checks.push_back(std::move(check));
    return true;
  };
  if (!review(Status::kUnconverged, {kAttention, "Convergence", "the fit did not converge", kForAnything,
                                     convergence_advice(fitted)}))
    checks.push_back({kFine, "Convergence", "The fit converged.", kForSizes | kForIntervals});
  if (!review(Status::kBoundary,
              {kAttention, "Empty cells",
               fmt::format("the data give no finite estimate, so the value comes from {}", prior),
               is_mostly_boundary(model) ? kForSizes : kForMarkedSizes,
               "They are marked boundary. Merge rare levels, drop those terms or add data."}))
    checks.push_back({kFine, "Empty cells", "None is known to make an estimate infinite."});
  review(Status::kUnchecked,
         {kNote, "Sparse cells", fmt::format("the value may come from {} more than from the data", prior),
          kForMarkedSizes});
  review(Status::kTooLarge,
         {kNote, "No standard errors", "the information matrix is too large to invert", kForIntervals});
  if (!std::ranges::count(model.statuses, Status::kTooLarge) &&
      std::ranges::none_of(model.std_errors, [](double error) { return error > 0; }))
    checks.push_back({kNote, "No standard errors", "This method gives none.", kForIntervals});
}

std::string misfit_advice(const Distribution& model) {
  if (has_scores(model.variables)) return "Add edges, or fit full tables in place of the trends.";
  bool is_pairwise = true;
  for (TermId t = 0; t < model.terms.size(); ++t) is_pairwise &= model.terms[t].size() < 3;
  return fmt::format(
      "It lacks edges, or terms of more variables. hopfit fitted shows which cells it misses{}.",
      is_pairwise ? ", and hopfit learn --three-way looks for terms of three" : "");
}

// A misfit that is beyond chance may still be slight: the deviance per observation is twice the information
// lost.
void review_deviance(const ModelContent& fitted, std::vector<ReportCheck>& checks) {
  constexpr double kLevel = 0.01;
  constexpr double kGrossDeviance = 0.1;
  const FitStatistics& fit = fitted.record.statistics;
  if (std::isnan(fit.p_value)) return;
  const std::string test = fmt::format("a deviance of {:.1f} on {:g} df (p {}{})", fit.deviance, fit.df,
                                       fit.p_value < 1e-99 ? "" : "= ", p_value_text(fit.p_value));
  if (fit.p_value >= kLevel) {
    checks.push_back(
        {kFine, "Goodness of fit", "The model fits the whole table, with " + test + ".", kForStructure});
    return;
  }
  const bool is_gross = fit.deviance - fit.df > kGrossDeviance * fitted.record.observations;
  checks.push_back({kAttention, "Goodness of fit",
                    fmt::format("The model misses the whole table {}, with {}.",
                                is_gross ? "badly" : "by more than chance", test),
                    is_gross ? kForAnything : kForStructure, misfit_advice(fitted.model)});
}

struct RegionTally {
  std::size_t regions = 0;
  NameList shrunk{kNamesShown}, sparse{kNamesShown};
  double rows_used = 0, fewest_rows = HUGE_VAL;
  bool has_buffers = false, has_ridge = false;
  std::string starved;  // the vertex with the fewest

  explicit RegionTally(const ModelContent& fitted) {
    for (std::size_t v = 0; v < fitted.regions.size(); ++v) {
      has_buffers |= fitted.regions[v].buffer > 0;
      if (fitted.regions[v].interior > 0) add(fitted.model.variables[v].name, fitted.regions[v]);
    }
  }

  void add(const std::string& vertex, const RegionOutcome& region) {
    ++regions;
    if (region.shrunk) shrunk.add(vertex);
    has_ridge |= region.prior == PriorUse::kRidge;
    if (region.prior != PriorUse::kNone && region.prior != PriorUse::kRidge) sparse.add(vertex);
    rows_used += region.observations;
    if (region.observations < fewest_rows) starved = vertex;
    fewest_rows = std::min(fewest_rows, region.observations);
  }

  std::string share(const NameList& some) const {
    return some.count() == regions ? "every variable"
                                   : fmt::format("{} ({})", counted(some.count(), "variable"), some.text());
  }
};

void review_regions(const RegionTally& tally, std::vector<ReportCheck>& checks) {
  if (tally.shrunk.count() > 0) {
    checks.push_back(
        {kAside, "Precision",
         fmt::format("To save time, {} had a smaller neighbourhood fitted. That adds no bias, and "
                     "the intervals allow for it.",
                     tally.share(tally.shrunk))});
  }
  if (tally.sparse.count() > 0) {
    checks.push_back({kAside, "Shrinkage",
                      fmt::format("The data are sparse around {}, so a weak prior pulls those estimates a "
                                  "little towards zero.",
                                  tally.share(tally.sparse))});
  }
  if (tally.has_ridge)
    checks.push_back({kNote, "Ridge", "The estimates are pulled towards zero, and their intervals with them.",
                      kForIntervals});
}

ReportCheck missing_check(const RegionTally& tally, const RunRecord& run) {
  if (run.missing == "none") return {kFine, "Missing values", "None, so every row was used."};
  if (run.missing != "available")
    return {kAside, "Missing values", "EM used every row, which is right if values are missing at random."};
  const double all = run.observations;
  return {kAside, "Missing values",
          fmt::format("A variable lost {:.1f}% of the rows on average, and {} lost {:.1f}%. That is right if "
                      "values are missing completely at random; {}--missing em assumes less.",
                      100 - 100 * tally.rows_used / all / static_cast<double>(tally.regions),
                      quote(tally.starved), 100 - 100 * tally.fewest_rows / all,
                      run.method == "joint-pseudo" ? "--method auto with " : "")};
}

ReportCheck likelihood_check(const RunRecord& run, const std::optional<RegionTally>& tally) {
  constexpr const char* kTopic = "Full likelihood";
  // These two have no buffers either, but do not maximise the likelihood.
  const bool stand_in = run.method.empty() || run.method == "bp" || run.method == "joint-pseudo";
  if (std::isnan(run.drift) && tally && !tally->has_buffers && !stand_in)
    return {kFine, kTopic, "The estimates maximise it exactly.", kForPrediction};
  if (std::isnan(run.drift))
    return {kUnchecked, kTopic, "Only the default method tests whether the estimates are near its maximum."};
  const std::string gap = fmt::format("a share is up to {:.2f} from the data's", run.drift);
  // A folder without a verdict on the equations has only the drift to go by.
  if (run.equations.empty() ? run.drift > kCollapsedDrift : run.equations == "failed") {
    return {kAttention, kTopic, "Samples from the model are unlike the data: " + gap + ".", kForPrediction,
            more_edges_advice(run)};
  }
  if (run.equations == "near") {
    return {kNote, kTopic, "The estimates come near its maximum, but in the model's samples " + gap + ".",
            kForPrediction};
  }
  // A large model has few chains, and their noise could hide such a gap.
  constexpr double kSlightDrift = 0.05;
  if (run.drift > kSlightDrift) {
    return {kUnchecked, kTopic,
            "The fit's test was too weak to show that the estimates are near its maximum: in the model's "
            "samples " +
                gap + "."};
  }
  return {kFine, kTopic, "The model's samples passed the fit's test of the likelihood equations.",
          kForPrediction};
}

}  // namespace

double fitted_option(const ModelContent& fitted, std::string_view name, double otherwise) {
  const Json value = fitted.run_json()["options"][name];
  return value.is_number() ? value.number() : otherwise;
}

const char* more_edges_advice(const RunRecord& run) {
  return run.selection.is_null() ? "The model needs more edges: let hopfit learn choose them."
                                 : "The model needs more edges: learn it again with a larger --lfdr.";
}

std::string learning_advice(const ModelContent& fitted, std::string advice) {
  const Json by = fitted.run_json()["by"];
  if (!by.is_string()) return advice;
  return fmt::format("{} Leave {} out of that with --drop, then give its model.txt to hopfit groups --model.",
                     advice, quote(by.string()));
}

void review_fit(const ModelContent& fitted, ReportContent& content) {
  const RunRecord& run = fitted.record;
  std::vector<ReportCheck>& checks = content.checks;
  if (fitted.model.statuses.empty()) {
    checks.push_back({kUnchecked, "The fit", "The model's files hold no record of one."});
    return;
  }
  std::optional<RegionTally> tally;
  if (!fitted.regions.empty()) tally.emplace(fitted);
  review_statuses(fitted, tally ? prior_name(tally->has_ridge) : "a prior", checks);
  review_deviance(fitted, checks);
  if (tally) review_regions(*tally, checks);
  if (tally && !run.missing.empty()) checks.push_back(missing_check(*tally, run));
  checks.push_back(likelihood_check(run, tally));
  if (run.was_refined()) {
    checks.push_back({kNote, "Rough standard errors",
                      "The estimates were refined by simulation, and the errors are those of the first fit.",
                      kForIntervals});
  }
  content.notes.insert(content.notes.end(), fitted.summary.notes.begin(), fitted.summary.notes.end());
}

}  // namespace hopfit

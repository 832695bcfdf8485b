#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/equations/equation_check.hpp"
#include "fit/fit_notes.hpp"
#include "model/scale.hpp"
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
    const auto statuses =
        std::span(model.statuses).subspan(model.terms.offset(t), model.terms.parameter_count(t));
    if (std::ranges::count(statuses, status) > 0) terms.add(term_title(model, model.terms[t]));
  }
  return terms;
}

void review_statuses(const Distribution& model, const char* prior, std::vector<ReportCheck>& checks) {
  const auto review = [&](Status status, const char* topic, const std::string& advice) {
    const NameList terms = terms_with_status(model, status);
    if (terms.count() == 0) return false;
    const std::string count = counted(std::ranges::count(model.statuses, status), "parameter");
    checks.push_back({kAttention, topic, fmt::format("{}, of {}. {}", count, terms.text(), advice)});
    return true;
  };
  review(Status::kUnconverged, "No convergence", "Do not use these numbers; fit again with --ridge 0.1.");
  if (!review(Status::kBoundary, "Boundary parameters",
              fmt::format("The data give no finite estimate, so the value comes from {}. Merge rare levels, "
                          "drop the term or add data.",
                          prior))) {
    checks.push_back({kFine, "Boundary parameters", "None."});
  }
  review(Status::kUnchecked, "Unchecked parameters",
         fmt::format("They were fitted under {}, and whether the data alone determine them was not decided.",
                     prior));
  review(Status::kTooLarge, "No standard errors",
         "Their regions have too many parameters to invert the information.");
}

struct RegionTally {
  std::size_t regions = 0;
  NameList shrunk{kNamesShown}, thin{kNamesShown}, doubtful{kNamesShown}, unbounded{kNamesShown};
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
    if (region.prior == PriorUse::kThin) thin.add(vertex);
    has_ridge |= region.prior == PriorUse::kRidge;
    if (region.prior == PriorUse::kPrecaution) doubtful.add(vertex);
    if (region.prior == PriorUse::kBoundary) unbounded.add(vertex);
    rows_used += region.observations;
    if (region.observations < fewest_rows) starved = vertex;
    fewest_rows = std::min(fewest_rows, region.observations);
  }

  std::string share(const NameList& some) const { return share_of_regions(some, regions); }
};

void review_regions(const RegionTally& tally, bool with_scores, std::vector<ReportCheck>& checks) {
  if (tally.shrunk.count() == 0) {
    checks.push_back({kFine, "Shrunk regions", "None."});
  } else {
    checks.push_back(
        {kAttention, "Shrunk regions",
         fmt::format("The cost was over budget in {}. The estimates are consistent but less precise; "
                     "--budget 10 allows more.",
                     tally.share(tally.shrunk))});
  }
  std::string priors;
  if (tally.thin.count() > 0)
    priors += fmt::format("There are {} observations a parameter in {}. ", with_scores ? "few" : "under 10",
                          tally.share(tally.thin));
  if (tally.doubtful.count() > 0)
    priors += fmt::format("A finite maximum could not be established in {}. ", tally.share(tally.doubtful));
  if (tally.unbounded.count() > 0)
    priors += fmt::format("The maximum lies at infinity in {}. ", tally.share(tally.unbounded));
  if (!priors.empty())
    checks.push_back({kAttention, "Priors", priors + "A weak prior pulls those estimates towards zero."});
}

ReportCheck missing_check(const RegionTally& tally, const RunRecord& run) {
  if (run.missing == "none") return {kFine, "Missing values", "None, so every row was used."};
  if (run.missing != "available") {
    return {kAttention, "Missing values",
            "EM allowed for them, so no row was lost. That is right if they are missing at random."};
  }
  const double all = run.observations;
  return {kAttention, "Missing values",
          fmt::format("A region lost {:.1f}% of the rows on average, and that of {} lost {:.1f}%. Other rows "
                      "count only in part. That is right if the values are missing completely at random; "
                      "otherwise try --missing em.",
                      100 - 100 * tally.rows_used / all / static_cast<double>(tally.regions),
                      quote(tally.starved), 100 - 100 * tally.fewest_rows / all)};
}

ReportCheck drift_check(const RunRecord& run, const std::optional<RegionTally>& tally) {
  // These two have no buffers either, but do not maximise the likelihood.
  const bool stand_in = run.method.empty() || run.method == "bp" || run.method == "joint-pseudo";
  if (std::isnan(run.drift) && tally && !tally->has_buffers && !stand_in)
    return {kFine, "Drift", "It cannot arise: each component was fitted whole."};
  if (std::isnan(run.drift)) return {kUnchecked, "Drift", "Only the default method checks it."};
  // A folder without a verdict on the equations has only the drift to go by.
  const bool has_failed = run.equations.empty() ? run.drift > kCollapsedDrift : run.equations == "failed";
  std::string text = has_failed ? "Do not trust the model's samples or marginals. " : "";
  if (run.equations == "near") text = "The model comes near the likelihood equations, but fails their test. ";
  if (run.equations == "hold") text = "The model passes the test of the likelihood equations. ";
  text += fmt::format("A level's share is at most {:.2f} from the data's, the chains' noise included.",
                      run.drift);
  if (run.was_refined()) {
    text += fmt::format(
        " It was {:.2f} until the model was refined on the full likelihood, so the standard errors are a "
        "rough guide.",
        run.drift_before_refinement);
  }
  return {run.was_refined() || has_failed ? kAttention : kFine, "Drift", text};
}

}  // namespace

void review_fit(const ModelContent& fitted, ReportContent& content) {
  const Distribution& model = fitted.model;
  const RunRecord& run = fitted.record;
  if (model.statuses.empty()) {
    content.checks.push_back({kUnchecked, "The fit", "The model's files hold no record of one."});
    return;
  }
  std::optional<RegionTally> tally;
  if (!fitted.regions.empty()) tally.emplace(fitted);
  review_statuses(model, tally ? prior_name(tally->has_ridge) : "a prior", content.checks);
  if (tally) review_regions(*tally, has_scores(model.variables), content.checks);
  if (tally && !run.missing.empty()) content.checks.push_back(missing_check(*tally, run));
  content.checks.push_back(drift_check(run, tally));
  if (!run.selection.is_null()) {
    content.checks.push_back(
        {kAttention, "Selection",
         "The edges were chosen from the same rows, so the intervals are optimistic, most of all for weak "
         "edges. hopfit learn --bootstrap 200 shows how stable each is."});
  }
  content.notes.insert(content.notes.end(), fitted.summary.notes.begin(), fitted.summary.notes.end());
}

}  // namespace hopfit

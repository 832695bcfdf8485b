#include "fit/dependence_notes.hpp"

#include <cmath>

#include "data/cluster_design.hpp"
#include "estimate/sandwich.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::string units_of(const RowWeights& weights, const ClusterDesign& design) {
  const auto clusters = static_cast<double>(design.size());
  std::string strata = fmt::format("{} {}", design.stratum_sizes.size(),
                                   design.stratum_sizes.size() == 1 ? "stratum" : "strata");
  if (weights.order == RowOrder::kSerial)
    return "serial dependence, by " + counted(clusters, "block") + " of rows";
  if (weights.clusters.empty()) return strata;
  return counted(clusters, "cluster") + (weights.strata.empty() ? "" : " in " + strata);
}

std::string way_to_ordinary_errors(const RowWeights& weights) {
  if (weights.order == RowOrder::kSerial) return "which --dependence none gives";
  return "which come without --cluster and --strata, and with --dependence none";
}

void note_few_clusters(const ClusterDesign& design, FitSummary& summary) {
  constexpr double kEnoughDegrees = 29;
  if (summary.interval_df >= kEnoughDegrees) return;
  summary.notes.push_back(
      fmt::format("With so few clusters ({}) the standard errors are rough and often too small. A 95% "
                  "interval takes {:.2f} of "
                  "them each way, not 1.96 (t with {:.0f} df).",
                  design.size(), summary.interval_reach(), summary.interval_df));
}

}  // namespace

std::string dependence_name(const RowWeights& weights) {
  if (weights.order != RowOrder::kIndependent)
    return weights.order == RowOrder::kSerial ? "serial" : "sorted";
  if (!weights.clusters.empty()) return "clusters";
  return weights.strata.empty() ? "independent" : "strata";
}

// The errors of a series are already widened for the number of its blocks.
void summarise_design(const RunRecord& record, FitSummary& summary) {
  constexpr double kVeryFewDegrees = 10;
  if (record.dependence == "serial" || !(record.design_df >= 1)) return;
  summary.interval_df = record.design_df;
  if (record.design_df >= kVeryFewDegrees) return;
  summary.warnings.push_back(
      fmt::format("With so few clusters ({:.0f} df) the standard errors are often too small, and even t "
                  "intervals may be too narrow.",
                  record.design_df));
}

void report_dependence(const Dataset& data, std::span<const RegionOutcome> regions, RunRecord& record,
                       FitSummary& summary, double widening) {
  record.dependence = dependence_name(data.weights);
  const ClusterDesign design(data.rows, data.weights);
  const double growth = widening * typical_growth(regions);
  if (design.empty() || std::isnan(growth)) return;
  record.design_df = design.degrees_of_freedom();
  summarise_design(record, summary);
  record.details.add("clusters", design.size()).add("strata", design.stratum_sizes.size());
  record.details.add("error_growth", growth);
  summary.notes.push_back(fmt::format(
      "The standard errors allow for {}. They are typically {:.1f} times those for independent rows, {}.",
      units_of(data.weights, design), growth, way_to_ordinary_errors(data.weights)));
  note_few_clusters(design, summary);
}

}  // namespace hopfit

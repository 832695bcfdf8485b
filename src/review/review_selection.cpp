#include <fmt/core.h>

#include "review/listing.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// The bounds are those of Epskamp, Borsboom and Fried (2018).
void review_centralities(const Json& coefficients, std::vector<ReportCheck>& checks) {
  std::string text;
  for (const auto& [key, name] :
       {std::pair{"strength", "strength"}, {"expected_influence", "expected influence"}}) {
    if (!coefficients[key].is_number()) continue;
    const double value = coefficients[key].number();
    text += fmt::format("{}The order of the variables by {} {} (CS coefficient {:.2f}).",
                        text.empty() ? "" : " ", name,
                        value >= 0.5    ? "is stable"
                        : value >= 0.25 ? "is only fairly stable"
                                        : "should not be interpreted",
                        value);
  }
  if (!text.empty()) checks.push_back({ReportCheck::Verdict::kNote, "Centralities", text});
}

}  // namespace

void review_selection(const ModelContent& fitted, ReportContent& content) {
  constexpr const char* kTopic = "Chosen edges";
  const std::string optimism =
      "The edges were chosen from the same rows, so the usual intervals are too narrow";
  if (fitted.record.selection.is_null()) return;
  if (table_of(fitted, "bootstrap") == nullptr) {
    content.checks.push_back(
        {ReportCheck::Verdict::kAttention, kTopic, optimism + ", most of all for weak edges.", kForIntervals,
         learning_advice(fitted, "hopfit learn --bootstrap 200 shows how stable each edge is.")});
    return;
  }
  const std::vector<NetworkEdge>& edges = content.network.edges;
  const auto unstable = std::ranges::count_if(edges, &NetworkEdge::is_unstable);
  content.checks.push_back(
      {ReportCheck::Verdict::kNote, kTopic,
       fmt::format("{}: quote the bootstrap's. {} of {} came back in under half of its samples{}.", optimism,
                   unstable == 0 ? "None" : grouped_digits(unstable), counted(edges.size(), "edge"),
                   unstable == 0 ? "" : "; those are dashed"),
       kForIntervals | (unstable == 0 ? 0 : kForMarkedSizes)});
  review_centralities(fitted.run_json()["cs_coefficient"], content.checks);
}

}  // namespace hopfit

#include "learn/learn_bootstrap.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <set>
#include "learn/relearn.hpp"
#include "structure/centrality.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {
namespace {

// As Epskamp, Borsboom and Fried (2018) define the CS coefficient: the largest of these shares that can be
// dropped so that the centralities correlate this well with the full sample's, this often.
constexpr std::array kDropped{0.05, 0.128, 0.206, 0.283, 0.361, 0.439, 0.517, 0.594, 0.672, 0.75};
constexpr double kStableCorrelation = 0.7;
constexpr double kStableShare = 0.95;
constexpr std::size_t kMostDrawsOfShare = 100;

// Interpolates between the order statistics, as R's quantile() does by default.
double quantile_of(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

double average_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Zero if either is constant, or has a NaN.
double correlation_of(std::span<const double> a, std::span<const double> b) {
  const double mean_a = average_of(a);
  const double mean_b = average_of(b);
  double aa = 0;
  double ab = 0;
  double bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    aa += (a[i] - mean_a) * (a[i] - mean_a);
    ab += (a[i] - mean_a) * (b[i] - mean_b);
    bb += (b[i] - mean_b) * (b[i] - mean_b);
  }
  return aa * bb > 0 ? ab / std::sqrt(aa * bb) : 0;
}

// Half the data give an edge about half its evidence. But a search lets in at most one false neighbour, or a
// twentieth of the variables.
Sparsity sparsity_for_half(Sparsity whole, std::size_t variables) {
  const double least = std::log(std::max(static_cast<double>(variables), 20.0));
  const double threshold = whole.threshold.value_or(0);
  const double halved = std::min(threshold, std::max(threshold / 2, least));
  return {std::min(whole.search, halved), halved};
}

// An edge that has no sign in the learned model has none in a subsample either.
std::vector<EdgeStrength> signed_as(const std::set<std::pair<VariableId, VariableId>>& without_sign,
                                    std::span<const EdgeStrength> edges) {
  std::vector<EdgeStrength> alike(edges.begin(), edges.end());
  for (EdgeStrength& edge : alike) {
    if (without_sign.contains({edge.from, edge.to})) edge = {edge.from, edge.to, edge.strength, std::nullopt};
  }
  return alike;
}

class EdgeTally {
 public:
  explicit EdgeTally(std::span<const EdgeStrength> learned) {
    for (const EdgeStrength& edge : learned) records_[{edge.from, edge.to}].weight = edge.weight();
  }

  void add(std::span<const EdgeStrength> edges) {
    for (const EdgeStrength& edge : edges) records_[{edge.from, edge.to}].weights.push_back(edge.weight());
    ++resamples_;
  }

  Frame frame(const std::vector<Variable>& variables) const {
    FrameRows<std::string, std::string, double, double, double, double> rows("from", "to", "weight",
                                                                             "frequency", "lower", "upper");
    for (const auto& [ends, record] : records_) {
      std::vector<double> weights = record.weights;
      weights.resize(resamples_);  // an edge that was not selected weighs nothing
      std::ranges::sort(weights);
      rows.add(escaped_term(variables, {&ends.first, 1}), escaped_term(variables, {&ends.second, 1}),
               record.weight, static_cast<double>(record.weights.size()) / static_cast<double>(resamples_),
               quantile_of(weights, 0.025), quantile_of(weights, 0.975));
    }
    return rows.take();
  }

 private:
  struct Record {
    double weight = 0;            // in the learned model
    std::vector<double> weights;  // in the resamples that selected it
  };

  std::map<std::pair<VariableId, VariableId>, Record> records_;
  std::size_t resamples_ = 0;
};

struct Stability {
  std::string name;
  std::vector<double> Centralities::*values;
  std::array<std::vector<double>, kDropped.size()> correlations{};
};

using StabilityRows = FrameRows<std::string, double, double, double, double>;

// Returns the CS coefficient.
double add_rows(Stability& stability, StabilityRows& rows) {
  double coefficient = 0;
  for (std::size_t d = 0; d < kDropped.size(); ++d) {
    std::vector<double>& correlations = stability.correlations[d];
    std::ranges::sort(correlations);
    const auto stable = std::ranges::count_if(correlations, [](double r) { return r >= kStableCorrelation; });
    const double share = static_cast<double>(stable) / static_cast<double>(correlations.size());
    if (share >= kStableShare) coefficient = kDropped[d];
    rows.add(stability.name, kDropped[d], average_of(correlations),
             quantile_of(correlations, 1 - kStableShare), share);
  }
  return coefficient;
}

Frame report_stabilities(std::span<Stability> stabilities, FittedModel& fitted) {
  StabilityRows rows("centrality", "dropped", "correlation", "lower", "frequency");
  Json coefficients = Json::object();
  std::string text;
  for (Stability& stability : stabilities) {
    const double coefficient = add_rows(stability, rows);
    coefficients.add(stability.name, coefficient);
    text += fmt::format("{}{:.2f} for {}", text.empty() ? "" : " and ", coefficient, stability.name);
  }
  fitted.record.details.add("cs_coefficient", std::move(coefficients));
  if (!stabilities.empty()) {
    fitted.summary.notes.push_back(
        fmt::format("The CS coefficient is {}. Do not interpret a centrality's order below 0.25, and prefer "
                    "0.5. See stability.csv.",
                    text));
  }
  return rows.take();
}

}  // namespace

void bootstrap(const Learner& learner, LearnedModel& learned, decltype(ModelContent::tables)& tables) {
  const std::size_t size = learner.columns().size();
  const std::size_t halves = learner.options().selection.bootstrap;
  const std::vector<EdgeStrength> edges = edge_strengths(learned.fitted.model);
  const Centralities full = centralities_of(size, edges);
  std::vector<Stability> stabilities{{"strength", &Centralities::strength},
                                     {"expected_influence", &Centralities::influence}};
  std::erase_if(stabilities,
                [&](const Stability& s) { return correlation_of(full.*s.values, full.*s.values) == 0; });
  const std::size_t each = std::min((halves + kDropped.size() - 1) / kDropped.size(), kMostDrawsOfShare);
  const Sparsity sparsity = learned.selection.sparsity;
  std::vector<Subsampling> subsamples(halves, {0.5, sparsity_for_half(sparsity, size)});
  for (const double dropped : kDropped)
    subsamples.insert(subsamples.end(), stabilities.empty() ? 0 : each, {1 - dropped, sparsity});
  std::set<std::pair<VariableId, VariableId>> without_sign;
  for (const EdgeStrength& edge : edges) {
    if (!edge.sign) without_sign.emplace(edge.from, edge.to);
  }

  EdgeTally tally(edges);
  relearn(learner, learned, subsamples, [&](std::size_t draw, std::span<const EdgeStrength> relearned) {
    const std::vector<EdgeStrength> found = signed_as(without_sign, relearned);
    if (draw < halves) return tally.add(found);
    const Centralities own = centralities_of(size, found);
    for (Stability& s : stabilities)
      s.correlations[(draw - halves) / each].push_back(correlation_of(full.*s.values, own.*s.values));
  });
  tables["bootstrap"] = tally.frame(learner.data().variables);
  tables["stability"] = report_stabilities(stabilities, learned.fitted);
}

}  // namespace hopfit

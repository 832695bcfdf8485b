#include "structure/search_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/margins.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kManyPlanes = 12;

bool are_uneven(std::span<const double> weights) {
  constexpr double kLargestRatio = 100;
  double least = HUGE_VAL;
  for (const double weight : weights) least = weight > 0 ? std::min(least, weight) : least;
  return !weights.empty() && std::ranges::max(weights) > kLargestRatio * least;
}

}  // namespace

SearchData::SearchData(Columns all_columns, const RowWeights& weights, SearchRules search_rules)
    : columns(std::move(all_columns)),
      weighting(columns.rows(), weights),
      design_effect(columns.rows(), weights),
      rules(std::move(search_rules)),
      required(size(), rules.required),
      forbidden(size(), rules.forbidden),
      has_uneven_weights(are_uneven(weighting.weights)) {
  weighting.squares.clear();  // the searches need no sandwich
  weighting.design = {};
  indicators.assign({&columns[0], size()}, 0, words());
  const double total =
      sum_common_rows(std::array<const Word*, 1>{weighting.used.data()}, words(), weighting.weights_from(0));
  for (VariableId v = 0; v < size(); ++v) {
    if (columns[v].has_missing) planes.add(columns[v].missing());
    for (const Word* plane : level_planes(v)) planes.add(plane);
    planes.end_list();
    if (planes[v].size() >= kManyPlanes) keyed.emplace_back(planes[v], planes.start(v), words());
    const std::vector<double> counts = observed_margin({&columns[v], 1}, weighting);
    const double seen = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (const double count : counts) frequencies.add(seen > 0 ? count / seen : 0);
    frequencies.end_list();
    observed_shares.push_back(seen / total);
    binary_shares.push_back(planes[v].size() == 1 && counts.size() == 2 ? frequencies[v][1] : 0);
    varies.push_back(std::ranges::count_if(counts, [](double count) { return count > 0; }) > 1);
  }
  for (const VariableId v : rules.hidden) varies[v] = false;
}

std::span<const double> SearchData::scores(VariableId v) const {
  static constexpr double kTwoLevels[] = {0, 1};
  if (columns[v].levels == 2) return kTwoLevels;
  return rules.scores.empty() ? std::span<const double>() : rules.scores[v];
}

std::size_t SearchData::feature_count(Partners partners) const {
  return level_planes(partners.first).size() *
         (partners.is_pair() ? 1 : level_planes(partners.second).size());
}

std::vector<double> SearchData::trend_of(Partners partners) const {
  const std::span<const double> first = scores(partners.first);
  std::vector<double> trend;
  for (std::size_t a = 1; a < first.size(); ++a) {
    if (partners.is_pair()) {
      trend.push_back(first[a] - first[0]);
      continue;
    }
    const std::span<const double> second = scores(partners.second);
    for (std::size_t b = 1; b < second.size(); ++b)
      trend.push_back((first[a] - first[0]) * (second[b] - second[0]));
  }
  return trend;
}

const KeyedPlanes* SearchData::keys_of(VariableId v) const {
  if (planes[v].size() < kManyPlanes) return nullptr;
  return &*std::ranges::lower_bound(keyed, planes.start(v), {}, &KeyedPlanes::first);
}

bool SearchData::allows(VariableId a, VariableId b) const {
  return a != b && !std::ranges::binary_search(forbidden.neighbours(a), b);
}

}  // namespace hopfit

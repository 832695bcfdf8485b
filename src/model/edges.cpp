#include "model/edges.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/coding.hpp"
#include "model/scale.hpp"

namespace hopfit {
namespace {

int sign_of(double value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

std::vector<double> equal_shares(std::size_t levels) {
  return std::vector(levels, 1 / static_cast<double>(levels));
}

// The levels count equally, unless there are over two and the model knows how the observations fell.
std::vector<double> shares_of(const Distribution& model, VariableId v) {
  std::vector<double> shares;
  if (!model.shares.empty() && model.shares[v].size() > 2) shares = model.shares[v];
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return equal_shares(model.variables[v].levels.size());
  for (double& share : shares) share /= total;
  return shares;
}

// Each level's share times its standardised score.
std::vector<double> trend_weights(std::vector<double> scores, std::span<const double> shares) {
  const double mean = std::inner_product(scores.begin(), scores.end(), shares.begin(), 0.0);
  const double spread = deviation_of(scores, shares);
  for (std::size_t l = 0; l < scores.size(); ++l)
    scores[l] = spread > 0 ? shares[l] * (scores[l] - mean) / spread : 0;
  return scores;
}

// A value that lies far beyond the middle 98% of the observations is moved in, to half their range beyond.
std::vector<double> without_strays(std::vector<double> values, std::span<const double> shares) {
  constexpr double kTail = 0.0101;
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t level) { return values[level]; });
  const auto past_tail = [&](auto level) {
    for (double passed = shares[*level]; passed < kTail; passed += shares[*level]) ++level;
    return values[*level];
  };
  const double low = past_tail(order.begin());
  const double high = past_tail(order.rbegin());
  const double reach = (high - low) / 2;
  if (reach == 0) return values;
  for (double& value : values) value = std::clamp(value, low - reach, high + reach);
  return values;
}

}  // namespace

// One end of an edge.
struct EdgeEnd {
  EdgeEnd(const Variable& variable, std::span<const double> shares) {
    const bool is_binary = variable.levels.size() == 2;
    const std::vector<double> scores = is_binary ? std::vector{0.0, 1.0} : linear_scores(variable);
    is_guessed = !is_binary && variable.scale == Scale::kNominal;
    linear = trend_weights(scores, shares);
    if (scores.size() > 3 && variable.scale != Scale::kNumeric)
      quadratic = trend_weights(quadratic_scores(scores), shares);
    if (variable.scale == Scale::kNumeric && deviation_of(scores, shares) > 0) {
      const double robust = deviation_of(without_strays(scores, shares), shares);
      on_trend = robust / deviation_of(scores, shares);
      on_strength = robust / deviation_of(scores, equal_shares(scores.size())) *
                    std::sqrt(2 / static_cast<double>(scores.size()));
    }
    ascending.resize(scores.size());
    std::iota(ascending.begin(), ascending.end(), 0);
    std::ranges::stable_sort(ascending, {}, [&](std::size_t level) { return scores[level]; });
  }

  std::vector<double> linear, quadratic;  // trend_weights; empty without an order, and with under four levels
  std::vector<std::size_t> ascending;
  bool is_guessed;  // its levels are numbers, which may be mere codes
  // A numeric variable's table is linear in its values. These factors make it count as two values, one robust
  // spread to each side.
  double on_trend = 1, on_strength = 1;
};

namespace {

double mean_product(std::span<const double> table, std::span<const double> rows,
                    std::span<const double> columns) {
  if (rows.empty() || columns.empty()) return 0;
  double sum = 0;
  for (std::size_t r = 0; r < rows.size(); ++r)
    sum += rows[r] * std::inner_product(columns.begin(), columns.end(), &table[r * columns.size()], 0.0);
  return sum;
}

// Each way to cut both scales in two gives the association a direction: that of a corner's sum.
bool has_one_direction(std::span<const double> table, const EdgeEnd& from, const EdgeEnd& to) {
  constexpr double kLeastAgreement = 0.5;
  std::vector<double> corners(to.ascending.size());
  double net = 0;
  double gross = 0;
  for (const std::size_t r : from.ascending) {
    double along = 0;
    for (const std::size_t c : to.ascending) {
      corners[c] += along += table[r * corners.size() + c];
      net += corners[c];
      gross += std::abs(corners[c]);
    }
  }
  return std::abs(net) >= kLeastAgreement * gross;
}

// The mean square that noise would give the table. A parameter is a contrast of four cells.
double noise_in(const Distribution& model, TermId term) {
  constexpr double kUnknownError = 0.3;
  double sum = 0;
  for (std::size_t j = model.terms.offset(term); j < model.terms.offset(term + 1); ++j) {
    const bool is_known = !model.std_errors.empty() && std::isfinite(model.std_errors[j]);
    sum += std::pow(is_known ? model.std_errors[j] : kUnknownError, 2);
  }
  return sum / 4 / static_cast<double>(model.terms.cell_count(term));
}

// Rating scales agree in their extremes, whatever their trend, so some of that says nothing against an order.
bool runs_against_trend(const Distribution& model, TermId term, std::span<const double> table,
                        const EdgeEnd& from, const EdgeEnd& to) {
  constexpr double kMostResponseStyle = 0.5;
  if (has_one_direction(table, from, to)) return false;
  const double style =
      std::min(std::abs(mean_product(table, from.quadratic, to.quadratic)), kMostResponseStyle);
  const double rest =
      std::inner_product(table.begin(), table.end(), table.begin(), 0.0) / static_cast<double>(table.size()) -
      std::pow(mean_product(table, from.linear, to.linear), 2) - style * style;
  const auto df = static_cast<double>(model.terms.parameter_count(term) - 1);
  return rest > noise_in(model, term) * (1.5 + 6 / std::sqrt(df));
}

}  // namespace

class EdgeMeasurer {
 public:
  EdgeMeasurer(const Distribution& model, std::span<const TermId> pairs) : model_(model) {
    if (model.terms.has_higher_order()) {  // otherwise centring changes no pair
      centred_ = model.parameters;
      centre(model.terms, uniform_frequencies(model.terms), centred_);
    }
    if (std::ranges::all_of(pairs, [&](TermId t) { return model.terms.parameter_count(t) == 1; })) return;
    for (VariableId v = 0; v < model.variables.size(); ++v)
      ends_.emplace_back(model.variables[v], shares_of(model, v));
  }

  EdgeStrength measure(TermId t) const {
    const std::span<const double> centred = centred_.empty() ? model_.parameters : centred_;
    const auto term = model_.terms[t];
    if (model_.terms.parameter_count(t) == 1) {
      const double theta = centred[model_.terms.offset(t)];  // each of the four cells is +-theta / 4
      return {term[0], term[1], std::abs(theta) / 2, sign_of(theta), std::abs(theta) / 2, true};
    }
    std::vector<double> table;
    sum_to_zero_table(model_.terms, t, centred, table);
    EdgeStrength edge{term[0], term[1],
                      std::sqrt(std::inner_product(table.begin(), table.end(), table.begin(), 0.0)),
                      std::nullopt};
    if (ends_.empty()) return edge;
    edge.size = edge.strength *= ends_[edge.from].on_strength * ends_[edge.to].on_strength;
    add_trend(t, table, ends_[edge.from], ends_[edge.to], edge);
    return edge;
  }

 private:
  void add_trend(TermId t, std::span<const double> table, const EdgeEnd& from, const EdgeEnd& to,
                 EdgeStrength& edge) const {
    if (from.linear.empty() || to.linear.empty()) return;
    if ((from.is_guessed || to.is_guessed) && runs_against_trend(model_, t, table, from, to)) return;
    const double trend = 2 * mean_product(table, from.linear, to.linear) * from.on_trend * to.on_trend;
    edge.sign = sign_of(trend);
    edge.size = std::abs(trend);
  }

  const Distribution& model_;
  std::vector<double> centred_;
  std::vector<EdgeEnd> ends_;  // by variable, if some edge is not binary
};

EdgeStrengths::EdgeStrengths(const Distribution& model) {
  pairs_.reserve(model.terms.size());
  for (TermId t = 0; t < model.terms.size(); ++t) {
    if (model.terms[t].size() == 2) pairs_.push_back(t);
  }
  measurer_ = std::make_shared<EdgeMeasurer>(model, pairs_);
}

EdgeStrength EdgeStrengths::operator[](std::size_t edge) const { return measurer_->measure(pairs_[edge]); }

std::vector<EdgeStrength> edge_strengths(const Distribution& model) {
  const EdgeStrengths measured(model);
  std::vector<EdgeStrength> edges(measured.size());
  for (std::size_t e = 0; e < edges.size(); ++e) edges[e] = measured[e];
  return edges;
}

}  // namespace hopfit

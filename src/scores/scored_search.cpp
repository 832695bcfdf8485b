#include "scores/scored_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "machine/control.hpp"
#include "model/winsorise.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/swept_quadratic.hpp"
#include "scores/vertex_likelihood.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

// The tests are made where a slope is 0, and there one far value can hold nearly all of its information. The
// fence widens with the rows, since enough of them would take what it cuts off for other edges.
std::vector<Variable> variables_in(const SearchData& data) {
  const double fence = std::max(3.0, std::pow(data.weighting.observations, 0.25));
  std::vector<Variable> variables(data.size());
  for (VariableId v = 0; v < data.size(); ++v) {
    variables[v].levels.edit().resize(data.columns[v].levels);
    variables[v].scale = data.rules.scales[v];
    variables[v].scores.assign(data.scores(v).begin(), data.scores(v).end());
    if (variables[v].scale == Scale::kNumeric) variables[v].scores = winsorised(data.scores(v), fence);
  }
  return variables;
}

class ScoredSearch {
 public:
  ScoredSearch(const SearchData& data, const Contrasts& contrasts, const UnpackedRows& rows,
               VariableId vertex)
      : data_(data), contrasts_(contrasts), rows_(rows), vertex_(vertex), mains_(rows.levels[vertex] - 1) {}

  Neighbourhood run() {
    constexpr int kMostRounds = 12;
    for (const VariableId w : data_.required.neighbours(vertex_)) {
      if (data_.varies[w]) edges_.push_back(edge_to(w, true));
    }
    lay_out();
    MainEffects effects(mains_);
    effects.add(0, likelihood_->level_counts());
    std::ranges::copy(effects.start, point_.x.begin());
    for (int round = 1;; ++round) {
      check_cancelled();
      propose();
      expand();
      const bool has_changed = step_through_edges();
      if (round == kMostRounds || (!has_changed && is_settled())) return weigh_edges();
      advance();
    }
  }

 private:
  struct Edge {
    VariableId partner;
    std::vector<Feature> features;
    bool is_required, is_in = false;
    SweptQuadratic::Indices places{};  // of its coefficients; none until it is laid out
    double inflation = 1;              // of its test, by dependent rows
  };

  Edge edge_to(VariableId w, bool is_required) const {
    const std::array term{std::min(vertex_, w), std::max(vertex_, w)};
    return {w, contrasts_.features(term), is_required, is_required};
  }

  // Makes the likelihood of the present edges, and carries their coefficients over.
  void lay_out() {
    std::vector<Feature> features;
    std::vector<double> values;
    for (const Edge& edge : edges_) {
      std::ranges::copy(edge.features, std::back_inserter(features));
      for (const Eigen::Index place : edge.places) values.push_back(point_.x[place]);
      values.resize(features.size());
    }
    point_.x.resize(mains_);
    std::vector<Feature> ordered;
    std::vector<Eigen::Index> places(features.size());
    for (const std::size_t j : quickest_order(features, vertex_)) {
      places[j] = std::ssize(point_.x);
      point_.x.push_back(values[j]);
      ordered.push_back(features[j]);
    }
    auto next = places.begin();
    for (Edge& edge : edges_) {
      edge.places.assign(next, next + std::ssize(edge.features));
      next += std::ssize(edge.features);
    }
    likelihood_.emplace(rows_, vertex_, std::move(ordered), VertexLikelihood::Gaps::kTakeMean);
  }

  // By the vertex's contrast: each row's weighted residual.
  Eigen::MatrixXd own_residuals() const {
    const std::span<const Contrast> own = contrasts_.of(vertex_);
    Eigen::MatrixXd result(rows_.size(), own.size());
    for (std::size_t first = 0; first < rows_.size(); first += VertexLikelihood::kBlock) {
      const Eigen::MatrixXd some =
          likelihood_->residuals(point_.x, first, std::min(VertexLikelihood::kBlock, rows_.size() - first));
      for (Eigen::Index k = 0; k < result.cols(); ++k) {
        const Eigen::VectorXd values = Eigen::Map<const Eigen::VectorXd>(own[k].values.data(), some.cols());
        const Eigen::VectorXd column = some * values;
        result.col(k).segment(static_cast<Eigen::Index>(first), some.rows()) = column;
      }
    }
    return result;
  }

  // The largest square of a feature's gradient, in its residuals' variance. It ignores how far the neighbours
  // explain the feature, so it only ranks.
  double promise_of(const Edge& edge, const Eigen::MatrixXd& residuals,
                    const Eigen::VectorXd& squares) const {
    double best = 0;
    for (const Feature& feature : edge.features) {
      const std::size_t at = feature[0]->variable == vertex_ ? 0 : 1;
      const Eigen::Index k = feature[at] - contrasts_.of(vertex_).data();
      const std::vector<double>& values = feature[1 - at]->values;
      const Level* const levels = rows_.values[edge.partner].data();
      double sum = 0;
      for (Eigen::Index row = 0; row < residuals.rows(); ++row)
        sum += residuals(row, k) * values[levels[row]];
      double variance = 1e-9;
      for (std::size_t l = 0; l + 1 < values.size(); ++l)
        variance += data_.frequencies[edge.partner][l] * values[l] * values[l];
      best = std::max(best, sum * sum / (variance * squares[k] + 1e-9));
    }
    return best;
  }

  void propose() {
    constexpr std::size_t kProposals = 16;
    constexpr double kLeastPromise = 1.5;
    const Eigen::MatrixXd residuals = own_residuals();
    Eigen::VectorXd squares = Eigen::VectorXd::Zero(residuals.cols());
    for (Eigen::Index row = 0; row < residuals.rows(); ++row) {
      if (rows_.weights[row] > 0) squares += residuals.row(row).cwiseAbs2() / rows_.weights[row];
    }
    std::multimap<double, VariableId, std::greater<>> ranked;
    for (VariableId w = 0; w < data_.size(); ++w) {
      if (w == vertex_ || !data_.varies[w] || !data_.allows(vertex_, w) ||
          std::ranges::count(edges_, w, &Edge::partner) > 0)
        continue;
      const double promise = promise_of(edge_to(w, false), residuals, squares);
      if (promise > kLeastPromise) ranked.emplace(promise, w);
    }
    const std::size_t most = edges_.size() + kProposals;
    std::size_t coefficients = point_.x.size();
    for (auto next = ranked.begin(); next != ranked.end() && edges_.size() < most; ++next) {
      Edge edge = edge_to(next->second, false);
      const bool has_room = coefficients + edge.features.size() <= kMaxVertexParameters;
      is_incomplete_ |= !has_room;
      if (has_room) coefficients += edges_.emplace_back(std::move(edge)).features.size();
    }
  }

  // The ridges only keep an estimate finite, where a neighbour or a level would separate the rows.
  Eigen::VectorXd ridge() const {
    constexpr double kOnEdges = 1, kOnMains = 0.01;
    Eigen::VectorXd strengths = Eigen::VectorXd::Constant(std::ssize(point_.x), kOnEdges);
    strengths.head(mains_).setConstant(kOnMains);
    return strengths;
  }

  void expand() {
    lay_out();
    information_.reset(point_.x.size());
    likelihood_->measure(point_, &information_);
    quadratic_.emplace(information_, point_, ridge());
    for (Eigen::Index j = 0; j < mains_; ++j) quadratic_->toggle(j);
    for (const Edge& edge : edges_) {
      if (edge.is_in) toggle_places(edge);
    }
  }

  void toggle_places(const Edge& edge) {
    for (const Eigen::Index place : edge.places) quadratic_->toggle(place);
  }
  void toggle(Edge& edge) {
    toggle_places(edge);
    edge.is_in = !edge.is_in;
  }

  // The trend of an edge with a quadratic feature is its linear one alone.
  TermTest test_of(const Edge& edge) const {
    TermTest test{quadratic_->chi_square(edge.places), static_cast<double>(edge.places.size())};
    if (!edge.features.back()[0]->is_quadratic) return test;
    test.trend = edge.is_in ? std::max(test.chi_square - quadratic_->chi_square({edge.places[1]}), 0.0)
                            : quadratic_->chi_square({edge.places[0]});
    return test;
  }

  // The weakest edge that is in, or the strongest that is not.
  std::pair<Edge*, double> extreme_edge(bool is_in) {
    std::pair<Edge*, double> found{nullptr, is_in ? HUGE_VAL : -HUGE_VAL};
    for (Edge& edge : edges_) {
      if (edge.is_required || edge.is_in != is_in) continue;
      const double evidence = test_of(edge).scaled(1 / edge.inflation).evidence(scale_df_);
      if (is_in ? evidence < found.second : evidence > found.second) found = {&edge, evidence};
    }
    return found;
  }

  bool step_through_edges() {
    bool has_changed = false;
    for (std::size_t step = 0; step < 4 * edges_.size(); ++step) {
      const auto [weakest, least] = extreme_edge(true);
      const auto [strongest, most] = extreme_edge(false);
      if (least >= data_.rules.least_evidence && most <= data_.rules.least_evidence) break;
      toggle(least < data_.rules.least_evidence ? *weakest : *strongest);
      has_changed = true;
    }
    return has_changed;
  }

  // Whether the expansion's maximum is well within a standard error of its origin.
  bool is_settled() const {
    const std::vector<double> x = quadratic_->solution();
    const Eigen::VectorXd strengths = ridge();
    double gain = 0;
    for (Eigen::Index j = 0; j < strengths.size(); ++j)
      gain += (point_.gradient[j] - strengths[j] * point_.x[j]) * (x[j] - point_.x[j]);
    return std::abs(gain) < 0.5;
  }

  double penalised_value(Point& point) {
    likelihood_->evaluate(point);
    return point.value -
           ridge().dot(Eigen::Map<const Eigen::VectorXd>(point.x.data(), std::ssize(point.x)).cwiseAbs2()) /
               2;
  }

  // Keeps the edges that are in, and takes as much of Newton's step as helps.
  void advance() {
    constexpr int kMostHalvings = 10;
    std::erase_if(edges_, [](const Edge& edge) { return !edge.is_in; });
    const std::vector<Edge> before = edges_;
    const std::vector<double> target = quadratic_->solution();
    lay_out();
    Point from = point_;
    const double least = penalised_value(from);
    edges_ = before;
    point_.x = target;
    lay_out();
    for (int halving = 0; halving < kMostHalvings && !(penalised_value(point_) >= least); ++halving)
      std::ranges::transform(point_.x, from.x, point_.x.begin(),
                             [](double a, double b) { return (a + b) / 2; });
  }

  void allow_for_dependence() {
    std::vector<Word> used = data_.weighting.used;
    data_.columns[vertex_].drop_missing(used);
    const std::vector<double> x = quadratic_->solution();
    const std::vector<double> with = likelihood_->row_values(x);
    for (Edge& edge : edges_) {
      if (!edge.is_in || edge.is_required) continue;
      std::vector<double> smaller = x;
      const Eigen::VectorXd change = quadratic_->change_without(edge.places);
      std::transform(x.begin(), x.end(), change.data(), smaller.begin(), std::minus());
      std::vector<double> gains = likelihood_->row_values(smaller);
      std::ranges::transform(with, gains, gains.begin(), std::minus());
      edge.inflation = data_.design_effect.of(gains, used.data());
    }
    scale_df_ = data_.design_effect.degrees_of_freedom();
  }

  // An edge survives any demand up to the most that an edge had when it was the weakest.
  Neighbourhood weigh_edges() {
    Neighbourhood found{{}, {}, is_incomplete_};
    const bool is_dependent = data_.design_effect.applies();
    if (is_dependent) allow_for_dependence();
    for (const Edge& edge : edges_) {
      if (!edge.is_in && !is_dependent)
        found.near_misses.push_back({{edge.partner}, test_of(edge).evidence()});
    }
    double demand = 0;
    for (auto weakest = extreme_edge(true); weakest.first != nullptr; weakest = extreme_edge(true)) {
      demand = std::max(demand, weakest.second);
      (demand < data_.rules.least_evidence ? found.near_misses : found.findings)
          .push_back({{weakest.first->partner}, demand});
      toggle(*weakest.first);
    }
    return found;
  }

  const SearchData& data_;
  const Contrasts& contrasts_;
  const UnpackedRows& rows_;
  VariableId vertex_;
  Eigen::Index mains_;
  std::vector<Edge> edges_;
  std::optional<VertexLikelihood> likelihood_;
  Point point_;
  PaddedMatrix information_;
  std::optional<SweptQuadratic> quadratic_;
  double scale_df_ = HUGE_VAL;
  bool is_incomplete_ = false;
};

}  // namespace

std::vector<Neighbourhood> search_by_scores(const SearchData& data, VariableId first, VariableId last) {
  const Contrasts contrasts(variables_in(data), data.frequencies);
  const UnpackedRows rows(data.columns, data.weighting);
  std::vector<Neighbourhood> found;
  for (VariableId v = first; v < last; ++v)
    found.push_back(data.varies[v] ? ScoredSearch(data, contrasts, rows, v).run() : Neighbourhood());
  return found;
}

}  // namespace hopfit

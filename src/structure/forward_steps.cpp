#include "structure/forward_steps.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {
namespace {

// A plane that keeps less than this share of its spread is a combination of the regressors.
constexpr double kCollinear = 1e-7;

}  // namespace

ForwardSteps::ForwardSteps(const VertexModel& model, const Residuals& residuals,
                           std::span<const Partners> candidates)
    : model_(model),
      residuals_(residuals),
      frequencies_(model.data().frequencies[model.vertex()]),
      products_(model.data().columns.rows()),
      planes_{model.rows()} {
  std::vector<Block> members;
  members.reserve(model.members.size());
  for (const Member& member : model.members) members.push_back(add_planes(member.partners));
  const std::size_t regressors = planes_.size();
  for (const Partners partners : candidates) candidates_.push_back(add_planes(partners));
  spreads_.resize(planes_.size());
  residuals.spread.sum(planes_, spreads_.data());
  scores_.resize(model.free_levels() * planes_.size());
  for (std::size_t k = 0; k < model.free_levels(); ++k) scores_[k * planes_.size()] = residuals.totals[k];
  take_scores(members);
  take_scores(candidates_);
  for (std::size_t plane = 0; plane < regressors; ++plane) regress_on(plane);
}

ForwardSteps::Block ForwardSteps::add_planes(Partners partners) {
  const SearchData& data = model_.data();
  const std::size_t first = planes_.size();
  if (partners.is_pair()) {
    const Planes planes = data.planes[partners.first];
    planes_.insert(planes_.end(), planes.begin(), planes.end());
    if (const KeyedPlanes* keyed = data.keys_of(partners.first)) keyed_.emplace_back(first, keyed);
    return {partners, first, planes.size(), data.columns[partners.first].has_missing};
  }
  for (const Word* a : data.level_planes(partners.first)) {
    for (const Word* b : data.level_planes(partners.second)) {
      Word* const product = products_.add(2, false).data();
      match_level(std::array{a, b}, ~0U, data.words(), product);
      planes_.push_back(product);
    }
  }
  return {partners, first, planes_.size() - first, false};
}

void ForwardSteps::take_scores(std::span<const Block> blocks) {
  const auto& all = model_.data().planes;
  std::vector<double> of_products;
  for (const Block& block : blocks) {
    const bool is_pair = block.partners.is_pair();
    if (!is_pair) residuals_.sum(std::span(planes_).subspan(block.first, block.size), of_products);
    const double* sums = is_pair ? &residuals_.by_plane[all.start(block.partners.first)] : of_products.data();
    const std::size_t stride = is_pair ? all.items().size() : block.size;
    for (std::size_t k = 0; k < model_.free_levels(); ++k)
      std::copy_n(sums + k * stride, block.size, scores_.data() + k * planes_.size() + block.first);
  }
}

// A sparse plane's few rows are looked up by their keys, where there are any.
std::vector<double> ForwardSteps::inner_products(std::size_t plane) {
  const std::size_t words = model_.data().words();
  std::vector<double> products(planes_.size());
  masked_.assign(residuals_.spread, planes_[plane]);
  std::vector<std::uint32_t> rows;
  if (!keyed_.empty())
    for_each_row(planes_[plane], words,
                 [&](std::size_t row) { rows.push_back(static_cast<std::uint32_t>(row)); });
  std::size_t done = 0;
  for (const auto& [first, keyed] : keyed_) {
    if (2 * rows.size() > keyed->count * words) continue;
    masked_.sum(std::span(planes_).subspan(done, first - done), &products[done]);
    residuals_.spread.sum(*keyed, rows, &products[first]);
    done = first + keyed->count;
  }
  masked_.sum(std::span(planes_).subspan(done), products.data() + done);
  return products;
}

// One step of Gram-Schmidt, on inner products alone.
void ForwardSteps::regress_on(std::size_t plane) {
  double left = spreads_[plane];
  for (const auto& earlier : coordinates_) left -= earlier[plane] * earlier[plane];
  if (left <= kCollinear * spreads_[plane]) return;
  std::vector<double> next = inner_products(plane);
  for (const auto& earlier : coordinates_) {
    const double along = earlier[plane];
    for (std::size_t p = 0; p < next.size(); ++p) next[p] -= along * earlier[p];
  }
  const double scale = 1 / std::sqrt(left);
  for (double& coordinate : next) coordinate *= scale;
  for (std::size_t k = 0; k < model_.free_levels(); ++k) {
    const double along = scale * score(k, plane);
    for (std::size_t p = 0; p < next.size(); ++p) scores_[k * next.size() + p] -= along * next[p];
  }
  coordinates_.push_back(std::move(next));
}

void ForwardSteps::accept(std::size_t candidate) {
  const Block& block = candidates_[candidate];
  for (std::size_t p = 0; p < block.size; ++p) regress_on(block.first + p);
}

// A block's planes share no row, so their inner products start as a diagonal.
void ForwardSteps::load(const Block& block) {
  const std::size_t size = block.size;
  gram_.assign(size * size, 0);
  block_scores_.clear();
  for (std::size_t i = 0; i < size; ++i) {
    gram_[i * size + i] = spreads_[block.first + i];
    for (const auto& regressor : coordinates_) {
      const double* const along = &regressor[block.first];
      for (std::size_t j = i; j < size; ++j) gram_[i * size + j] -= along[i] * along[j];
    }
    for (std::size_t k = 0; k < model_.free_levels(); ++k) block_scores_.push_back(score(k, block.first + i));
  }
}

// Regresses the block's later planes on this one, and returns its own share of Pearson's statistic.
double ForwardSteps::eliminate(std::size_t pivot, std::size_t size) {
  const std::size_t levels = model_.free_levels();
  const double* const row = &gram_[pivot * size];
  const double* const scores = &block_scores_[pivot * levels];
  for (std::size_t i = pivot + 1; i < size; ++i) {
    const double slope = row[i] / row[pivot];
    for (std::size_t j = i; j < size; ++j) gram_[i * size + j] -= slope * row[j];
    for (std::size_t k = 0; k < levels; ++k) block_scores_[i * levels + k] -= slope * scores[k];
  }
  double pearson = 0;
  double baseline = 0;
  for (std::size_t k = 0; k < levels; ++k) {
    if (frequencies_[k + 1] > 0) pearson += scores[k] * scores[k] / frequencies_[k + 1];
    baseline -= scores[k];
  }
  return (pearson + (frequencies_[0] > 0 ? baseline * baseline / frequencies_[0] : 0)) / row[pivot];
}

double ForwardSteps::trend_statistic(const Block& block) const {
  const std::span<const double> own = model_.data().scores(model_.vertex());
  const std::size_t levels = model_.free_levels();
  const std::size_t first = block.marks_missing ? 1 : 0;
  if (own.empty() || levels * (block.size - first) == 1) return -1;
  const std::vector<double> theirs = model_.data().trend_of(block.partners);
  double sum = 0;
  double variance = 0;
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    for (std::size_t k = 0; k < levels; ++k)
      sum += theirs[i] * (own[k + 1] - own[0]) * block_scores_[(first + i) * levels + k];
    for (std::size_t j = i; j < theirs.size(); ++j)
      variance += (j == i ? 1 : 2) * theirs[i] * theirs[j] * gram_[(first + i) * block.size + first + j];
  }
  if (theirs.empty()) return -1;
  return variance > kCollinear * spreads_[block.first + first]
             ? sum * sum / (variance * residuals_.trend_variance)
             : 0;
}

// The deviance over Pearson's statistic,
// in the table of the vertex's levels by the block's planes and the rest.
double ForwardSteps::caution(const Block& block) const {
  double deviance = 0;
  double pearson = 0;
  const auto add_cell = [&](double excess, double expected) {
    if (!(expected > 0)) return;
    excess = std::max(excess, -expected);
    deviance += cell_deviance(expected + excess, expected);
    pearson += excess * excess / expected;
  };
  for (std::size_t level = 0; level < frequencies_.size(); ++level) {
    double rest = 0;
    double rest_spread = spreads_[0];
    for (std::size_t p = block.first; p < block.first + block.size; ++p) {
      double excess = level > 0 ? score(level - 1, p) : 0;
      for (std::size_t k = 0; level == 0 && k < model_.free_levels(); ++k) excess -= score(k, p);
      add_cell(excess, frequencies_[level] * spreads_[p]);
      rest -= excess;
      rest_spread -= spreads_[p];
    }
    add_cell(rest, frequencies_[level] * rest_spread);
  }
  return pearson > 0 ? std::clamp(deviance / pearson, 0.0, 1.0) : 1;
}

Proposal ForwardSteps::test(std::size_t candidate) {
  const Block& block = candidates_[candidate];
  const auto is_new = [&](std::size_t p) {
    return gram_[p * block.size + p] > kCollinear * spreads_[block.first + p];
  };
  load(block);
  if (block.marks_missing && is_new(0)) eliminate(0, block.size);
  TermTest test{.trend = trend_statistic(block)};
  for (std::size_t p = block.marks_missing ? 1 : 0; p < block.size; ++p) {
    if (!is_new(p)) continue;
    test.chi_square += eliminate(p, block.size);
    test.df += static_cast<double>(model_.free_levels());
  }
  constexpr double kWorthCaution = 4;
  if (std::max(test.chi_square - test.df, test.trend) > kWorthCaution) test = test.scaled(caution(block));
  return {block.partners, test, test.evidence()};
}

}  // namespace hopfit

#include "groups/score_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <utility>
#include "inference/random.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

template <class T>
double squared_length(std::span<const T> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

// Adds vectors with random signs into many sums. Eight at a time, all 256 signed sums are tabled, and a
// random byte picks each resample's.
class SignedSums {
 public:
  SignedSums(std::size_t width, std::size_t resamples)
      : width_(width), resamples_(resamples), sums_(width * resamples), table_(256 * width) {}

  /// Vectors must come in the order of their numbers, which alone decide their signs.
  void add(std::uint64_t seed, std::size_t number, std::span<const double> values, double scale) {
    if (const std::uint64_t stream = random_bits(seed, number / 8); stream != stream_) {
      flush();
      stream_ = stream;
    }
    float* const out = &table_[(std::size_t{1} << number % 8) * width_];
    for (std::size_t j = 0; j < width_; ++j) out[j] = static_cast<float>(2 * scale * values[j]);
    is_empty_ = false;
  }

  std::span<const float> finish(std::size_t resample) {
    flush();
    return std::span(sums_).subspan(resample * width_, width_);
  }

 private:
  // Row 2^k holds twice vector k. Row 0 becomes the sum with every sign negative.
  void flush() {
    if (std::exchange(is_empty_, true)) return;
    const auto row = [&](std::size_t signs) { return &table_[signs * width_]; };
    for (std::size_t bit = 1; bit < 256; bit *= 2) {
      for (std::size_t j = 0; j < width_; ++j) row(0)[j] -= row(bit)[j] / 2;
    }
    for (std::size_t bit = 1; bit < 256; bit *= 2) {
      for (std::size_t lower = bit; lower-- > 0;)
        std::transform(row(bit), row(bit + 1), row(lower), row(bit + lower), std::plus());
    }
    std::uint64_t bytes = 0;
    for (std::size_t r = 0; r < resamples_; ++r, bytes >>= 8) {
      if (r % 8 == 0) bytes = random_bits(stream_, r / 8);
      float* const sum = &sums_[r * width_];
      std::transform(sum, sum + width_, row(bytes & 255), sum, std::plus());
    }
    std::fill_n(row(0), width_, 0);
    for (std::size_t bit = 1; bit < 256; bit *= 2) std::fill_n(row(bit), width_, 0);
  }

  std::size_t width_, resamples_;
  std::vector<float> sums_, table_;
  std::uint64_t stream_ = 0;
  bool is_empty_ = true;
};

}  // namespace

// One unit's scores, which few parameters have.
struct ScoreTests::Scratch {
  std::vector<double> scores, residuals;
  std::vector<std::size_t> parameters;
  std::vector<char> is_listed;
};

ScoreTests::ScoreTests(const NodeRegression& regression, const Weighting& weighting,
                       std::span<const NodeRegression::Block> blocks)
    : regression_(regression), weighting_(weighting), is_nuisance_(regression.parameters().size()) {
  for (std::size_t j = 0; j < is_nuisance_.size(); ++j) is_nuisance_[j] = regression.is_free(j);
  for (const auto& block : blocks)
    std::fill_n(is_nuisance_.begin() + static_cast<std::ptrdiff_t>(block.first), block.size, false);
  PaddedMatrix information;
  regression.information(information);
  invert_nuisance(information);
  std::vector<std::vector<double>> directions;
  for (const auto& block : blocks) add_directions(block, information, directions);
  for (std::size_t j = 0; j < is_nuisance_.size(); ++j) {
    for (const std::vector<double>& direction : directions) effects_.push_back(direction[j]);
  }
  if (!directions.empty()) own_scale_ = directions[0][blocks[0].first];
  const ClusterDesign& design = weighting.design;
  const auto rows = regression.rows();
  units_ = Ragged<std::size_t>::grouped(design.empty() ? 64 * weighting.used.size() : design.size(),
                                        [&](const auto& add) {
                                          for (std::size_t i = 0; i < rows.size(); ++i)
                                            add(design.empty() ? rows[i] : design.of_row[rows[i]], i);
                                        });
}

void ScoreTests::invert_nuisance(const PaddedMatrix& information) {
  const std::size_t size = information.size();
  Cholesky cholesky;
  PaddedMatrix& matrix = cholesky.reset(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = i; j < size; ++j)
      matrix[i][j] = is_nuisance_[i] && is_nuisance_[j] ? information[i][j] : 0;
    if (!is_nuisance_[i]) matrix[i][i] = 1;
  }
  if (!cholesky.factor(0)) throw RunError("the groups cannot be compared: an information matrix is singular");
  inverse_.resize(size * size);
  for (std::size_t j = 0; j < size; ++j) {
    if (!is_nuisance_[j]) continue;
    inverse_[j * size + j] = 1;
    cholesky.solve(std::span(inverse_).subspan(j * size, size));
  }
}

// Gram and Schmidt's process, in the information's metric. A direction with next to none is no degree of
// freedom: its cell is empty in one group or in all.
void ScoreTests::add_directions(const NodeRegression::Block& block, const PaddedMatrix& information,
                                std::vector<std::vector<double>>& directions) {
  constexpr double kLeastInformation = 0.05;
  const std::size_t size = information.size();
  for (std::size_t j = block.first; j < block.first + block.size; ++j) {
    const auto along = [&](const double* vector) {
      return std::inner_product(vector, vector + size, information[j], 0.0);
    };
    std::vector<double> direction(size);
    for (std::size_t i = 0; i < size; ++i) direction[i] = is_nuisance_[i] ? -along(&inverse_[i * size]) : 0;
    direction[j] = 1;
    for (const std::vector<double>& earlier : std::span(directions).subspan(width())) {
      const double share = along(earlier.data());
      for (std::size_t i = 0; i < size; ++i) direction[i] -= share * earlier[i];
    }
    const double left = along(direction.data());
    if (left < std::max(kLeastInformation, 1e-10 * information[j][j])) continue;
    for (double& value : direction) value /= std::sqrt(left);
    directions.push_back(std::move(direction));
  }
  starts_.push_back(directions.size());
}

// Returns the rows' Pearson chi-square.
double ScoreTests::gather_scores(std::span<const std::size_t> rows, Scratch& scratch) const {
  for (const std::size_t j : scratch.parameters) {
    scratch.is_listed[j] = 0;
    scratch.scores[j] = 0;
  }
  scratch.parameters.clear();
  double pearson = 0;
  for (const std::size_t i : rows) {
    const double weight = weighting_.weights.empty() ? 1 : weighting_.weights[regression_.rows()[i]];
    pearson += weight * regression_.residuals(i, scratch.residuals);
    for (const auto& [f, value] : regression_.entries(i)) {
      const auto& [first, statistic, size] = regression_.features()[f];
      for (std::size_t j = 0; j < size; ++j) {
        if (std::exchange(scratch.is_listed[first + j], 1) == 0) scratch.parameters.push_back(first + j);
        scratch.scores[first + j] += weight * value * scratch.residuals[statistic + j];
      }
    }
  }
  return pearson;
}

// s' I^-1 s. Over the unit's Pearson chi-square, it is the leverage in the direction of its own residuals.
double ScoreTests::fitted_part(const Scratch& scratch) const {
  double sum = 0;
  for (const std::size_t i : scratch.parameters) {
    if (!is_nuisance_[i]) continue;
    const double* const row = &inverse_[i * is_nuisance_.size()];
    double product = 0;
    for (const std::size_t j : scratch.parameters) product += row[j] * scratch.scores[j];
    sum += product * scratch.scores[i];
  }
  return sum;
}

void ScoreTests::for_each_unit(const Visit& visit) const {
  constexpr double kMostLeverage = 0.9;
  const ClusterDesign& design = weighting_.design;
  const double* const copies =
      !design.empty() ? (design.copies.empty() ? nullptr : design.copies.data()) : weighting_.counts_from(0);
  Scratch scratch{std::vector<double>(is_nuisance_.size()),
                  std::vector<double>(regression_.statistics()),
                  {},
                  std::vector<char>(is_nuisance_.size())};
  std::vector<double> sum(width());
  for (std::size_t unit = 0; unit < units_.size() && width() > 0; ++unit) {
    if (unit % 4096 == 0) check_cancelled();
    if (units_[unit].empty()) continue;
    const double pearson = gather_scores(units_[unit], scratch);
    std::ranges::fill(sum, 0);
    for (const std::size_t j : scratch.parameters) {
      const double* const effects = &effects_[j * width()];
      const double score = scratch.scores[j];
      for (std::size_t d = 0; d < sum.size(); ++d) sum[d] += score * effects[d];
    }
    const double equal = copies == nullptr ? 1 : copies[unit];
    const double leverage = pearson > 0 ? fitted_part(scratch) / (pearson * equal) : 0;
    visit(unit, equal, sum, 1 / (1 - std::min(leverage, kMostLeverage)));
  }
}

std::vector<ScoreTests::Test> ScoreTests::tests() const {
  std::vector<double> totals(width());
  std::vector<double> variances(width());
  for_each_unit([&](std::size_t, double equal, std::span<const double> sum, double inflation) {
    for (std::size_t d = 0; d < sum.size(); ++d) {
      totals[d] += sum[d];
      variances[d] += sum[d] * sum[d] * (inflation / equal);
    }
  });
  std::vector<Test> tests;
  for (std::size_t b = 0; b + 1 < starts_.size(); ++b) {
    const std::size_t df = starts_[b + 1] - starts_[b];
    const auto own = std::span(variances).subspan(starts_[b], df);
    const double variance = std::accumulate(own.begin(), own.end(), 0.0);
    const double square = squared_length<double>(std::span(totals).subspan(starts_[b], df));
    const double of_ridge = NodeRegression::kRidge * own_scale_ * own_scale_;
    tests.push_back({variance > 0 ? square / variance : 0, df,
                     own_scale_ * std::sqrt(weighting_.design.allowance * variance + of_ridge)});
  }
  return tests;
}

// A row that stands for many observations gets several signs, or a short table would have too few.
std::vector<std::vector<float>> ScoreTests::resample(std::size_t resamples, std::uint64_t seed) const {
  constexpr std::size_t kMostSigns = 64;
  const bool has_copies =
      weighting_.design.empty() ? weighting_.counts_from(0) != nullptr : !weighting_.design.copies.empty();
  const std::size_t stride = has_copies ? std::clamp<std::size_t>(65536 / units_.size(), 1, kMostSigns) : 1;
  SignedSums sums(width(), resamples);
  std::vector<double> variances(starts_.size() - 1);
  for_each_unit([&](std::size_t unit, double equal, std::span<const double> sum, double inflation) {
    const auto signs = static_cast<std::size_t>(std::min(equal, static_cast<double>(stride)));
    for (std::size_t s = 0; s < signs; ++s)
      sums.add(seed, unit * stride + s, sum, std::sqrt(inflation / (equal * static_cast<double>(signs))));
    for (std::size_t b = 0; b < variances.size(); ++b)
      variances[b] +=
          squared_length(sum.subspan(starts_[b], starts_[b + 1] - starts_[b])) * inflation / equal;
  });
  std::vector<std::vector<float>> ratios(variances.size(), std::vector<float>(resamples));
  for (std::size_t b = 0; b < variances.size(); ++b) {
    for (std::size_t r = 0; r < resamples && variances[b] > 0; ++r) {
      const auto own = sums.finish(r).subspan(starts_[b], starts_[b + 1] - starts_[b]);
      ratios[b][r] = static_cast<float>(squared_length(own) / variances[b]);
    }
  }
  return ratios;
}

}  // namespace hopfit

#include "inference/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"
#include "inference/gibbs.hpp"
#include "inference/random.hpp"

namespace hopfit {
namespace {

struct RowFilling {
  enum class Outcome : std::uint8_t { kExact, kOutOfReach, kImpossible };
  Outcome outcome = Outcome::kExact;
  std::vector<Level> levels;  // of the missing values, in order
};

class ExactFiller {
 public:
  ExactFiller(const Model& model, const Columns& data, const CompletionRequest& request)
      : factors_(to_factors(model)), data_(data), request_(request), jointly_(!model.impossible.empty()) {
    constexpr double kCellsPerSweep = 256;
    if (!jointly_) request_.max_cells = std::min(request.max_cells, kCellsPerSweep * request.sweeps);
  }

  std::vector<RowFilling> fill() const {
    const std::size_t chunk = std::clamp<std::size_t>((1 << 16) / data_.size(), 1, 4096);
    std::vector<RowFilling> fillings(data_.rows());
#pragma omp parallel for schedule(dynamic) if (data_.rows() > chunk)
    for (std::size_t first = 0; first < data_.rows(); first += chunk) {
      std::map<std::vector<Level>, std::vector<std::size_t>> alike;
      for (std::size_t row = first; row < std::min(first + chunk, data_.rows()); ++row) {
        std::vector<Level> observed = data_.row(row);
        if (std::ranges::count(observed, kMissingLevel) > 0) alike[std::move(observed)].push_back(row);
      }
      for (const auto& [observed, rows] : alike) fill_alike(observed, rows, fillings);
    }
    return fillings;
  }

 private:
  std::vector<Level> most_probable_levels(const ExactInference& exact) const {
    if (jointly_) return exact.most_probable();
    const Frequencies marginals = exact.beliefs().of_variables;
    std::vector<Level> levels(marginals.size());
    for (std::size_t v = 0; v < levels.size(); ++v)
      levels[v] = static_cast<Level>(std::ranges::max_element(marginals[v]) - marginals[v].begin());
    return levels;
  }

  void fill_alike(std::span<const Level> observed, std::span<const std::size_t> rows,
                  std::vector<RowFilling>& fillings) const {
    using enum RowFilling::Outcome;
    const Factors given = condition(factors_, observed);
    const ExactInference exact(given, request_.max_cells);
    if (!exact.fits() || (jointly_ && exact.log_z() == -HUGE_VAL)) {
      for (const std::size_t row : rows) fillings[row].outcome = exact.fits() ? kImpossible : kOutOfReach;
      return;
    }
    const Columns drawn =
        request_.draw ? exact.sample(rows.size(), random_bits(request_.seed, rows[0])) : Columns();
    const std::vector<Level> best = request_.draw ? std::vector<Level>() : most_probable_levels(exact);
    for (std::size_t v = 0; v < observed.size(); ++v) {
      if (observed[v] != kMissingLevel) continue;
      for (std::size_t i = 0; i < rows.size(); ++i)
        fillings[rows[i]].levels.push_back(request_.draw ? drawn[v].at(i) : best[v]);
    }
  }

  Factors factors_;
  const Columns& data_;
  CompletionRequest request_;
  bool jointly_;
};

// Gibbs chains cannot be trusted to get round impossible cells.
void require_exact(std::span<const RowFilling> fillings) {
  for (std::size_t row = 0; row < fillings.size(); ++row) {
    if (fillings[row].outcome == RowFilling::Outcome::kOutOfReach)
      throw InputError(
          fmt::format("row {} misses too many values for exact inference; raise --memory", row + 1));
    if (fillings[row].outcome == RowFilling::Outcome::kImpossible)
      throw InputError(
          fmt::format("the model rules out row {}, however it is completed; correct or remove it", row + 1));
  }
}

Columns fill_by_gibbs(const Model& model, const Columns& data, const CompletionRequest& request) {
  if (request.draw) return impute(model.terms, model.parameters, data, nullptr, request.sweeps, request.seed);
  return impute_most_probable({model.terms, model.parameters}, data, request.sweeps, request.seed);
}

// `base` has the values of the rows without an exact filling.
Columns with_fillings(const Columns& data, const Columns& base, std::span<const RowFilling> fillings) {
  Columns result(data.rows());
  std::vector<std::uint32_t> used(data.rows());
  for (std::size_t v = 0; v < data.size(); ++v) {
    std::vector<Level> values = base.unpack(v);
    for (std::size_t row = 0; data[v].has_missing && row < values.size(); ++row) {
      if (!fillings[row].levels.empty() && data[v].at(row) == kMissingLevel)
        values[row] = fillings[row].levels[used[row]++];
    }
    result.add(std::max(data[v].levels, 1U), values);
  }
  return result;
}

}  // namespace

Completion complete_rows(const Model& model, const Columns& data, const CompletionRequest& request) {
  const std::vector<RowFilling> fillings = ExactFiller(model, data, request).fill();
  if (!model.impossible.empty()) require_exact(fillings);
  const auto left = static_cast<std::size_t>(
      std::ranges::count(fillings, RowFilling::Outcome::kOutOfReach, &RowFilling::outcome));
  return {with_fillings(data, left > 0 ? fill_by_gibbs(model, data, request) : data, fillings), left};
}

}  // namespace hopfit

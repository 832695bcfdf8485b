#include "estimate/whole/margin_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/whole/submodel.hpp"
#include "estimate/whole/whole_moments.hpp"
#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"

namespace hopfit {
namespace {

// The model's factors, then one for each variable to clamp it with, and last a flat one over the margin.
class ClampedMargin {
 public:
  ClampedMargin(const Distribution& model, std::span<const VariableId> variables, double max_cells)
      : terms_(model.terms),
        factors_(with_probes(model, variables)),
        logs_(factors_.logs),
        exact_(factors_, max_cells) {}

  const ExactInference& inference() const { return exact_; }

  // Returns log Z, and sets the margin, with the term's variables at these levels.
  double given(std::span<const VariableId> term, std::span<const Level> levels, std::vector<double>& margin) {
    factors_.logs.clear();
    for (std::size_t f = 0; f < logs_.size(); ++f) {
      const auto scope = factors_.scopes[f];
      const auto at = scope.size() == 1 ? std::ranges::find(term, scope[0]) : term.end();
      for (std::size_t cell = 0; cell < logs_[f].size(); ++cell) {
        factors_.logs.add(at == term.end() || levels[at - term.begin()] == cell ? logs_[f][cell] : -HUGE_VAL);
      }
      factors_.logs.end_list();
    }
    const Beliefs beliefs = exact_.beliefs();
    const auto last = beliefs.of_factors[logs_.size() - 1];
    margin.assign(last.begin(), last.end());
    return beliefs.log_z;
  }

  // By parameter, then by cell.
  std::vector<std::vector<double>> covariances(double log_z, std::span<const double> probabilities) {
    std::vector<std::vector<double>> all;
    std::array<Level, kMaxTermSize> levels{};
    for (TermId t = 0; t < terms_.size(); ++t) {
      for (std::size_t index = 0; index < terms_.parameter_count(t); ++index) {
        terms_.parameter_levels(t, index, levels);
        std::vector<double>& joint = all.emplace_back(probabilities.begin(), probabilities.end());
        if (!keep_agreeing(terms_[t], levels, joint)) {
          const double share = std::exp(given(terms_[t], levels, joint) - log_z);
          for (double& cell : joint) cell = share > 0 ? share * cell : 0;
        }
        const double mean = std::reduce(joint.begin(), joint.end());
        for (std::size_t cell = 0; cell < joint.size(); ++cell) joint[cell] -= mean * probabilities[cell];
      }
    }
    return all;
  }

 private:
  // Clears the margin's cells in which the term has other levels. False if the margin does not show them all.
  bool keep_agreeing(std::span<const VariableId> term, std::span<const Level> levels,
                     std::span<double> margin) const {
    std::size_t stride = margin.size();
    std::size_t shown = 0;
    for (const VariableId v : factors_.scopes[logs_.size() - 1]) {
      stride /= terms_.levels(v);
      const auto at = std::ranges::find(term, v);
      if (at == term.end()) continue;
      ++shown;
      for (auto run = margin.begin(); run != margin.end();) {
        for (std::size_t level = 0; level < terms_.levels(v); ++level, run += stride) {
          if (level != levels[at - term.begin()]) std::fill_n(run, stride, 0);
        }
      }
    }
    return shown == term.size();
  }

  static Factors with_probes(const Distribution& model, std::span<const VariableId> variables) {
    Factors factors = to_factors(model);
    const auto add_flat = [&](std::span<const VariableId> scope) {
      std::size_t cells = 1;
      for (const VariableId v : scope) cells *= factors.levels[v];
      factors.scopes.push_back(scope);
      factors.logs.push_back(std::vector<double>(cells));
    };
    for (const VariableId v : varying_variables(model.terms)) add_flat({&v, 1});
    add_flat(variables);
    return factors;
  }

  const TermSet& terms_;
  Factors factors_;
  Ragged<double> logs_;
  ExactInference exact_;
};

// One observation's information. The damping passes over the directions that impossible cells leave flat.
bool factor_unit_information(const Distribution& model, Cholesky& information) {
  constexpr double kDamping = 1e-13;
  PaddedMatrix& matrix = information.reset(model.parameters.size());
  std::vector<double> expected(matrix.size());
  WholeMoments(model.terms, model.impossible).take(model.parameters.data(), 1, expected.data(), &matrix);
  for (std::size_t j = 0; j < matrix.size(); ++j) matrix[j][j] += kDamping;
  return information.factor(0);
}

// c' I^-1 c is the squared length of Y c, for many cells at a time.
void subtract_explained(const Cholesky& information, const std::vector<std::vector<double>>& covariances,
                        std::span<double> variances) {
  constexpr std::size_t kCellsAtOnce = 16;
  PaddedMatrix root;
  information.inverse_root(information.size(), root);
  std::vector<std::array<double, kCellsAtOnce>> part(root.size());
  for (std::size_t first = 0; first < variances.size(); first += kCellsAtOnce) {
    const std::size_t cells = std::min(kCellsAtOnce, variances.size() - first);
    for (std::size_t i = 0; i < root.size(); ++i) {
      std::copy_n(&covariances[i][first], cells, part[i].begin());
      std::array<double, kCellsAtOnce> sums{};
      for (std::size_t j = 0; j <= i; ++j) {
#pragma omp simd
        for (std::size_t cell = 0; cell < kCellsAtOnce; ++cell) sums[cell] += root[i][j] * part[j][cell];
      }
      for (std::size_t cell = 0; cell < cells; ++cell) variances[first + cell] -= sums[cell] * sums[cell];
    }
  }
}

bool variances_are_affordable(double parameters, double margin_cells, double tree_cells) {
  constexpr double kMostNumbers = 2e8;
  constexpr double kMostOperations = 3e11;
  return parameters <= kMaxInformationSize && parameters * margin_cells <= kMostNumbers &&
         parameters * (2 * parameters * margin_cells + 100 * tree_cells) <= kMostOperations;
}

}  // namespace

MarginFit fit_margin(const Distribution& model, std::span<const VariableId> variables, double max_cells,
                     bool wants_variances) {
  ClampedMargin margin(model, variables, max_cells);
  if (!margin.inference().fits()) {
    throw InputError(
        "the fitted counts need a junction tree larger than --memory; name a smaller --margin, raise "
        "--memory, or count the rows of `hopfit sample`");
  }
  MarginFit fit;
  const double log_z = margin.given({}, {}, fit.probabilities);
  if (!std::isfinite(log_z))
    throw InputError("no cell is possible under this model, so there are no fitted counts");
  const std::size_t size = model.parameters.size();
  Cholesky information;
  if (!wants_variances ||
      !variances_are_affordable(static_cast<double>(size), static_cast<double>(fit.probabilities.size()),
                                margin.inference().cells()) ||
      !factor_unit_information(model, information))
    return fit;
  for (const double p : fit.probabilities) fit.residual_variances.push_back(p * (1 - p));
  subtract_explained(information, margin.covariances(log_z, fit.probabilities), fit.residual_variances);
  return fit;
}

}  // namespace hopfit

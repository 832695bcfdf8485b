#include <gtest/gtest.h>

#include <map>

#include "testing/literal_method.hpp"
#include "testing/local_fit.hpp"

// Theorem 2 of Massam and Wang (2013): for a parameter of a term that holds v, the asymptotic variances of
// the estimates from v's regions obey var(one-hop) >= var(two-hop) >= var(MLE).
namespace hopfit::testing {
namespace {

constexpr int kRadii[] = {1, 2, 9};  // the last covers each graph here
using ByParameter = std::map<std::size_t, double>;
using Square = std::vector<std::vector<double>>;

// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
void invert_in_place(Square& a) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double pivot = std::exchange(a[k][k], 1);
    for (double& entry : a[k]) entry /= pivot;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const double factor = i == k ? 0 : std::exchange(a[i][k], 0);
      for (std::size_t j = 0; j < a.size(); ++j) a[i][j] -= factor * a[k][j];
    }
  }
}

// The parameters of these terms whose features are 1 in the state.
std::vector<std::size_t> active_parameters(const TermSet& terms, const std::set<TermId>& chosen,
                                           const std::vector<Level>& state) {
  std::vector<std::size_t> active;
  for (const TermId t : chosen) {
    Level at[3] = {};
    std::size_t raised = 0;
    for (const VariableId v : terms[t]) raised += (at[raised] = state[v]) > 0 ? 1 : 0;
    if (raised == terms[t].size()) active.push_back(terms.parameter_at(t, at));
  }
  return active;
}

// The diagonal of the inverse of the relaxed marginal model's information, for one observation. With the
// buffer's saturated terms eliminated,
// that information is the mean covariance of the others given the buffer.
ByParameter exact_variances(const Distribution& model, const Enumeration& all, VariableId v, int hops) {
  const LiteralRegion region(model.terms, v, hops);
  std::set<TermId> terms;
  for (const VariableId w : region.members) {
    if (!region.buffer.contains(w))
      terms.insert(model.terms.containing(w).begin(), model.terms.containing(w).end());
  }
  const std::size_t size = model.parameters.size();
  Square information(size, std::vector<double>(size));
  std::map<std::vector<Level>, std::vector<double>> sums;  // by buffer pattern: the features, then 1
  for (std::size_t s = 0; s < all.states.size(); ++s) {
    auto& sum =
        sums.try_emplace(LiteralRegion::restrict_to(all.states[s], region.buffer), size + 1).first->second;
    const std::vector<std::size_t> active = active_parameters(model.terms, terms, all.states[s]);
    for (const std::size_t i : active) {
      for (const std::size_t j : active) information[i][j] += all.probabilities[s];
      sum[i] += all.probabilities[s];
    }
    sum[size] += all.probabilities[s];
  }
  for (std::size_t i = 0; i < size; ++i) {
    if (information[i][i] == 0) information[i][i] = 1;  // not in the region
    for (const auto& [pattern, sum] : sums) {
      for (std::size_t j = 0; sum[i] > 0 && j < size; ++j) information[i][j] -= sum[i] * sum[j] / sum[size];
    }
  }
  invert_in_place(information);
  ByParameter variances;
  for (const TermId t : model.terms.containing(v)) {
    for (std::size_t j = model.terms.offset(t); j < model.terms.offset(t + 1); ++j)
      variances[j] = information[j][j];
  }
  return variances;
}

struct VertexFit {
  VertexFit(const Distribution& model, const Enumeration& all, const std::vector<double>& counts,
            VariableId v, int hops) {
    const BatchEstimates batch =
        LocalProblem(model, all.states, {counts, {}}, textbook(hops)).fit_vertices({&v, 1});
    std::size_t i = 0;
    for (const TermEstimate& entry : batch.terms) {
      for (std::size_t j = model.terms.offset(entry.term); j < model.terms.offset(entry.term + 1); ++j, ++i) {
        estimates[j] = batch.estimates[i];
        variances[j] = batch.std_errors[i] * batch.std_errors[i];
      }
    }
  }

  ByParameter estimates, variances;
};

Distribution binary_lattice(std::size_t rows, std::size_t columns, double strength) {
  return random_model(std::vector<std::uint32_t>(rows * columns, 2),
                      lattice_edges(std::vector{rows, columns}, false), strength, 1);
}

TEST(VarianceOrder, HoldsForEveryParameterOfEveryRegion) {
  constexpr double kRows = 1e9;
  for (const Distribution& model : {binary_lattice(3, 3, 0.5), binary_lattice(2, 5, 2),
                                    random_ring_model(7, 0, 1, 1, 1), random_ring_model(8, 1, 2, 1.5, 2)}) {
    const Enumeration all(model);
    std::vector<double> counts = all.probabilities;
    for (double& count : counts) count *= kRows;
    int strictly_ordered = 0;
    for (VariableId v = 0; v < model.variables.size(); ++v) {
      std::vector<ByParameter> exact;
      for (const int hops : kRadii) {
        const VertexFit fit(model, all, counts, v, hops);
        for (const auto& [j, variance] : exact.emplace_back(exact_variances(model, all, v, hops)))
          ASSERT_NEAR(fit.variances.at(j) * kRows / variance, 1, 1e-5) << v << " " << hops << " " << j;
      }
      for (const auto& [j, one_hop] : exact[0]) {
        EXPECT_GE(one_hop / exact[1][j], 1 - 1e-10);
        EXPECT_GE(exact[1][j] / exact[2][j], 1 - 1e-10);
        strictly_ordered += std::min(one_hop / exact[1][j], exact[1][j] / exact[2][j]) > 1 + 1e-8 ? 1 : 0;
      }
    }
    EXPECT_GT(strictly_ordered, 0);
  }
}

// The gain from a wider region is tested as a paired difference, whose error bar is far below the variances'.
TEST(VarianceOrder, SimulationsAgreeWithinTheirErrorBars) {
  constexpr double kRows = 1e6;
  constexpr int kReplicates = 300;
  const Distribution model = binary_lattice(2, 4, 2.5);
  const Enumeration all(model);
  std::mt19937 random(1);
  std::map<std::pair<int, std::size_t>, std::vector<double>> squares;  // by radius and parameter
  for (int replicate = 0; replicate < kReplicates; ++replicate) {
    std::vector<double> counts = all.probabilities;
    for (double& count : counts) count = std::poisson_distribution(count * kRows)(random);
    for (const int hops : kRadii) {
      for (const auto& [j, estimate] : VertexFit(model, all, counts, 1, hops).estimates)
        squares[{hops, j}].push_back(kRows * std::pow(estimate - model.parameters[j], 2));
    }
  }
  const auto expect_mean = [](const std::vector<double>& values, double expected) {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / kReplicates;
    const double square = std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / kReplicates;
    EXPECT_NEAR(mean, expected,
                3.5 * std::sqrt((square - mean * mean) / kReplicates) + 1e-4 * std::abs(expected) + 1e-3);
  };
  for (const int r : {0, 1}) {
    const ByParameter wider = exact_variances(model, all, 1, kRadii[r + 1]);
    for (const auto& [j, variance] : exact_variances(model, all, 1, kRadii[r])) {
      std::vector<double> values = squares[{kRadii[r], j}];
      expect_mean(values, variance);
      std::ranges::transform(values, squares[{kRadii[r + 1], j}], values.begin(), std::minus());
      expect_mean(values, variance - wider.at(j));
    }
  }
}

}  // namespace
}  // namespace hopfit::testing

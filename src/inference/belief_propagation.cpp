#include "inference/belief_propagation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "machine/control.hpp"

namespace hopfit {
namespace {

// Messages never reach zero, so that one can be divided out of a belief.
constexpr double kSmallestMessage = 1e-100;

void scale_to_sum_one(std::span<double> values) {
  const double scale = 1 / std::max(std::accumulate(values.begin(), values.end(), 0.0), 1e-300);
  for (double& value : values) value *= scale;
}

void exponentiate_below_one(std::span<double> logs) {
  const double largest = std::max(std::ranges::max(logs), -1e300);
  for (double& value : logs) value = value == largest ? 1 : std::exp(value - largest);
}

double negative_entropy(std::span<const double> probabilities) {
  double sum = 0;
  for (const double p : probabilities) sum += p > 0 ? p * std::log(p) : 0;
  return sum;
}

// The messages from factors to variables, updated a factor at a time.
class MessagePassing {
 public:
  explicit MessagePassing(const Factors& factors)
      : factors_(factors), tables_(factors.logs.items().begin(), factors.logs.items().end()) {
    for (const std::uint32_t levels : factors.levels) first_level_.push_back(first_level_.back() + levels);
    log_beliefs_.assign(first_level_.back(), 0);
    for (std::size_t f = 0; f < factors.scopes.size(); ++f) {
      exponentiate_below_one(table(f));
      for (const VariableId v : factors.scopes[f]) messages_.insert(messages_.end(), factors.levels[v], 1);
      first_message_.push_back(messages_.size());
    }
    log_messages_.assign(messages_.size(), 0);
  }

  // Returns the largest change, before damping.
  double update(std::size_t f, double damping) {
    gather_cavities(f);
    outgoing_.assign(cavities_.size(), 0);
    const double* cell = table(f).data();
    sum_out(factors_.scopes[f], 0, 1, cell);
    double change = 0;
    for_each_variable(f, [&](std::size_t at, std::size_t levels, double* log_belief) {
      scale_to_sum_one(std::span(outgoing_).subspan(at, levels));
      for (std::size_t level = 0, m = first_message_[f] + at; level < levels; ++level, ++m) {
        const double step = outgoing_[at + level] - messages_[m];
        change = std::max(change, std::abs(step));
        messages_[m] = std::max(outgoing_[at + level] - damping * step, kSmallestMessage);
        const double log_message = std::log(messages_[m]);
        log_belief[level] += log_message - std::exchange(log_messages_[m], log_message);
      }
    });
    return change;
  }

  std::vector<double> belief(std::size_t f) {
    gather_cavities(f);
    std::vector<double> result(table(f).begin(), table(f).end());
    std::size_t stride = result.size();
    for_each_variable(f, [&](std::size_t at, std::size_t levels, double*) {
      stride /= levels;
      for (std::size_t cell = 0; cell < result.size(); ++cell)
        result[cell] *= cavities_[at + cell / stride % levels];
    });
    scale_to_sum_one(result);
    return result;
  }

 private:
  std::span<double> table(std::size_t f) {
    return {&tables_[factors_.logs.start(f)], factors_.logs[f].size()};
  }

  // Calls visit(its place among the factor's message entries, its levels, its log-beliefs).
  template <class Visit>
  void for_each_variable(std::size_t f, const Visit& visit) {
    std::size_t at = 0;
    for (const VariableId v : factors_.scopes[f]) {
      visit(at, factors_.levels[v], &log_beliefs_[first_level_[v]]);
      at += factors_.levels[v];
    }
  }

  // A cavity is a variable's belief without this factor's message.
  void gather_cavities(std::size_t f) {
    cavities_.resize(first_message_[f + 1] - first_message_[f]);
    for_each_variable(f, [&](std::size_t at, std::size_t levels, const double* log_belief) {
      for (std::size_t level = 0; level < levels; ++level) {
        cavities_[at + level] = log_belief[level] - log_messages_[first_message_[f] + at + level];
      }
      exponentiate_below_one(std::span(cavities_).subspan(at, levels));
    });
  }

  // Walks the table's cells over `rest`, whose earlier variables' cavities multiply to `earlier`. Adds to the
  // outgoing messages, and returns the sum of the cells times the cavities of `rest`.
  double sum_out(std::span<const VariableId> rest, std::size_t at, double earlier, const double*& cell) {
    const std::size_t end = at + factors_.levels[rest[0]];
    double sum = 0;
    for (std::size_t m = at; m < end; ++m) {
      const double later =
          rest.size() == 1 ? *cell++ : sum_out(rest.subspan(1), end, earlier * cavities_[m], cell);
      outgoing_[m] += earlier * later;
      sum += cavities_[m] * later;
    }
    return sum;
  }

  const Factors& factors_;
  std::vector<double> tables_;
  std::vector<std::size_t> first_level_{0}, first_message_{0};
  std::vector<double> log_beliefs_, messages_, log_messages_;
  std::vector<double> cavities_, outgoing_;
};

// log Z = sum over factors of (E log table + entropy) - sum over variables of (degree - 1) * entropy.
double bethe_log_z(const Factors& factors, const Beliefs& beliefs) {
  double log_z = factors.log_constant - negative_entropy(beliefs.of_factors.items()) -
                 negative_entropy(beliefs.of_variables.items());
  const auto probabilities = beliefs.of_factors.items();
  for (std::size_t cell = 0; cell < probabilities.size(); ++cell) {
    if (probabilities[cell] > 0) log_z += probabilities[cell] * factors.logs.items()[cell];
  }
  for (const VariableId v : factors.scopes.items()) log_z += negative_entropy(beliefs.of_variables[v]);
  return log_z;
}

}  // namespace

LoopyBeliefs propagate_beliefs(const Factors& factors, double tolerance, int max_iterations) {
  constexpr int kUndampedIterations = 50;
  const std::size_t count = factors.scopes.size();
  MessagePassing passing(factors);
  LoopyBeliefs result;
  Stage stage("propagate", max_iterations);
  for (; !result.converged && result.iterations < max_iterations; ++result.iterations) {
    const double damping = result.iterations < kUndampedIterations ? 0 : 0.5;
    double change = 0;
    for (std::size_t i = 0; i < count; ++i) {  // to and fro, so that news crosses a chain in one pass
      if (i % 1024 == 0) stage.reach(result.iterations + static_cast<double>(i) / static_cast<double>(count));
      change = std::max(change, passing.update(result.iterations % 2 == 0 ? i : count - 1 - i, damping));
    }
    result.converged = change < tolerance;
  }
  for (std::size_t f = 0; f < count; ++f) result.of_factors.push_back(passing.belief(f));
  result.of_variables = variable_marginals(factors, result.of_factors);
  result.log_z = bethe_log_z(factors, result);
  return result;
}

}  // namespace hopfit

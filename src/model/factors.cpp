#include "model/factors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "machine/control.hpp"
#include "model/coding.hpp"

namespace hopfit {
namespace {

constexpr double kLogOfZero = -HUGE_VAL;

// The sum of the generator's subterms in sum-to-zero coding. Each is then zeroed, so it counts only once.
void take_subterms(const TermSet& terms, TermId generator, std::span<double> centred,
                   std::vector<std::size_t>& cells, std::vector<double>& table) {
  cell_parameters(terms, generator, cells);
  table.assign(cells.size(), 0);
  for (std::size_t cell = 1; cell < cells.size(); ++cell) std::swap(table[cell], centred[cells[cell]]);
  for_each_line(terms, generator, 0,
                [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
                  double sum = 0;
                  for (std::size_t i = 1; i < length; ++i) sum += table[first + i * stride];
                  table[first] -= sum / static_cast<double>(length);
                  for (std::size_t i = 1; i < length; ++i) table[first + i * stride] += table[first];
                });
}

void add_log_table(Distribution& model, std::span<const VariableId> variables, std::vector<double>& table) {
  if (!variables.empty()) {
    const TermId term = model.terms.find(variables);
    to_baseline_coding(model.terms, term, table);
    std::vector<std::size_t> cells;
    cell_parameters(model.terms, term, cells);
    for (std::size_t cell = 1; cell < cells.size(); ++cell) model.parameters[cells[cell]] += table[cell];
  }
  model.log_scale += table[0];
}

// Lists the table's impossible cells, and gives them its least possible value.
void lift_impossible(std::vector<double>& table, std::vector<std::size_t>& cells) {
  double least = HUGE_VAL;
  for (const double value : table) least = value == kLogOfZero ? least : std::min(least, value);
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    if (table[cell] != kLogOfZero) continue;
    cells.push_back(cell);
    table[cell] = least == HUGE_VAL ? 0 : least;
  }
}

}  // namespace

Factors to_factors(const Distribution& model) {
  const TermSet& terms = model.terms;
  Factors factors{terms.levels(), {}, {}, model.log_scale, {}};
  for (const std::uint32_t levels : terms.levels()) factors.fixed.push_back(levels < 2 ? 0 : kMissingLevel);
  std::vector<double> table;
  const auto add = [&](std::span<const VariableId> scope, std::span<const std::size_t> impossible) {
    factors.log_constant -= table[0];
    for (const std::size_t cell : impossible) table[cell] = kLogOfZero;
    factors.scopes.push_back(scope);
    factors.logs.push_back(table);
  };

  std::map<TermId, std::span<const std::size_t>> impossible_in;
  for (const auto& [variables, cells] : model.impossible) {
    const TermId term = terms.find(variables);
    if (term != kNoTerm && terms.is_generator(term)) {
      impossible_in[term] = cells;
      continue;
    }
    std::size_t size = 1;
    for (const VariableId v : variables) size *= terms.levels(v);
    table.assign(size, 0);
    add(variables, cells);
  }
  std::vector<double> centred = model.parameters;
  centre(terms, uniform_frequencies(terms), centred);
  std::vector<std::size_t> scratch;
  for (TermId term = 0; term < terms.size(); ++term) {
    if (!terms.is_generator(term)) continue;
    check_cancelled();
    take_subterms(terms, term, centred, scratch, table);
    const auto found = impossible_in.find(term);
    add(terms[term], found == impossible_in.end() ? std::span<const std::size_t>() : found->second);
  }
  return factors;
}

Distribution from_factors(std::vector<Variable> variables, const Factors& factors) {
  Distribution model;
  model.variables = std::move(variables);
  model.terms = TermSet::generated_by(factors.levels, factors.scopes);
  model.parameters.assign(model.terms.parameter_count(), 0);
  model.log_scale = factors.log_constant;
  const std::vector<Level> baselines(factors.levels.size());
  std::map<std::vector<VariableId>, std::vector<std::size_t>> impossible;
  std::vector<double> table;
  for (std::size_t f = 0; f < factors.scopes.size(); ++f) {
    std::vector<VariableId> axes(factors.scopes[f].begin(), factors.scopes[f].end());
    std::erase_if(axes, [&](VariableId v) { return factors.levels[v] < 2; });
    std::ranges::sort(axes);
    slice(factors, f, axes, baselines, table);
    if (!axes.empty() && std::ranges::count(table, kLogOfZero) > 0) lift_impossible(table, impossible[axes]);
    add_log_table(model, axes, table);
  }
  for (auto& [axes, cells] : impossible) model.impossible.push_back({axes, std::move(cells)});
  return model;
}

Factors condition(const Factors& factors, std::span<const Level> evidence) {
  Factors result{factors.levels, {}, {}, factors.log_constant, factors.fixed};
  for (VariableId v = 0; v < evidence.size(); ++v) result.fixed[v] = std::min(result.fixed[v], evidence[v]);
  std::vector<VariableId> axes;
  std::vector<double> table;
  for (std::size_t f = 0; f < factors.scopes.size(); ++f) {
    axes.assign(factors.scopes[f].begin(), factors.scopes[f].end());
    std::erase_if(axes, [&](VariableId v) { return result.fixed[v] != kMissingLevel; });
    slice(factors, f, axes, result.fixed, table);
    if (axes.empty()) {
      result.log_constant += table[0];
    } else {
      result.scopes.push_back(axes);
      result.logs.push_back(table);
    }
  }
  return result;
}

Distribution soften(const Distribution& model, double penalty) {
  Factors factors = to_factors(model);
  Ragged<double> logs;
  std::vector<double> table;
  std::vector<std::size_t> cells;
  const auto lift = [&](std::size_t f) {
    table.assign(factors.logs[f].begin(), factors.logs[f].end());
    cells.clear();
    lift_impossible(table, cells);
  };
  std::vector<double> pulls(
      factors.levels.size());  // the most that a variable's factors can favour one level
  for (std::size_t f = 0; f < factors.logs.size(); ++f) {
    lift(f);
    for (const VariableId v : factors.scopes[f])
      pulls[v] += std::ranges::max(table) - std::ranges::min(table);
  }
  for (std::size_t f = 0; f < factors.logs.size(); ++f) {
    lift(f);
    double pull = 0;
    for (const VariableId v : factors.scopes[f]) pull = std::max(pull, pulls[v]);
    for (const std::size_t cell : cells) table[cell] -= penalty + pull;
    logs.push_back(table);
  }
  factors.logs = std::move(logs);
  return from_factors(model.variables, factors);
}

void slice(const Factors& factors, std::size_t f, std::span<const VariableId> axes, std::span<const Level> at,
           std::vector<double>& table) {
  const auto scope = factors.scopes[f];
  const auto stride_of = [&](VariableId v) {
    std::size_t stride = 1;
    for (std::size_t i = scope.size() - 1; scope[i] != v; --i) stride *= factors.levels[scope[i]];
    return static_cast<double>(stride);
  };
  // The table first holds each cell's position in the factor.
  table.assign(1, 0);
  for (const VariableId v : scope) {
    if (std::ranges::find(axes, v) == axes.end()) table[0] += at[v] * stride_of(v);
  }
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const std::size_t filled = table.size();
    const double stride = stride_of(axes[axis]);
    table.resize(filled * factors.levels[axes[axis]]);
    for (std::size_t cell = filled; cell < table.size(); ++cell) table[cell] = table[cell - filled] + stride;
  }
  for (double& cell : table) cell = factors.logs[f][static_cast<std::size_t>(cell)];
}

}  // namespace hopfit

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/file/output_file.hpp"
#include "io/models/uai.hpp"
#include "model/factors.hpp"
#include "model/graph.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Seventeen significant digits, with some on both sides of the point.
void append_potential(std::string& text, double log) {
  if (log == -HUGE_VAL) {
    text += " 0.0";
    return;
  }
  if (std::abs(log) > 700)
    reject("the UAI format cannot hold this model's potential of e^{:.0f}; refit with --ridge", log);
  const int decimals = std::max(16 - static_cast<int>(std::floor(log / std::log(10))), 1);
  fmt::format_to(std::back_inserter(text), " {:.{}f}", std::exp(log), decimals);
}

std::vector<VariableId> descending(std::span<const VariableId> scope) {
  return {scope.rbegin(), scope.rend()};
}

// pgmpy knows only the variables that have an edge, so a table of ones ties any other to its neighbour.
void tie_isolated_variables(const TermSet& terms, Factors& factors) {
  const Graph graph(terms);
  for (VariableId v = 1; v < graph.size(); ++v) {
    if (graph.degree(v) > 0 && (v > 1 || graph.degree(0) > 0)) continue;
    factors.scopes.push_back({v - 1, v});
    factors.logs.push_back(std::vector<double>(terms.levels(v - 1) * terms.levels(v)));
  }
}

}  // namespace

void write_uai(const Distribution& model, const std::filesystem::path& path) {
  Factors factors = to_factors(model);
  tie_isolated_variables(model.terms, factors);
  const std::size_t count = factors.scopes.size();
  std::string text =
      fmt::format("MARKOV\n{}\n{}\n{}\n", factors.levels.size(), fmt::join(factors.levels, " "), count);
  for (std::size_t f = 0; f < count; ++f) {
    text += fmt::format("{} {}\n", factors.scopes[f].size(), fmt::join(descending(factors.scopes[f]), " "));
  }
  std::vector<double> table;
  for (std::size_t f = 0; f < count; ++f) {
    slice(factors, f, descending(factors.scopes[f]), {}, table);
    text += fmt::format("\n{}\n", table.size());
    for (const double log : table)
      append_potential(text, log + factors.log_constant / static_cast<double>(count));
    text += '\n';
  }
  write_file(path, text);
}

}  // namespace hopfit

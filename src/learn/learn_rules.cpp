#include "learn/learn_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hopfit/error.hpp"
#include "input/scored_columns.hpp"
#include "input/structure.hpp"
#include "model/scale.hpp"
#include "structure/selection.hpp"
#include "text/fingerprint.hpp"
#include "text/numbers.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

void add_scales(std::span<const Variable> variables, SearchRules& rules) {
  if (!has_scores(variables)) return;
  if (rules.three_way)
    reject("--three-way cannot go with ordinal or numeric variables; leave out the one or the other");
  std::ranges::transform(variables, std::back_inserter(rules.scales), &Variable::scale);
}

Generators edges_of(const std::optional<Terms>& terms, LoadedData& loaded) {
  if (!terms) return {};
  const Structure structure =
      TermsContent::of(*terms).bind(Header(kDataInMemory, names_of(loaded.data.variables), {}));
  loaded.notes.insert(loaded.notes.end(), structure.notes.begin(), structure.notes.end());
  Generators edges;
  for (std::size_t g = 0; g < structure.generators.size(); ++g) {
    for (const VariableId position : structure.generators[g]) edges.add(structure.columns[position]);
    edges.end_list();
  }
  return edges;
}

void check_required_edges(const SearchRules& rules, const std::vector<Variable>& variables) {
  const Graph required(variables.size(), rules.required);
  const Graph forbidden(variables.size(), rules.forbidden);
  for (VariableId v = 0; v < variables.size(); ++v) {
    if (required.degree(v) > rules.max_degree) {
      throw InputError(fmt::format(
          "--require gives {} {} neighbours, and --max-degree is {}; raise it, or require fewer edges",
          quote(variables[v].name), required.degree(v), rules.max_degree));
    }
    const auto both = std::ranges::find_first_of(required.neighbours(v), forbidden.neighbours(v));
    if (both == required.neighbours(v).end()) continue;
    throw InputError(
        fmt::format("--require and --forbid both have the edge between {} and {}; remove it from one",
                    quote(variables[v].name), quote(variables[*both].name)));
  }
}

template <class Value>
std::string fingerprint_of(const Value& value) {
  const Bytes bytes = to_bytes(value);
  return hex_digits(hash_bytes(bytes.data(), bytes.size()));
}

}  // namespace

void check_selection(const SelectionOptions& options, bool validates) {
  constexpr unsigned kMaxResamples = 100'000;
  if (!(options.lfdr > 0 && options.lfdr <= 1)) {
    throw InputError(
        fmt::format("--lfdr is {}; give a chance above 0 and at most 1, such as 0.05", options.lfdr));
  }
  if (validates && options.lfdr != SelectionOptions().lfdr) {
    throw InputError("--lfdr and --validation both set the sparsity; give one of them");
  }
  if (options.bootstrap > kMaxResamples) {
    throw InputError(
        fmt::format("--bootstrap is {}; give at most {} resamples", options.bootstrap, kMaxResamples));
  }
}

SearchRules search_rules(const SelectionOptions& selection, const SelectionInputs& inputs,
                         LoadedData& loaded) {
  const std::vector<Variable>& variables = loaded.data.variables;
  SearchRules rules{search_evidence(variables.size(), selection.lfdr),
                    selection.max_degree.value_or(kAnyDegree), selection.three_way};
  rules.required = edges_of(inputs.require, loaded);
  rules.forbidden = edges_of(inputs.forbid, loaded);
  check_required_edges(rules, variables);
  for (const Variable& variable : variables) rules.scores.push_back(trend_scores(variable));
  add_scales(variables, rules);
  return rules;
}

std::map<std::string, std::string> identity_of(const SelectionOptions& options, const SearchRules& rules,
                                               const std::vector<ImpossibleCells>& zeros) {
  std::map<std::string, std::string> identity{
      {"--lfdr", fmt::format("{}", options.lfdr)},
      {"--combine", std::to_string(static_cast<int>(options.combine))},
      {"--max-degree", options.max_degree ? std::to_string(*options.max_degree) : "none"},
      {"--three-way", options.three_way ? "on" : "off"},
      {"--bootstrap", std::to_string(options.bootstrap)},
      {"the required edges", fingerprint_of(rules.required)},
      {"the forbidden edges", fingerprint_of(rules.forbidden)}};
  if (!zeros.empty()) identity["the structural zeros"] = fingerprint_of(zeros);
  return identity;
}

}  // namespace hopfit

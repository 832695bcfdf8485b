#include "estimate/drift.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/starting_rows.hpp"
#include "inference/gibbs.hpp"
#include "inference/gibbs_chains.hpp"
#include "inference/mixing.hpp"

namespace hopfit {
namespace {

// Adds the `size` unmarked variables nearest to `start`, going on from the next one if its component runs
// out.
void mark_patch(const TermSet& terms, VariableId start, std::size_t size, std::vector<bool>& marked) {
  std::vector<VariableId> patch;
  const auto add = [&](VariableId v) {
    if (marked[v] || patch.size() == size) return;
    marked[v] = true;
    patch.push_back(v);
  };
  for (std::size_t next = 0; patch.size() < size && start < marked.size(); ++start) {
    for (add(start); next < patch.size() && patch.size() < size; ++next) {
      for (const TermId term : terms.containing(patch[next])) std::ranges::for_each(terms[term], add);
    }
  }
}

std::vector<bool> checked_variables(const TermSet& terms) {
  constexpr std::size_t kPatchSize = 512;
  const std::size_t count = terms.variable_count();
  std::vector<bool> marked(count, count <= 2 * kPatchSize);
  const std::size_t patches = std::clamp<std::size_t>(count / 16 / kPatchSize, 2, 32);
  for (std::size_t patch = 0; patch < patches; ++patch) {
    // Not a round share of the variables, which on a lattice would be its edge.
    const double share = (static_cast<double>(patch) + 0.38197) / static_cast<double>(patches);
    mark_patch(terms, static_cast<VariableId>(share * static_cast<double>(count)), kPatchSize, marked);
  }
  return marked;
}

// The terms that touch the checked variables, with their subterms, renumbered from 0.
struct PatchModel {
  PatchModel(const TermSet& whole, std::span<const double> all_parameters, const std::vector<bool>& checked) {
    std::vector<bool> kept(whole.size());
    for (VariableId v = 0; v < checked.size(); ++v) {
      for (const TermId term : checked[v] ? whole.containing(v) : std::span<const TermId>())
        keep(whole, term, kept);
    }
    std::vector<VariableId> local(checked.size());
    std::vector<std::uint32_t> levels;
    for (VariableId v = 0; v < checked.size(); ++v) {
      if (std::ranges::none_of(whole.containing(v), [&](TermId term) { return kept[term]; })) continue;
      local[v] = static_cast<VariableId>(variables.size());
      variables.push_back(v);
      levels.push_back(whole.levels(v));
    }
    Ragged<VariableId> scopes;
    for (TermId term = 0; term < whole.size(); ++term) {
      if (!kept[term]) continue;
      for (const VariableId v : whole[term]) scopes.add(local[v]);
      scopes.end_list();
      std::copy_n(&all_parameters[whole.offset(term)], whole.parameter_count(term),
                  std::back_inserter(parameters));
    }
    terms = TermSet(std::move(levels), std::move(scopes));
  }

  static void keep(const TermSet& whole, TermId term, std::vector<bool>& kept) {
    if (term == kNoTerm || kept[term]) return;
    kept[term] = true;
    for (std::size_t i = 0; i < whole[term].size(); ++i) keep(whole, whole.without(term, i), kept);
  }

  std::vector<VariableId> variables;  // their numbers in the whole model
  TermSet terms;
  std::vector<double> parameters;
};

// Every level's frequency among the chains, averaged over `looks` that lie `sweeps` apart.
std::vector<double> watch_frequencies(const TermSet& terms, GibbsChains& chains, int looks, int sweeps) {
  std::vector<double> frequencies;
  for (int look = 0; look < looks; ++look) {
    chains.sweep(sweeps);
    std::size_t i = 0;
    for (VariableId v = 0; v < terms.variable_count(); ++v) {
      if (look == 0) frequencies.resize(i + terms.levels(v));
      for (std::uint32_t level = 0; level < terms.levels(v); ++level) {
        frequencies[i++] += chains.at(v, level).count() / (double{kBlockRows} * looks);
      }
    }
  }
  return frequencies;
}

// Observed values keep their frequencies, so only the missing ones need to settle.
Columns completed(const PatchModel& patch, const Columns& rows, std::uint64_t seed) {
  bool has_missing = false;
  for (std::size_t v = 0; v < rows.size(); ++v) has_missing |= rows[v].has_missing;
  return has_missing ? impute(patch.terms, patch.parameters, rows, nullptr, 10, ~seed) : rows;
}

}  // namespace

Drift measure_drift(const TermSet& terms, std::span<const double> parameters, const Dataset& data,
                    const Weighting& weighting, std::uint64_t seed) {
  constexpr double kCollapse = 0.15;
  const std::vector<bool> checked = checked_variables(terms);
  const PatchModel patch(terms, parameters, checked);
  const FullConditionals conditionals(patch.terms, patch.parameters);
  GibbsChains chains(conditionals, seed, 0);
  chains.load(completed(patch, starting_rows(data, weighting, patch.variables, seed), seed));
  for (VariableId v = 0; v < patch.variables.size(); ++v) {
    if (!checked[patch.variables[v]]) chains.hold(v);
  }
  const std::vector<double> before = watch_frequencies(patch.terms, chains, 1, 0);
  chains.sweep(84);
  const std::vector<double> after = watch_frequencies(patch.terms, chains, 4, 4);

  // A frequency's variance is at most a quarter over the number of rows behind it.
  const double noise = largest_chance_deviation(before.size()) *
                       std::sqrt(0.25 * (1.5 / kBlockRows + 1 / weighting.observations));
  Drift drift;
  for (std::size_t v = 0, i = 0; v < patch.variables.size(); ++v) {
    for (const std::size_t end = i + patch.terms.levels(v); i < end; ++i) {
      const double change = std::abs(after[i] - before[i]);
      if (change > drift.largest) drift = {change, patch.variables[v], change > std::max(kCollapse, noise)};
    }
  }
  return drift;
}

}  // namespace hopfit

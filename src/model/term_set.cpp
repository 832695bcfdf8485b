#include "model/term_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "hopfit/error.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

[[noreturn]] void refuse_parameter_count() {
  throw InputError(fmt::format(
      "the model has more than {} parameters, which is the limit; use smaller terms or merge rare levels",
      kMaxParameters));
}

// Sorts equal-sized terms, stored end to end, and drops repeats.
void sort_terms(std::vector<VariableId>& flat, std::size_t size) {
  const auto term = [&](std::size_t i) { return std::span(flat).subspan(i * size, size); };
  const auto less = [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(term(a), term(b));
  };
  const std::size_t count = flat.size() / size;
  std::size_t ascending = 1;
  while (ascending < count && less(ascending - 1, ascending)) ++ascending;
  if (ascending >= count) return;
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  std::vector<VariableId> sorted;
  sorted.reserve(flat.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i > 0 && !less(order[i - 1], order[i])) continue;
    sorted.insert(sorted.end(), term(order[i]).begin(), term(order[i]).end());
  }
  flat = std::move(sorted);
}

bool comes_before(std::span<const VariableId> a, std::span<const VariableId> b) {
  return a.size() != b.size() ? a.size() < b.size() : std::ranges::lexicographical_compare(a, b);
}

bool is_plain_pair(std::span<const std::uint32_t> levels, std::span<const VariableId> pair) {
  return pair.size() == 2 && pair[0] < pair[1] && levels[pair[0]] > 1 && levels[pair[1]] > 1;
}

// The generators' non-constant variables, ascending, filed by how many there are.
std::vector<std::vector<VariableId>> generators_by_size(std::span<const std::uint32_t> levels,
                                                        const Generators& generators) {
  std::vector<std::vector<VariableId>> by_size(kMaxTermSize + 1);
  by_size[2].reserve(2 * generators.size());
  std::vector<VariableId> term;
  for (std::size_t g = 0; g < generators.size(); ++g) {
    if (const auto pair = generators[g]; is_plain_pair(levels, pair)) {
      by_size[2].push_back(pair[0]);
      by_size[2].push_back(pair[1]);
      continue;
    }
    term.assign(generators[g].begin(), generators[g].end());
    std::erase_if(term, [&](VariableId v) { return levels[v] < 2; });
    std::ranges::sort(term);
    term.erase(std::unique(term.begin(), term.end()), term.end());
    if (term.size() > kMaxTermSize) {
      throw InputError(fmt::format("a term has {} variables, and the limit is {}; use smaller terms",
                                   term.size(), kMaxTermSize));
    }
    double cells = 1;
    for (const VariableId v : term) cells *= levels[v];
    if (cells > kMaxParameters) refuse_parameter_count();
    by_size[term.size()].insert(by_size[term.size()].end(), term.begin(), term.end());
  }
  return by_size;
}

}  // namespace

TermSet::TermSet(std::vector<std::uint32_t> levels, Ragged<VariableId> terms)
    : levels_(std::move(levels)), terms_(std::move(terms)) {
  offsets_.reserve(size() + 1);
  for (TermId t = 0; t < size(); ++t) {
    std::size_t count = 1;
    for (const VariableId v : terms_[t]) count *= levels_[v] - 1;
    if (offsets_.back() + count > kMaxParameters) refuse_parameter_count();
    offsets_.push_back(static_cast<std::uint32_t>(offsets_.back() + count));
    is_in_order_ = is_in_order_ && (t == 0 || comes_before(terms_[t - 1], terms_[t]));
  }
  containing_ = Ragged<TermId>::grouped(variable_count(), [&](const auto& add) {
    for (TermId t = 0; t < size(); ++t) {
      for (const VariableId v : terms_[t]) add(v, t);
    }
  });
  link_facets();
}

TermSet TermSet::generated_by(std::vector<std::uint32_t> levels, const Generators& generators) {
  auto by_size = generators_by_size(levels, generators);
  for (std::size_t size = kMaxTermSize; size >= 2; --size) {
    sort_terms(by_size[size], size);
    if (size == 2) break;
    if (by_size[size].size() * (size - 1) > kMaxSubtermEntries) {
      throw InputError(
          fmt::format("the model's {} terms of {} variables have too many subterms to list, past the limit "
                      "of {} entries; use smaller terms",
                      by_size[size].size() / size, size, kMaxSubtermEntries));
    }
    for (std::size_t left_out = 0; left_out < by_size[size].size(); ++left_out) {
      const std::size_t first = left_out - left_out % size;
      for (std::size_t i = first; i < first + size; ++i) {
        if (i != left_out) by_size[size - 1].push_back(by_size[size][i]);
      }
    }
  }
  Ragged<VariableId> terms;
  terms.reserve(levels.size() + by_size[2].size() / 2, levels.size() + by_size[2].size());
  for (VariableId v = 0; v < levels.size(); ++v) {
    if (levels[v] >= 2) terms.push_back({v});
  }
  for (std::size_t size = 2; size <= kMaxTermSize; ++size) {
    for (std::size_t i = 0; i < by_size[size].size(); i += size) {
      terms.push_back(std::span(by_size[size]).subspan(i, size));
    }
  }
  by_size.clear();
  return {std::move(levels), std::move(terms)};
}

void TermSet::link_facets() {
  main_effects_.assign(variable_count(), kNoTerm);
  is_generator_.assign(size(), true);
  std::size_t largest = 0;
  for (TermId t = 0; t < size(); ++t) {
    largest = std::max(largest, terms_[t].size());
    if (terms_[t].size() > 1) continue;
    main_effects_[terms_[t][0]] = t;
    is_generator_[t] = containing(terms_[t][0]).size() == 1;
  }
  if (largest <= 2) return;
  const auto variables_of = [&](TermId t) { return terms_[t]; };
  std::vector<TermId> sorted(size());  // for look-up by bisection
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, std::ranges::lexicographical_compare, variables_of);
  facets_.assign(terms_.items().size(), kNoTerm);
  std::array<VariableId, kMaxTermSize> rest{};
  for (TermId t = 0; t < size(); ++t) {
    const auto term = terms_[t];
    for (std::size_t position = 0; term.size() > 1 && position < term.size(); ++position) {
      std::ranges::remove_copy(term, rest.begin(), term[position]);
      const std::span<const VariableId> wanted(rest.data(), term.size() - 1);
      const TermId facet =
          wanted.size() == 1
              ? main_effects_[rest[0]]
              : *std::ranges::lower_bound(sorted, wanted, std::ranges::lexicographical_compare, variables_of);
      facets_[terms_.start(t) + position] = facet;
      is_generator_[facet] = false;
    }
  }
}

TermId TermSet::find(std::span<const VariableId> variables) const {
  if (variables.empty()) return kNoTerm;
  if (variables.size() == 1) return main_effects_[variables[0]];
  const std::span<const TermId> candidates =
      containing(std::ranges::min(variables, {}, [&](VariableId v) { return containing(v).size(); }));
  const auto variables_of = [&](TermId t) { return terms_[t]; };
  const auto is_wanted = [&](TermId t) { return std::ranges::equal(terms_[t], variables); };
  const auto found = is_in_order_
                         ? std::ranges::lower_bound(candidates, variables, comes_before, variables_of)
                         : std::ranges::find_if(candidates, is_wanted);
  return found != candidates.end() && is_wanted(*found) ? *found : kNoTerm;
}

std::size_t TermSet::parameters_with(VariableId v) const {
  std::size_t count = 0;
  for (const TermId t : containing(v)) count += parameter_count(t);
  return count;
}

std::size_t TermSet::cell_count(TermId term) const {
  std::size_t cells = 1;
  for (const VariableId v : terms_[term]) cells *= levels_[v];
  return cells;
}

void TermSet::parameter_levels(TermId term, std::size_t index, std::span<Level> out) const {
  auto rest = static_cast<std::uint32_t>(index);
  for (std::size_t i = terms_[term].size(); i-- > 0;) {
    const std::uint32_t choices = levels_[terms_[term][i]] - 1;
    const std::uint32_t quotient = rest < choices ? 0 : rest / choices;  // dividing is slow
    out[i] = static_cast<Level>(rest - quotient * choices + 1);
    rest = quotient;
  }
}

std::size_t TermSet::parameter_at(TermId term, std::span<const Level> at) const {
  std::size_t index = 0;
  for (std::size_t i = 0; i < terms_[term].size(); ++i) {
    index = index * (levels_[terms_[term][i]] - 1) + at[i] - 1;
  }
  return offsets_[term] + index;
}

}  // namespace hopfit

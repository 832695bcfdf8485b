#include "inference/draw_missing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/weighting.hpp"
#include "inference/completion.hpp"
#include "inference/gibbs.hpp"

namespace hopfit {
namespace {

// A pair with log odds ratio t changes together about once in exp(t / 2) / 2 sweeps.
constexpr double kStrongTie = 5;
constexpr double kFrozenTie = 7;

using TiedRows = std::map<VariableId, std::vector<Word>>;

// For each variable, the rows in which it is open together with a partner tied to it by over `tie`.
// open(v) is the plane of rows in which v may change, or null.
template <class Open>
TiedRows find_tied_rows(const TermSet& terms, std::span<const double> parameters, double tie,
                        std::size_t words, const Open& open) {
  TiedRows tied;
  const auto strong = [&](double parameter) { return std::abs(parameter) > tie; };
  for (TermId t = 0; t < terms.size(); ++t) {
    if (std::ranges::none_of(parameters.subspan(terms.offset(t), terms.parameter_count(t)), strong)) continue;
    for (const VariableId v : terms[t]) {
      for (const VariableId partner : terms[t]) {
        if (v == partner || open(v) == nullptr || open(partner) == nullptr) continue;
        std::vector<Word>& rows = tied.try_emplace(v, words).first->second;
        for (std::size_t w = 0; w < words; ++w) rows[w] |= open(v)[w] & open(partner)[w];
      }
    }
  }
  return tied;
}

// The terms that hold a tied variable, as a model of their own variables.
struct Surroundings {
  Surroundings(const TermSet& terms, std::span<const double> parameters, const TiedRows& tied) {
    std::set<TermId> kept;
    std::set<VariableId> used;
    for (const auto& [v, rows] : tied) kept.insert(terms.containing(v).begin(), terms.containing(v).end());
    for (const TermId t : kept) used.insert(terms[t].begin(), terms[t].end());
    variables.assign(used.begin(), used.end());
    std::vector<std::uint32_t> levels(variables.size());
    std::ranges::transform(variables, levels.begin(), [&](VariableId v) { return terms.levels(v); });
    Generators generators;
    for (const TermId t : kept) {
      for (const VariableId v : terms[t]) generators.add(place(v));
      generators.end_list();
    }
    model.terms = TermSet::generated_by(std::move(levels), generators);
    model.parameters.resize(model.terms.parameter_count());
    std::size_t next = 0;
    for (const TermId t : kept) {
      std::ranges::copy(parameters.subspan(terms.offset(t), terms.parameter_count(t)),
                        &model.parameters[model.terms.offset(model.terms.find(generators[next++]))]);
    }
  }

  VariableId place(VariableId v) const { return std::ranges::lower_bound(variables, v) - variables.begin(); }

  std::vector<VariableId> variables;
  Model model;
};

// Appends a copy of a complete column, with `holes` missing if that is not null.
void append_with_holes(const Column& column, const Word* holes, Columns& out) {
  const std::span<Word> words = out.add(column.levels, holes != nullptr);
  std::copy_n(column.words, column.word_count(), words.begin());
  for (std::size_t w = 0; holes != nullptr && w < words.size(); ++w) {
    const Word hole = holes[w % column.plane_size];
    words[w] = w < column.word_count() ? words[w] & ~hole : hole;
  }
}

Columns redraw(const TermSet& terms, std::span<const double> parameters, const Columns& drawn,
               const TiedRows& tied, std::uint64_t seed) {
  const Surroundings around(terms, parameters, tied);
  Columns reopened(drawn.rows());
  for (const VariableId v : around.variables)
    append_with_holes(drawn[v], tied.contains(v) ? tied.at(v).data() : nullptr, reopened);
  const CompletionRequest request{.draw = true, .sweeps = 50, .max_cells = HUGE_VAL, .seed = seed};
  const Columns redrawn = complete_rows(around.model, reopened, request).columns;

  Columns result(drawn.rows());
  for (VariableId v = 0; v < drawn.size(); ++v)
    append_with_holes(tied.contains(v) ? redrawn[around.place(v)] : drawn[v], nullptr, result);
  return result;
}

}  // namespace

Columns draw_missing(const TermSet& terms, std::span<const double> parameters, const Columns& data,
                     const Columns* previous, int sweeps, std::uint64_t seed) {
  const Columns drawn = impute(terms, parameters, data, previous, sweeps, seed);
  const TiedRows tied = find_tied_rows(terms, parameters, kStrongTie, plane_words(data.rows()),
                                       [&](VariableId v) { return data[v].missing(); });
  return tied.empty() ? drawn : redraw(terms, parameters, drawn, tied, ~seed);
}

std::optional<Columns> redraw_frozen(const TermSet& terms, std::span<const double> parameters,
                                     const Columns& rows, std::uint64_t seed) {
  constexpr std::size_t kMaxTiedParameters = 300;
  const std::vector<Word> all = Weighting(rows.rows(), {}).used;
  const TiedRows tied =
      find_tied_rows(terms, parameters, kFrozenTie, all.size(), [&](VariableId) { return all.data(); });
  std::size_t size = 0;
  for (const auto& [v, open] : tied) size += terms.parameters_with(v);
  if (size == 0 || size > kMaxTiedParameters) return std::nullopt;
  return redraw(terms, parameters, rows, tied, seed);
}

}  // namespace hopfit

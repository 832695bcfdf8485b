#include "inference/draw_missing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/weighting.hpp"
#include "inference/completion.hpp"
#include "inference/gibbs.hpp"
#include "model/model_part.hpp"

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
  std::vector<bool> chosen(drawn.size());
  for (const auto& [v, rows] : tied) chosen[v] = true;
  ModelPart around(terms, parameters, chosen);
  Model model;
  model.terms = std::move(around.terms);
  model.parameters = std::move(around.parameters);
  const auto place = [&](VariableId v) {
    return std::ranges::lower_bound(around.variables, v) - around.variables.begin();
  };
  Columns reopened(drawn.rows());
  for (const VariableId v : around.variables)
    append_with_holes(drawn[v], tied.contains(v) ? tied.at(v).data() : nullptr, reopened);
  const CompletionRequest request{.draw = true, .sweeps = 50, .max_cells = HUGE_VAL, .seed = seed};
  const Columns redrawn = complete_rows(model, reopened, request).columns;

  Columns result(drawn.rows());
  for (VariableId v = 0; v < drawn.size(); ++v)
    append_with_holes(tied.contains(v) ? redrawn[place(v)] : drawn[v], nullptr, result);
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

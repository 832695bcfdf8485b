#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "data/indicators.hpp"
#include "data/weighting.hpp"
#include "model/coding.hpp"
#include "model/graph.hpp"
#include "structure/design_effect.hpp"
#include "structure/sliced_values.hpp"

namespace hopfit {

inline constexpr VariableId kNoPartner = ~VariableId{0};
inline constexpr std::uint32_t kAnyDegree = ~0U;

/// A term that holds a given vertex, named by its other variables: one, or two in ascending order.
struct Partners {
  VariableId first = kNoPartner, second = kNoPartner;

  bool is_pair() const { return second == kNoPartner; }  ///< the term is an edge
  bool holds(VariableId v) const { return first == v || second == v; }
  auto operator<=>(const Partners&) const = default;
};

/// What every vertex's search obeys.
struct SearchRules {
  double least_evidence = 5;  ///< a term with less is not kept
  std::uint32_t max_degree = kAnyDegree;
  bool three_way = false;
  Generators required{}, forbidden{};  ///< every two variables of a set are an edge
  Ragged<double> scores{};             ///< by variable and level, for trends; none where levels have no order
  std::vector<VariableId> hidden{};    ///< these neither search nor are found
  std::vector<Scale> scales{};         ///< by variable, if some variable's edges are products of its scores

  template <class Archive>
  void transfer(Archive& archive) {
    archive(least_evidence, max_degree, three_way, required, forbidden, scores, hidden, scales);
  }
};

/// All columns in the form that the searches read. Many threads may share it.
struct SearchData {
  SearchData(Columns all_columns, const RowWeights& weights, SearchRules search_rules);
  SearchData(const SearchData&) = delete;
  SearchData& operator=(const SearchData&) = delete;

  std::size_t size() const { return columns.size(); }
  std::size_t words() const { return weighting.used.size(); }
  /// The planes of a variable's levels from 1 on, in which a missing value counts as the baseline.
  Planes level_planes(VariableId v) const { return indicators.of(v); }
  /// Empty if the levels have no order.
  std::span<const double> scores(VariableId v) const;
  /// The number of products of the partners' level planes.
  std::size_t feature_count(Partners partners) const;
  /// Each such product's coefficient in the product of the partners' scores. Empty if one has none.
  std::vector<double> trend_of(Partners partners) const;
  /// Null if the variable has few planes.
  const KeyedPlanes* keys_of(VariableId v) const;
  bool allows(VariableId a, VariableId b) const;

  Columns columns;
  Weighting weighting;
  DesignEffect design_effect;
  SearchRules rules;
  Graph required, forbidden;
  Indicators indicators;
  Ragged<const Word*> planes;  ///< by variable: its missing rows, if it has any, and then its level planes
  std::vector<KeyedPlanes> keyed;  ///< the same, of the variables that have many
  Frequencies frequencies;         ///< among a variable's observed values
  std::vector<double> observed_shares;
  std::vector<double>
      binary_shares;                ///< the frequency of level 1 if a variable has just one plane, else zero
  std::vector<bool> varies;         ///< whether two of its levels are observed, and it is not hidden
  bool has_uneven_weights = false;  ///< so that rounding to the heavy rows would lose the light ones
};

}  // namespace hopfit

#pragma once

#include <span>
#include <vector>

#include "inference/elimination.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// A model cut at separators that are terms. Its likelihood is then the product of the pieces' likelihoods
/// over the separators' saturated ones, and each piece is maximised alone, with the terms that lie within it.
struct Pieces {
  /// Cuts along `elimination`, but nowhere in a component that has a variable in `keep_whole`.
  Pieces(const TermSet& terms, const Elimination& elimination, std::vector<bool> keep_whole);

  std::size_t size() const { return separators.size(); }
  /// Its own variables and its separator's, ascending.
  std::vector<VariableId> variables(const TermSet& terms, std::size_t piece) const;
  /// The term of all its variables, if it has a closed form; otherwise kNoTerm.
  TermId saturating_term(const TermSet& terms, std::size_t piece) const;

  Ragged<VariableId> own;          ///< each variable belongs to one piece
  std::vector<TermId> separators;  ///< what joins it to the earlier pieces; kNoTerm for a component's first
  std::vector<bool> is_whole;      ///< it is a component that was kept whole
  std::vector<double> cells;       ///< in its part of the junction tree
};

/// The sets of variables that inference must hold together: the generators, and the impossible cells' sets.
Ragged<VariableId> joint_scopes(const TermSet& terms, std::span<const ImpossibleCells> impossible);

}  // namespace hopfit

#pragma once

#include <span>
#include <vector>

#include "model/distribution.hpp"

namespace hopfit {

/// A distribution as a product of tables, the form that inference and the UAI format use.
struct Factors {
  std::vector<std::uint32_t> levels;
  Ragged<VariableId> scopes;
  Ragged<double> logs;  ///< each table, last variable fastest; minus infinity in an impossible cell
  double log_constant = 0;
  /// The level of each variable that is constant or observed, and so in no scope; kMissingLevel for the rest.
  std::vector<Level> fixed;
};

/// One table for each generator and each other set with impossible cells. Scopes are ascending and distinct.
/// The tables are sums of sum-to-zero terms, which keeps a hub's from being extreme.
Factors to_factors(const Distribution& model);

/// The model of any product of tables, whatever their scopes' order. `factors.fixed` is not read.
Distribution from_factors(std::vector<Variable> variables, const Factors& factors);

/// The factors with variables fixed at their levels in `evidence`, which is empty or has kMissingLevel for
/// the free ones. Their sum over states is the evidence's share of Z.
Factors condition(const Factors& factors, std::span<const Level> evidence);

/// The model with finite weights instead: an impossible cell is at least e^penalty times rarer than a
/// possible one that differs from it in one variable.
Distribution soften(const Distribution& model, double penalty);

/// The cells of factor `f` as a table over `axes`, in that order.
/// Its other variables take their levels in `at`.
void slice(const Factors& factors, std::size_t f, std::span<const VariableId> axes, std::span<const Level> at,
           std::vector<double>& table);

}  // namespace hopfit

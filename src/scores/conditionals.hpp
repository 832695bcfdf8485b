#pragma once

#include <vector>

#include "scores/basis.hpp"
#include "scores/vertex_likelihood.hpp"

namespace hopfit {

/// A variable's conditional likelihood, and where its coefficients are in the basis.
struct Conditional {
  VariableId vertex;
  std::vector<std::size_t> coefficients;
  VertexLikelihood likelihood;
};

/// One for each variable that varies. They keep references to the rows.
std::vector<Conditional> conditionals_of(const ScoreBasis& basis, const UnpackedRows& rows);

}  // namespace hopfit

#pragma once

#include <vector>

#include "model/term_set.hpp"

namespace hopfit {

/// The terms that hold a chosen variable, with their subterms, over their own variables renumbered from 0.
/// Given the others, the chosen variables have the same distribution as in the whole model.
struct ModelPart {
  ModelPart(const TermSet& whole, const std::vector<bool>& chosen);

  std::vector<VariableId> variables;  ///< their numbers in the whole model, ascending
  std::vector<bool> is_border;        ///< not chosen
  TermSet terms;
  std::vector<TermId> origins;  ///< the terms' numbers in the whole model
};

}  // namespace hopfit

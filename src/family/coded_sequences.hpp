#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "family/family.hpp"
#include "hopfit/family.hpp"

// From sequences to their letters at a model's sites, and back.
namespace hopfit {

/// Those of an alignment's sequences that have only known letters, anywhere in them, as in plmc.
struct CodedSequences {
  LetterMatrix kept;
  std::vector<bool> is_kept;  ///< for each of the alignment's
  std::string dropped;        ///< the first few of the others, with a letter of each; empty if there are none

  std::size_t dropped_count() const { return is_kept.size() - kept.rows(); }
};

/// The sites and sequences of a family that is still to be fitted. Each sequence has one neighbour, or none
/// if it is dropped. Throws InputError.
Family code_family(const Alignment& alignment, const FamilyOptions& options, FitSummary& summary);

/// For sequences with a column for each site, for each column of the fitted alignment, or for each residue
/// of its focus. Throws InputError, also if none is kept, or if it is unclear which of those they have.
CodedSequences code_for(const Sites& sites, const Alignment& alignment);

/// From data of the model's variables. A missing value is a gap, and so is a level past the letters.
LetterMatrix letters_in(const Sites& sites, const Dataset& data);
/// Named by their numbers.
Alignment spelled(const Sites& sites, const LetterMatrix& sequences);

}  // namespace hopfit

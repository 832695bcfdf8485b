#pragma once

#include "family/family.hpp"
#include "family/match_columns.hpp"

namespace hopfit {

/// The columns in which the focus has a residue, or all of them. Throws InputError.
Sites choose_sites(const Alignment& alignment, const MatchColumns& columns, const FamilyOptions& options,
                   FitSummary& summary);

}  // namespace hopfit

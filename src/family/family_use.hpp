#pragma once

#include "fit/model_content.hpp"
#include "hopfit/family.hpp"

// The operations that a family has in its own way. They throw InputError.
namespace hopfit {

inline constexpr std::string_view kPoorGenerator =
    "a pseudo-likelihood fit is a poor generator: its sequences need not have the alignment's frequencies. "
    "Fit it again with --refine";

/// Evidence is each site's level, or kMissingLevel.
Draws sample_family(const ModelContent& content, std::uint64_t rows, const std::vector<Level>& evidence,
                    const Computing& computing);

/// The variables to read data for: an ignored gap is one more level.
std::vector<Variable> variables_with_gap(const ModelContent& content);
/// From data of those variables.
Scores score_family(const ModelContent& content, const LoadedData& loaded);
Scores score_family(const ModelContent& content, const Alignment& sequences);

}  // namespace hopfit

#pragma once

#include <span>
#include <string>
#include <vector>

#include "estimate/merge.hpp"
#include "hopfit/frame.hpp"
#include "hopfit/model.hpp"

// What users see of a model with scores.
namespace hopfit {

class ScoreBasis;

/// A summary shows this many parameters or coefficients whole, and of more only the clearest few.
inline constexpr std::size_t kWhollyShownParameters = 40, kClearestParameters = 8;

/// Of an interaction. Without scores, that of its parameters.
std::size_t coefficient_count(std::span<const Variable> variables, std::span<const VariableId> term);

/// coefficients.csv: one row for each coefficient of an interaction.
Frame coefficient_frame(std::span<const Variable> variables, const ScoreBasis& basis, const Estimates& raw);

/// Sets the summary's count of parameters, and its highlights, which are the linear coefficients.
/// Does nothing unless the frame has the columns of coefficients.csv.
void summarise_coefficients(const Distribution& model, const Frame& coefficients, FitSummary& summary);

void note_scores(std::span<const Variable> variables, std::vector<std::string>& notes);

}  // namespace hopfit

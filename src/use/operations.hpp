#pragma once

#include <span>
#include <vector>

#include "fit/model_content.hpp"
#include "hopfit/use.hpp"
#include "inference/sampling/draw_sample.hpp"

// The operations of hopfit/use.hpp, once their inputs have been matched with the model. Evidence is each
// variable's level, or kMissingLevel. All throw InputError.
namespace hopfit {

Draws sample(const ModelContent& content, std::uint64_t rows, const std::vector<Level>& evidence,
             const Computing& computing);
Scores score(const ModelContent& content, const LoadedData& loaded, const Computing& computing);
Imputation impute(const ModelContent& content, const LoadedData& loaded, bool draw,
                  const Computing& computing);
QuerySummary query(const ModelContent& content, const std::vector<Level>& evidence,
                   std::span<const VariableId> joint, bool most_probable, const Computing& computing);

/// Refuses no rows, and more than the machine's memory holds.
void require_room_for_rows(const TermSet& terms, std::uint64_t rows);
SampleSummary summarise_sample(const Distribution& model, const Sample& drawn);
Draws as_draws(const Distribution& model, const Sample& drawn);

/// The cells of junction tree that `memory` gigabytes hold, or fewer if this process may not take so much.
double cells_in(double memory);
/// Refuses a second level for the variable, in a message that starts with `place`.
void add_evidence(const Distribution& model, VariableId v, Level level, std::string_view place,
                  std::vector<Level>& evidence);
std::vector<Level> evidence_of(const Distribution& model, const Cell& given);
/// Each variable that the evidence fixes, and its level.
Cell name_evidence(std::span<const Level> evidence, const Distribution& model);
/// The variables of these names, without repeats.
std::vector<VariableId> variables_named(const Distribution& model, std::span<const std::string> names,
                                        std::string_view place);

}  // namespace hopfit

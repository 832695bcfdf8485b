#pragma once

#include "fit/model_content.hpp"
#include "learn/learner.hpp"

// The steps of learn(), for the driver that reads files and keeps a checkpoint.
namespace hopfit {

void add_validation_notes(const LoadedData& held_out, std::vector<std::string>& notes);

/// Selects, refits and resamples. The time of each step is added to the object `seconds`.
ModelContent learn_model(const Learner& learner, const std::optional<LoadedData>& held_out,
                         std::span<const std::string> data_notes, Json& seconds);

LearnSummary describe_graph(const TermSet& terms);

}  // namespace hopfit

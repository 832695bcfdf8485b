#pragma once

#include "api/resumable_output.hpp"
#include "fit/model_content.hpp"

namespace hopfit {

/// The extra files that any fit to these data may write.
std::vector<std::string> extras_of_fit(const DataOptions& data);

/// Writes the folder of a run that has just ended, and puts it in place. `seconds` is an object of timings,
/// to which the writing's own is added.
void save_run(const ModelContent& content, const Json& settings, const Session& session, Json seconds,
              ResumableOutput& output);

}  // namespace hopfit

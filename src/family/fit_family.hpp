#pragma once

#include <map>
#include <string>

#include "family/family.hpp"
#include "fit/model_content.hpp"
#include "hopfit/family.hpp"

namespace hopfit {

/// Throws InputError.
void check_options(const FamilyOptions& options);
/// Everything that can change the model, for a checkpoint to compare.
std::map<std::string, std::string> identity_of(const Family& coded, const FamilyOptions& options);
/// Weighs and fits what code_family() gave. `settings` are for the record of the run.
ModelContent fit_family(Family family, FitSummary summary, const FamilyOptions& options,
                        const Json& settings);

}  // namespace hopfit

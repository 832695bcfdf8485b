#pragma once

#include "family/family.hpp"
#include "fit/model_content.hpp"

// A family as a Model.
namespace hopfit {

/// Holds the family as it is: `model` has no pairs and no parameters. `summary` has the notes and warnings.
ModelContent family_content(Family family, FitSummary summary);
/// The same with the terms and parameters, in baseline coding. Throws InputError past their limit.
ModelContent with_terms(ModelContent content);

/// Throws InputError for any other model, saying that `purpose` needs one.
const Family& family_of(const ModelContent& content, std::string_view purpose);

}  // namespace hopfit

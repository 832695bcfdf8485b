#pragma once

#include "fit/model_content.hpp"
#include "hopfit/family.hpp"

namespace hopfit {

/// Throws InputError.
MutantEffects mutants(const ModelContent& content, const MutantQuery& query);

}  // namespace hopfit

#pragma once

#include "hopfit/family.hpp"
#include "options/option_table.hpp"

namespace hopfit {

void add_family_options(OptionTable& command, FamilyOptions& options);
/// The options of a call on values, as run.json records them.
Json settings_of(FamilyOptions options);

}  // namespace hopfit

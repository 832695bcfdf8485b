#pragma once

#include <map>
#include <string>
#include <vector>

#include "hopfit/learn.hpp"
#include "input/loaded_data.hpp"
#include "model/distribution.hpp"
#include "structure/search_data.hpp"

// From the user's options to the rules of the search. Everything throws InputError.
namespace hopfit {

/// What can be checked before any file is read.
void check_selection(const SelectionOptions& options, bool validates);

/// Adds any notes on the required and forbidden edges.
SearchRules search_rules(const SelectionOptions& selection, const SelectionInputs& inputs,
                         LoadedData& loaded);

/// Everything here that can change the result, for a checkpoint to compare.
std::map<std::string, std::string> identity_of(const SelectionOptions& options, const SearchRules& rules,
                                               const std::vector<ImpossibleCells>& zeros);

}  // namespace hopfit

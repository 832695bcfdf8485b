#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// The names of a model folder's files, for those who write, read, replace and speak of them.
namespace hopfit {

/// These describe one model, so none of them may outlive it.
inline constexpr std::array kModelFiles = {"variables.csv", "parameters.csv", "edges.csv",
                                           "regions.csv",   "run.json",       "impossible.csv"};

/// Tables that only some runs write. Users give their own files these names too, so one belongs to the model
/// only if run.json lists it.
inline constexpr std::array kExtraTables = {"evidence.csv",     "validation.csv", "bootstrap.csv",
                                            "stability.csv",    "nodes.csv",      "differences.csv",
                                            "coefficients.csv", "contacts.csv"};

/// What a family of sequences has in place of parameters.csv. run.json lists them too.
inline constexpr const char *kFieldsFile = "fields.npy", *kCouplingsFile = "couplings.npy",
                            *kSequencesFile = "sequences.npy", *kNeighboursFile = "neighbours.npy";
inline constexpr std::array kFamilyArrays = {kFieldsFile, kCouplingsFile, kSequencesFile, kNeighboursFile};

template <class... Lists>
bool is_listed_file(std::string_view name, const Lists&... lists) {
  return ((std::ranges::count(lists, name) > 0) || ...);
}

}  // namespace hopfit

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/distribution.hpp"

// The model format of the UAI inference competitions. Readers throw InputError, naming `source` and the line.
namespace hopfit {

/// A MARKOV or BAYES network, whose variables and levels are named 0, 1, ...
Distribution parse_uai(std::string_view text, std::string_view source);

/// A count, then that many pairs of a variable's and a level's number.
/// Returns each variable's level, or kMissingLevel.
std::vector<Level> parse_uai_evidence(std::string_view text, std::string_view source, const TermSet& terms);

/// Writes a MARKOV network with the same log Z. Scopes descend and numbers have no exponents, which is still
/// standard, and is the only form that both pyAgrum and pgmpy read correctly.
void write_uai(const Distribution& model, const std::filesystem::path& path);

}  // namespace hopfit

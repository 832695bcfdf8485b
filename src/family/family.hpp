#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dense/potts_model.hpp"
#include "text/json.hpp"

namespace hopfit {

/// The version of a family's model folder.
inline constexpr int kFamilyFolderFormat = 2;

/// The sequence that chooses the sites and numbers them. All is empty if there is none.
struct Focus {
  std::string name;
  std::string residues;  ///< in capitals and without gaps, those that are no site included
  int start = 1;         ///< the position of the first

  bool has(std::int64_t position) const {
    return position >= start && position - start < std::ssize(residues);
  }
  char at(std::int64_t position) const { return residues[position - start]; }
};

/// Which columns of an alignment were fitted, and how their letters are coded.
struct Sites {
  std::string letters;                 ///< by level; a gap that is a level comes first
  std::size_t width = 0;               ///< the alignment's columns, without those of insertions
  std::vector<std::size_t> columns{};  ///< each site's among them, from 0
  std::vector<int> positions{};        ///< each site's number, ascending
  Focus focus{};

  std::size_t size() const { return columns.size(); }
  /// A gap without a focus.
  char focus_letter(std::size_t site) const {
    return focus.residues.empty() ? '-' : focus.at(positions[site]);
  }
  /// Such as "C14", or "14" without a focus.
  std::string label(std::size_t site) const {
    return (focus.residues.empty() ? "" : std::string{focus_letter(site)}) + std::to_string(positions[site]);
  }
};

/// How a family was fitted.
struct FamilyFit {
  double identity = 0;  ///< zero for equal weights
  double field_ridge = 0, coupling_ridge = 0;
  double objective = 0;
  int iterations = 0;
  bool converged = true, refined = false;
};

/// A Potts model, with the sequences that it was fitted to.
struct Family {
  Sites sites;
  LetterMatrix sequences;
  /// For each sequence that was given, one over its weight, or zero if it was dropped.
  std::vector<std::uint32_t> neighbours{};
  PottsModel potts{};
  FamilyFit fit{};

  /// One for each row of `sequences`.
  std::vector<double> weights() const;
  double effective_sequences() const;
};

/// Adds what run.json says of a family.
void record_family(const Family& family, Json& run);
/// The inverse, which leaves the arrays empty. Throws InputError.
Family family_from_record(const Json& run);
int recorded_count(const Json& value);

}  // namespace hopfit

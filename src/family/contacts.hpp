#pragma once

#include <cstdint>
#include <vector>

#include "family/family.hpp"
#include "hopfit/frame.hpp"

namespace hopfit {

/// Residues nearer than this in the sequence touch in any fold.
inline constexpr int kLeastSeparation = 6;

/// A pair of sites i < j, from 0.
struct Contact {
  std::uint32_t i = 0, j = 0;
  double score = 0;
};

/// For each pair in the model's order, the Frobenius norm F of its table, less the average product
/// correction: F_ij - mean_j(F_ij) mean_i(F_ij) / mean_ij(F_ij).
std::vector<Contact> contact_scores(const PottsModel& model);
/// Best first.
std::vector<Contact> ranked_contacts(const PottsModel& model);
/// The first `most` of those that lie kLeastSeparation or more apart.
std::vector<Contact> distant_contacts(const Family& family, std::size_t most);
/// contacts.csv.
Frame contact_table(const Family& family);

}  // namespace hopfit

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "inference/star/plan.hpp"

namespace hopfit {

/// A small binary star whose arms have at most one leaf, laid out so that eight regions of its shape can be
/// fitted side by side.
///
/// All that matters of an arm's local pattern is its *case*: which parameters count when the centre is 1,
/// which when the leaf is, and which when both are. Clamping a variable only moves parameters among these
/// three parts, or fixes their statistics.
struct StackPlan {
  static constexpr std::size_t kMaxArms = 5;
  static constexpr std::size_t kMaxParameters = 40;
  static constexpr std::uint32_t kClampedShare = 1 << 24;  ///< more than any sum of the others
  enum Part : std::uint8_t { kCentre, kLeaf, kBoth, kParts };
  /// A case adds a mean for each part, and a covariance for each pair of parts.
  static constexpr std::size_t kSummands = 9;
  static constexpr std::size_t covariance_of(std::size_t a, std::size_t b) {
    return kParts + (a < b ? triangle(b) + a : triangle(a) + b);
  }
  /// Where a row starts in a packed lower triangle.
  static constexpr std::size_t triangle(std::size_t row) { return row * (row + 1) / 2; }

  /// A local pattern's key is spelt by the planes of `variables`: the buffer's, any leaf, and the centre.
  struct Arm {
    std::vector<VariableId> variables;
    std::uint16_t all_free = 0;           ///< the key's bits that a table without clamps leaves out
    std::vector<std::uint16_t> case_of;   ///< by key
    std::vector<std::uint32_t> share_of;  ///< by key: its part in the sum that numbers a combination
    std::vector<std::uint64_t> fixed;     ///< by key: a bit for each parameter whose statistic is fixed at 1
    std::vector<std::uint16_t> parameters;
    std::size_t first_case = 0, cases = 0;  ///< those in which the centre is free
  };

  /// Empty unless the star is of this kind, and so small that even one region loses little by the lanes.
  /// It must be within kMaxParameters.
  static std::optional<StackPlan> of(const TermSet& terms, std::size_t first_parameter, const StarPlan& star,
                                     bool has_clamps);

  std::size_t case_count() const { return parts.size() / kParts; }

  std::size_t parameters = 0;
  std::vector<Arm> arms;
  std::size_t free_cases = 0;    ///< these come first, and those with a clamped centre after them
  std::size_t combinations = 1;  ///< of one free case from each arm, up to a power of two
  Ragged<std::uint16_t> parts;   ///< by case, then part: its parameters
  Ragged<std::uint16_t> uses;    ///< by parameter: the places in `parts` of the free cases that have it
  /// The cases' summands that add up to each entry of the packed information, and then to each mean.
  Ragged<std::uint16_t> sums;
  /// By free case: where its pairs with the earlier arms' cases start. Then their number.
  std::vector<std::uint32_t> pair_starts{0};
};

}  // namespace hopfit

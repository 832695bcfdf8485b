#pragma once

#include <cstdint>
#include <vector>

#include "inference/conditional/conditional_moments.hpp"
#include "inference/star/plan.hpp"

namespace hopfit {

/// Which local pattern of each arm goes with each of a table's patterns. It holds no counts. Reusable.
///
/// A *row* is a pattern in which the centre is free. A *line* has a number for each of an arm's local
/// patterns, and is padded to whole octets.
class StarTable {
 public:
  struct Arm {
    std::size_t patterns = 0, line = 0;
    std::vector<std::uint16_t> local;          ///< by row, padded to whole octets
    std::vector<std::uint32_t> sorted;         ///< the rows, by local pattern
    std::vector<std::uint32_t> starts;         ///< of each local pattern in `sorted`, and then its end
    std::vector<std::uint16_t> clamped_local;  ///< in step with `clamped`
    AlignedDoubles covariates;                 ///< a line of 0 and 1 for each
    AlignedDoubles allowed;                    ///< with clamps, likewise for each state of the leaves

    std::span<const std::uint32_t> rows_with(std::size_t b) const {
      return {sorted.data() + starts[b], sorted.data() + starts[b + 1]};
    }
  };

  /// `moments` has been assigned the table.
  void assign(const StarPlan& plan, const ConditionalMoments& moments);

  bool has_clamps = false;
  std::size_t rows = 0;
  std::vector<std::uint32_t> row_patterns;               ///< with clamps; otherwise every pattern is a row
  std::vector<std::pair<std::uint32_t, Level>> clamped;  ///< the other patterns, with the centre's level
  std::vector<Arm> arms;

 private:
  void add_planes(const Column& column);
  std::size_t read_keys();
  void find_rows(const Column& centre, std::size_t patterns);
  void number_local_patterns(std::size_t planes, std::size_t patterns, Arm& arm);
  void describe_local_patterns(const StarPlan::Arm& plan, const PatternPlanes& patterns, Arm& arm) const;

  std::size_t tabulated_ = 0;
  std::vector<const Word*> planes_;
  std::vector<std::uint16_t> keys_;
  std::vector<std::uint32_t> by_key_, examples_;
};

}  // namespace hopfit

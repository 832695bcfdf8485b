#pragma once

#include <span>
#include <vector>

#include "inference/star/table.hpp"

namespace hopfit {

/// What the star's kernels read and write. A row's numbers for the centre's free levels take `lanes` places.
struct StarWork {
  struct Arm {
    double* known;     ///< a line for each level of the centre: its count where it is clamped
    double* counts;    ///< a line: those of the rows
    double* features;  ///< a line for each: its factor on the way up, its count on the way down
    double* states;    ///< a line for each: p(leaves | centre)
    double* ratios;    ///< by local pattern: the arm's sum at each free level, over the baseline's
    double* masses;    ///< a line for each level of the centre: its expected count
    double* means;  ///< by octet of parameters, then local pattern: the statistics' means given the baseline
    double* changes;  ///< likewise, and then by free level: how they change with it
  };

  const StarPlan* plan = nullptr;
  const StarTable* table = nullptr;
  std::vector<Arm> arms;
  AlignedDoubles arm_memory;
  AlignedDoubles counts, inverse_counts;  ///< by row
  AlignedDoubles masses;                  ///< by row: each free level's expected count
  AlignedDoubles exponentials, scratch, sums;
};

/// The same moments as ConditionalMoments, for a star. Reuses its memory.
class StarMoments {
 public:
  /// Keeps references to both.
  void assign(const StarPlan& plan, const StarTable& table);
  /// Chooses the patterns' counts.
  void weigh(const double* counts);
  /// The kernels do not rescale, so they must not be given parameters whose products could overflow.
  bool can_take(const double* parameters) const;

  double expect(const double* parameters, double* expected);
  double inform(const double* parameters, double* expected, double* matrix, std::size_t stride);

 private:
  StarWork work_;
};

/// Writes all else that follows from the rows' counts.
void weigh_star(StarWork& work);
/// Returns the sum of count * log Z. With `informs`, leaves the information in work.sums, by column.
double run_star(StarWork& work, const double* parameters, double* expected, bool informs);

}  // namespace hopfit

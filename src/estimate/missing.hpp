#pragma once

#include <vector>

#include "data/margins.hpp"
#include "estimate/merge.hpp"

// The parts of stochastic EM: complete the data by sampling from the model, refit, and repeat.
namespace hopfit {

/// The rounds that would do if all missing values were drawn. They serve where there are no standard errors
/// to measure the noise against.
struct EmSchedule {
  explicit EmSchedule(const ColumnSummary& columns);
  int settling, kept;  ///< rounds
  int sweeps = 10;     ///< of the Gibbs sampler, in each round
};

/// Splits each incomplete row that stands for several observations, so that they are completed separately.
Dataset split_incomplete_rows(const Dataset& data);

/// Of each level but the baseline, for a variable with these frequencies and no neighbours.
std::vector<double> independence_log_odds(std::span<const double> frequencies);
/// The model in which the variables are independent, with these frequencies.
std::vector<double> independence_parameters(const TermSet& terms, const Frequencies& frequencies);

/// The Monte Carlo error at which the rounds stop, in standard errors. Another seed then moves hardly any of
/// a thousand estimates by a quarter of its error.
inline constexpr double kEmNoiseTolerance = 0.055;
/// The first are not averaged. Regions that are not shrunk seldom need more than the fewest.
inline constexpr int kSettlingEmRounds = 2, kFewestEmRounds = 5, kMaxEmRounds = 200;

/// Averages the rounds' estimates, and widens their standard errors by the variance between them. The earlier
/// rounds are dropped if that makes the average less noisy, as it does if they had not settled.
class RoundAverage {
 public:
  /// Keeps a reference to `terms`.
  explicit RoundAverage(const TermSet& terms) : terms_(terms) {}

  void add(const Estimates& round);
  /// The largest Monte Carlo error of a determined parameter, in its standard errors. Needs two rounds.
  double noise() const { return noise_of(kept_); }
  Estimates finish();

 private:
  struct Window {
    void add(const Estimates& round);

    int rounds = 0;
    std::vector<double> means, squared_deviations, variance_sums;
  };
  struct Variances {
    double sampling, monte_carlo;
  };

  Variances variances_of(const Window& window, TermId term, std::size_t parameter) const;
  double noise_of(const Window& window) const;

  const TermSet& terms_;
  int rounds_ = 0;
  Window kept_, recent_;
  Estimates worst_;  // the statuses and outcomes of all rounds
};

/// Whether most of the n observations lack the variable, and under 5 sqrt(n) have it.
bool is_seldom_seen(const Dataset& data, const Weighting& weighting, VariableId v);

/// By variable: whether it is too faint to be summed out. It is seldom seen,
/// and fewer than two of its interactions are clear in `summed_out`. Chance correlations among its
/// neighbours then rival what is seen of it. The likelihood explains them by it, is far from quadratic, and
/// gives intervals that cover as little as 87%.
std::vector<bool> find_faint_variables(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                                       const std::vector<bool>& has_missing, const Estimates& summed_out);

/// Marks as `boundary` what rests on a cell that no row was seen in: completed values would hide that.
/// The columns, if they are `loaded` already, spare most of the reading.
void mark_unobserved(const TermSet& terms, const Dataset& data, const Weighting& weighting,
                     std::vector<Status>& statuses, const Columns& loaded = {});

}  // namespace hopfit

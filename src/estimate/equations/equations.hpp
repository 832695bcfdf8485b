#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "data/margins.hpp"
#include "estimate/equations/tiled_chains.hpp"
#include "estimate/merge.hpp"
#include "estimate/prior.hpp"
#include "inference/missing/missing_draws.hpp"

namespace hopfit {

/// Keeps a model's parameters to theta = A beta, so that only the equations of beta need hold.
class Restriction {
 public:
  virtual ~Restriction() = default;
  /// A gradient in theta that A' takes to that of the prior's penalty.
  virtual std::vector<double> pull(std::span<const double> parameters) = 0;
  /// From a block of rows. Called before step().
  virtual double choose_step_length(const Columns& rows) = 0;
  /// The change in theta that follows a gradient in theta.
  virtual std::vector<double> step(std::span<const double> gradient, double length) const = 0;
};

/// The likelihood equations, which the maximum alone satisfies: under the model, each feature has its mean in
/// the data, less the prior's pull over the number of observations. Missing values are completed from the
/// model.
class Equations {
 public:
  /// Keeps references to the first four. The prior of `options` holds for the terms of each variable whose
  /// region was fitted under it.
  Equations(const TermSet& model_terms, const Dataset& data, const Weighting& weighting,
            const ColumnSummary& summary, const EstimatorOptions& options,
            std::span<const RegionOutcome> regions);
  Equations(const Equations&) = delete;
  Equations& operator=(const Equations&) = delete;

  /// Draws the missing values again, if there are any, in a sample of `most_rows` rows if there are more.
  /// Call it before the members below.
  void complete(std::span<const double> parameters, std::size_t most_rows, std::uint64_t seed);

  /// The features' means in the data.
  const std::vector<double>& means() const { return means_; }
  /// How many independent rows those means are worth.
  double rows_behind_means() const { return std::min(worth_, rows_in_sample_); }
  /// As many rows as would have the noise that drawing rows and missing values adds to those means.
  double rows_behind_draws() const { return std::min(total_ / most_missing_, rows_in_sample_); }
  /// The means that a model with these parameters should have.
  std::vector<double> targets(std::span<const double> parameters);
  /// What the prior adds to the curvature in a term's parameters, for each observation.
  double prior_curvature(TermId term) const { return prior_ ? prior_->strength(term) / total_ : 0; }
  /// Complete rows, spread evenly over the data.
  Columns rows(std::size_t count, std::uint64_t seed) const;
  /// Null if the model does not fall into tiles.
  const TiledChains* tiles();
  /// Runs `work`, which moves this model's chains, with the threads that suit its size.
  void with_threads(const std::function<void()>& work) const;

  /// The latest completion, which the next goes on from.
  void transfer(ByteWriter& writer) const;
  void transfer(ByteReader& reader);

  const TermSet& terms;
  const Frequencies& frequencies;
  Restriction* restriction = nullptr;  ///< if there is one, its prior holds in place of any other

 private:
  void choose_rows_to_complete(std::size_t most_rows, std::uint64_t seed, const Columns& start);
  void measure_completed_rows();

  const Dataset& data_;
  const Weighting& weighting_;
  double most_missing_;  // of any variable, as a share
  bool has_missing_ = most_missing_ > 0;
  double total_;
  double worth_;  // in independent rows, which is less if clusters made the errors grow
  double rows_in_sample_ = HUGE_VAL;
  std::vector<double> means_;
  Frequencies uniform_;
  std::optional<GaussianPrior> prior_;
  std::optional<std::unique_ptr<TiledChains>> tiles_;  // cut when first wanted
  // With missing values: the rows that are completed, and their latest completion.
  std::size_t most_rows_ = 0;
  std::uint64_t rows_seed_ = 0;
  std::optional<MissingDraws> draws_;
  Columns completed_;
  Dataset completed_data_;
  std::optional<Weighting> completed_weighting_;
};

}  // namespace hopfit

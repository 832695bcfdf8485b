#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/marginal_table.hpp"
#include "inference/conditional/conditional_kernels.hpp"

namespace hopfit {

/// A tape is not made where features times cells pass this.
inline constexpr double kMaxTapeSize = 2e6;

/// A region's variables and terms, with the plans of inference on them. For one thread at a time.
struct ConditionalModel {
  /// The terms that lie wholly in the buffer must come first.
  ConditionalModel(TermSet region_terms, std::vector<bool> interior_variables,
                   std::span<const ImpossibleCells> impossible = {})
      : terms(std::move(region_terms)),
        interior(std::move(interior_variables)),
        plan(terms, interior, impossible) {}

  TermSet terms;
  std::vector<bool> interior;
  ConditionalPlan plan;
  mutable std::optional<CovarianceTape> tape;  ///< made on first use
  /// Tells it from a model that once had the same address.
  std::shared_ptr<const char> identity = std::make_shared<const char>();
};

/// The moments of a region's statistics under p(interior | buffer), summed over a table's patterns.
/// Parameters are those that touch the interior, and `counts` are the patterns'. Reuses its memory.
class ConditionalMoments {
 public:
  /// Keeps a reference to `model`. Returns false if it and the patterns are those of the last call.
  bool assign(const ConditionalModel& model, const MarginalTable& table);

  /// Writes each statistic's expectation, and returns the sum of count * log Z(pattern).
  double expect(const double* counts, const double* parameters, double* expected);
  /// Also writes the upper triangle of their covariance, the information, into a matrix of zeros.
  double inform(const double* counts, const double* parameters, double* expected, double* matrix,
                std::size_t stride);
  /// Each feature's probability, by pattern and then feature.
  std::span<const double> feature_means(const double* parameters) {
    return means_over(*patterns_for(nullptr), parameters);
  }

  const PatternPlanes& patterns() const { return patterns_; }
  /// The same, with `holding` listed.
  const PatternPlanes& listed_patterns() {
    if (patterns_.holding.empty()) list_holding_covariates();
    return patterns_;
  }
  /// As MarginalTable::pattern_columns() gives them.
  std::span<const Column> pattern_columns() const { return columns_; }

 private:
  void mark_allowed_levels();
  void list_holding_covariates();
  const PatternPlanes* patterns_for(const CovarianceTape* tape);
  std::span<const double> means_over(const PatternPlanes& patterns, const double* parameters);
  void list_active_parameters(std::size_t pattern);
  void clamp_each_feature(std::size_t pattern);
  void inform_by_clamping(const double* counts, const double* parameters, double* matrix, std::size_t stride);

  const ConditionalModel* model_ = nullptr;
  std::shared_ptr<const char> identity_;
  std::vector<Word> planes_;
  std::vector<Column> columns_;
  Indicators indicators_;
  PatternPlanes patterns_, clamped_;
  AlignedDoubles memory_, sums_;
  std::vector<double> means_, ones_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> active_;
};

}  // namespace hopfit

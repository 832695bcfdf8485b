#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "estimate/merge.hpp"
#include "fit/fit_context.hpp"
#include "hopfit/session.hpp"
#include "model/batch_job.hpp"
#include "region/partition.hpp"

namespace hopfit {

inline constexpr std::string_view kFitJobKind = "fit";

/// The master's side of the local fits: it partitions the vertices, describes each batch's regions, and
/// merges.
class FitJob final : public BatchJob {
 public:
  /// Keeps a reference to `context`.
  explicit FitJob(const FitContext& context);

  /// Chooses the rows to fit: the context's, or a completion of `observed`. Keeps references to the first
  /// two.
  void use(const Dataset& data, const Weighting& weighting, Columns observed = {});
  /// Sets RegionRules::stands_alone, for the later fits.
  void set_apart(std::vector<bool> variables) { rules_.stands_alone = std::move(variables); }
  /// Makes the later fits keep the prior wherever these regions had it, or nowhere if there are none.
  void keep_priors(std::span<const RegionOutcome> regions);
  /// Fits every region and merges.
  Estimates fit(Session& session, bool wants_statuses = true);

  const RegionRules& rules() const { return rules_; }
  std::span<const VariableId> vertices(std::size_t batch) const { return partition_.batches[batch]; }

  std::string_view kind() const override { return kFitJobKind; }
  std::size_t batch_count() const override { return partition_.costs.size(); }
  double cost(std::size_t batch) const override { return partition_.costs[batch]; }
  bool is_brief() const override;
  Bytes run(std::size_t batch) const override;
  Bytes request(std::size_t batch) const override;
  void accept(std::size_t batch, std::span<const std::byte> result) override;

 private:
  RegionBatch plan(std::size_t batch) const;
  Columns observed_columns(const RegionBatch& regions) const;
  bool ships_tables() const;

  const FitContext& context_;
  RegionOptions options_;
  RegionRules rules_;
  Partition partition_;
  const Dataset* data_ = nullptr;
  const Weighting* weighting_ = nullptr;
  Columns observed_;
  std::optional<Merger> merger_;
  mutable std::mutex planners_mutex_;
  mutable std::vector<std::unique_ptr<BatchPlanner>> idle_planners_;
};

}  // namespace hopfit

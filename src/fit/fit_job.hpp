#pragma once

#include <optional>
#include <vector>

#include "estimate/merge.hpp"
#include "fit/fit_context.hpp"
#include "fit/fit_request.hpp"
#include "fit/scratch_pool.hpp"
#include "hopfit/session.hpp"
#include "model/batch_job.hpp"
#include "region/partition.hpp"

namespace hopfit {

/// Under EM, the rows that are completed.
struct ObservedRows {
  Columns columns;
  std::shared_ptr<const ColumnSource> source;  ///< that they were loaded from
};

/// The master's side of the local fits: it partitions the vertices, hands the batches out, and merges.
class FitJob final : public BatchJob {
 public:
  /// Keeps a reference to `context`.
  explicit FitJob(const FitContext& context);

  /// Chooses the rows to fit: the context's, or a completion of `observed`. Keeps references to the first
  /// two. The rest is sent again only if `weighting` is another object.
  void use(const Dataset& data, const Weighting& weighting, ObservedRows observed = {});
  /// Sets RegionRules::stands_alone, for the later fits.
  void set_apart(std::vector<bool> variables);
  /// Makes each later fit start its regions where the one before left them, or afresh.
  void carry_starts_over(bool carries);
  /// Makes the later fits keep the prior wherever these regions had it, or nowhere if there are none.
  void keep_priors(std::span<const RegionOutcome> regions);
  /// What a fit finds besides the estimates. See RegionOptions.
  enum class Detail : std::uint8_t { kCheapErrors, kErrors, kStatuses };
  /// Fits every region and merges.
  Estimates fit(Session& session, Detail detail = Detail::kStatuses);

  const RegionRules& rules() const { return rules_; }
  std::span<const VariableId> vertices(std::size_t batch) const { return partition_.batches[batch]; }

  std::string_view kind() const override { return fit_job_kind(); }
  std::size_t batch_count() const override { return partition_.costs.size(); }
  double cost(std::size_t batch) const override { return partition_.costs[batch]; }
  bool is_brief() const override;
  bool is_for_readers() const override;
  std::vector<const Parcel*> context() const override;
  Bytes run(std::size_t batch) const override;
  Bytes request(std::size_t batch) const override;
  void accept(std::size_t batch, std::span<const std::byte> result) override;

 private:
  RegionBatch plan(std::size_t batch) const;
  std::optional<ModelPatch> cut_patch(std::size_t batch) const;
  Columns observed_in(const RegionBatch& regions) const;
  bool ships_tables() const;

  const FitContext& context_;
  RegionOptions options_;
  RegionRules rules_;
  Partition partition_;
  const Dataset* data_ = nullptr;
  const Weighting* weighting_ = nullptr;
  ObservedRows observed_;
  std::optional<Parcel> weighting_parcel_, observed_parcel_;
  bool locates_observed_ = false;      ///< in each request, in place of their parcel
  std::vector<Ragged<float>> starts_;  ///< by batch
  std::optional<Merger> merger_;
  mutable ScratchPool<BatchPlanner> planners_;
  mutable ScratchPool<PatchCutter> cutters_;
};

}  // namespace hopfit

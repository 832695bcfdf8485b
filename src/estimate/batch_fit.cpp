#include "estimate/batch_fit.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace hopfit {
namespace {

class BatchWorker {
 public:
  // Returns work(this thread's worker). One that an exception stops in the middle of a step is not used
  // again.
  template <class Work>
  static auto lend(const Work& work) {
    std::unique_ptr<BatchWorker> worker = idle ? std::move(idle) : std::make_unique<BatchWorker>();
    auto result = work(*worker);
    idle = std::move(worker);
    return result;
  }

  const RegionPlan& plan(const RegionBatch& batch, std::size_t region) {
    return plans_.find(batch.shapes[batch.shape_of[region]]);
  }

  const RegionTables& tabulate(const RegionPlan& plan, std::span<const std::uint32_t> members,
                               const Columns& columns, const Columns& observed, const Weighting& weighting,
                               KnownMargins& known) {
    check_cancelled();
    columns_.clear();
    observed_.clear();
    for (const std::uint32_t member : members) {
      columns_.push_back(columns[member]);
      if (observed.size() > 0) observed_.push_back(observed[member]);
    }
    tabulator_.tabulate(plan.terms(), plan.graph, plan.model.interior, columns_, weighting, table_, &known);
    tabulator_.tabulate_gaps(plan.terms(), plan.graph, plan.model.interior, columns_, observed_, weighting,
                             table_);
    return table_;
  }

  void fit(const RegionBatch& batch, std::size_t region, const RegionPlan& plan, const RegionTables& table,
           const RegionOptions& options, BatchEstimates& out) {
    degrees_.clear();
    frequencies_.clear();
    for (const std::uint32_t member : batch.members[region]) {
      degrees_.push_back(batch.degrees[member]);
      frequencies_.push_back(batch.frequencies[member]);
    }
    RegionOutcome outcome =
        fitter_.fit(plan, table, options, degrees_, batch.keeps_prior[region] != 0,
                    batch.starts.empty() ? std::span<const float>() : batch.starts[region]);
    if (options.wants_ends) report_end(outcome, out);
    for (std::size_t v = 0; v < plan.roles.size(); ++v) {
      if (plan.roles[v] != Role::kOwner) continue;
      out.vertices.push_back(batch.variables[batch.members[region][v]]);
      outcome.shrunk = std::ranges::binary_search(batch.shrunk, out.vertices.back());
      out.outcomes.push_back(outcome);
    }
    report_parameters(plan, options.merge == Merge::kWeighted, out);
    report_terms(plan, batch.own_terms[region], out);
    if (options.merge == Merge::kWeighted && plan.owns_higher_order) spread_statuses_down(plan, out);
  }

 private:
  void report_end(const RegionOutcome& outcome, BatchEstimates& out) const {
    const bool is_maximum = outcome.status == Status::kOk || outcome.status == Status::kTooLarge;
    for (const double parameter : is_maximum ? fitter_.parameters() : std::span<const double>())
      out.ends.add(static_cast<float>(parameter));
    out.ends.end_list();
  }

  void report_parameters(const RegionPlan& plan, bool centred, BatchEstimates& out) {
    const std::size_t first = plan.first_own_parameter();
    const std::span<const double> variances = fitter_.variances();
    work_.assign(fitter_.parameters().begin(), fitter_.parameters().end());
    if (centred) centre(plan.terms(), frequencies_, work_);
    for (std::size_t j = first; j < work_.size(); ++j) {
      out.estimates.push_back(work_[j]);
      out.std_errors.push_back(variances.empty() ? NAN : std::sqrt(variances[j - first]));
      out.statuses.push_back(fitter_.status(j));
    }
    // Centring leaves the largest terms as they are, and a main effect needs no weight.
    if (!centred || !plan.owns_higher_order || variances.empty()) return;
    const PaddedMatrix& root = fitter_.covariance_root();
    for (std::size_t row = 0; row < root.size(); ++row) {
      std::copy_n(root[row], root.size(), &work_[first]);
      centre(plan.terms(), frequencies_, work_);
      std::copy_n(&work_[first], root.size(), root[row]);
    }
  }

  double precision(std::size_t first, std::size_t size) {
    const PaddedMatrix& root = fitter_.covariance_root();
    if (size == 1) {
      double variance = 0;
      for (std::size_t row = first; row < root.size(); ++row) variance += root[row][first] * root[row][first];
      return 1 / variance;
    }
    if (first + size == root.size()) {  // the last block of the root is triangular
      double log_root = 0;
      for (std::size_t j = first; j < root.size(); ++j) log_root += std::log(root[j][j]);
      return std::exp(-2 * log_root / static_cast<double>(size));
    }
    constexpr double kNextToNone = 1e-30;
    add_gram(root, first, block_.reset(size));
    return block_.factor(0) ? std::exp(-block_.log_determinant() / static_cast<double>(size)) : kNextToNone;
  }

  void report_terms(const RegionPlan& plan, std::span<const TermId> own_terms, BatchEstimates& out) {
    const TermSet& terms = plan.terms();
    const auto statuses = std::span(out.statuses).last(plan.own_parameter_count());
    const auto owner = [&](VariableId v) { return plan.roles[v] == Role::kOwner; };
    for (TermId t = plan.first_own_term; t < terms.size(); ++t) {
      const std::size_t first = terms.offset(t) - plan.first_own_parameter();
      const auto owners = static_cast<std::uint8_t>(std::ranges::count_if(terms[t], owner));
      const bool needs_weight = owners < terms[t].size() && !fitter_.variances().empty();
      out.terms.push_back(
          {own_terms[t - plan.first_own_term],
           std::ranges::max(statuses.subspan(first, terms.parameter_count(t))), owners,
           static_cast<std::uint8_t>(std::ranges::find_if(terms[t], owner) - terms[t].begin()), 0,
           fitter_.say(t) * (needs_weight ? precision(first, terms.parameter_count(t)) : 1)});
    }
  }

  // A centred estimate draws on the larger terms that hold its term, so it is no better than they are.
  static void spread_statuses_down(const RegionPlan& plan, BatchEstimates& out) {
    const TermSet& terms = plan.terms();
    const auto own = std::span(out.terms).last(terms.size() - plan.first_own_term);
    for (TermId t = terms.size(); t-- > plan.first_own_term;) {
      for (std::size_t position = 0; terms[t].size() > 2 && position < terms[t].size(); ++position) {
        const TermId facet = terms.without(t, position);
        if (facet < plan.first_own_term) continue;
        Status& status = own[facet - plan.first_own_term].status;
        status = std::max(status, own[t - plan.first_own_term].status);
      }
    }
  }

  static inline thread_local std::unique_ptr<BatchWorker> idle;
  PlanCache plans_;
  Tabulator tabulator_;
  RegionTables table_;
  RegionFitter fitter_;
  Cholesky block_;
  std::vector<Column> columns_, observed_;
  std::vector<std::uint32_t> degrees_;
  Frequencies frequencies_;
  std::vector<double> work_;
};

}  // namespace

std::vector<RegionTables> tabulate_batch(const RegionBatch& batch, const Columns& columns,
                                         const Weighting& weighting, const Columns& observed) {
  return BatchWorker::lend([&](BatchWorker& worker) {
    KnownMargins known;
    std::vector<RegionTables> tables;
    tables.reserve(batch.size());
    for (std::size_t r = 0; r < batch.size(); ++r) {
      tables.push_back(
          worker.tabulate(worker.plan(batch, r), batch.members[r], columns, observed, weighting, known));
    }
    return tables;
  });
}

BatchEstimates fit_batch(const RegionBatch& batch, std::span<const RegionTables> tables,
                         const RegionOptions& options) {
  return BatchWorker::lend([&](BatchWorker& worker) {
    BatchEstimates estimates;
    for (std::size_t r = 0; r < batch.size(); ++r)
      worker.fit(batch, r, worker.plan(batch, r), tables[r], options, estimates);
    return estimates;
  });
}

BatchEstimates fit_batch(const RegionBatch& batch, const Columns& columns, const Weighting& weighting,
                         const RegionOptions& options, const Columns& observed) {
  return BatchWorker::lend([&](BatchWorker& worker) {
    KnownMargins known;
    BatchEstimates estimates;
    for (std::size_t r = 0; r < batch.size(); ++r) {
      const RegionPlan& plan = worker.plan(batch, r);
      worker.fit(batch, r, plan, worker.tabulate(plan, batch.members[r], columns, observed, weighting, known),
                 options, estimates);
    }
    return estimates;
  });
}

}  // namespace hopfit

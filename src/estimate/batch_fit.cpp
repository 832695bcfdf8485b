#include "estimate/batch_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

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

  void tabulate(const RegionPlan& plan, std::span<const std::uint32_t> members, const Columns& columns,
                const Columns& observed, const Weighting& weighting, KnownMargins& known,
                RegionTables& table) {
    check_cancelled();
    columns_.clear();
    observed_.clear();
    for (const std::uint32_t member : members) {
      columns_.push_back(columns[member]);
      if (observed.size() > 0) observed_.push_back(observed[member]);
    }
    tabulator_.tabulate(plan.terms(), plan.graph, plan.model.interior, columns_, weighting, table, &known);
    tabulator_.tabulate_gaps(plan.terms(), plan.graph, plan.model.interior, columns_, observed_, weighting,
                             table, &known);
  }

  // table_of(plan, region, spare) returns a region's tables, and may build them in `spare`.
  template <class TableOf>
  BatchEstimates fit(const RegionBatch& batch, const RegionOptions& options, const TableOf& table_of) {
    std::vector<std::uint32_t> order(batch.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t region) { return batch.shape_of[region]; });
    BatchEstimates out;
    const RegionPlan* shared = nullptr;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::uint32_t region = order[i];
      if (shared == nullptr) shared = &plan(batch, region);
      const std::span<const float> carried =
          batch.starts.empty() ? std::span<const float>() : batch.starts[i];
      const std::size_t parameters = std::min(carried.size(), shared->terms().parameter_count());
      waiting_.push_back({region, &table_of(*shared, region, spare_tables_[waiting_.size()]),
                          carried.first(parameters), carried.subspan(parameters)});
      const bool is_last = i + 1 == order.size() || batch.shape_of[order[i + 1]] != batch.shape_of[region];
      if (is_last || !can_wait(*shared)) fit_waiting(batch, *shared, options, out);
      if (is_last) shared = nullptr;
    }
    return out;
  }

 private:
  struct Waiting {
    std::size_t region;
    const RegionTables* table;
    std::span<const float> start, errors;  // see BatchEstimates::ends
    const RegionStack* stack = nullptr;
  };

  bool can_wait(const RegionPlan& plan) const {
    constexpr std::size_t kMostKeptRows = 1 << 18;  // by all their tables, for the sandwich
    return waiting_.size() < kOctet && plan.stack(false) != nullptr &&
           (waiting_.size() + 1) * waiting_.back().table->row_patterns.size() <= kMostKeptRows;
  }

  void climb_together(const RegionBatch& batch, const RegionPlan& plan, const RegionOptions& options,
                      bool with_clamps) {
    RegionStack& stack = stacks_[with_clamps ? 1 : 0];
    bool is_used = false;
    for (std::size_t lane = 0; lane < waiting_.size(); ++lane) {
      Waiting& waiting = waiting_[lane];
      const RegionTables& table = *waiting.table;
      if ((table.has_clamps || table.gaps.has_clamps) != with_clamps ||
          batch.keeps_prior[waiting.region] != 0 || !RegionFitter::is_plain(plan, table, options) ||
          plan.stack(with_clamps) == nullptr) {
        continue;
      }
      if (!std::exchange(is_used, true)) stack.begin(plan, *plan.stack(with_clamps));
      stack.add(lane, table, waiting.start);
      waiting.stack = &stack;
    }
    if (is_used) stack.climb(StopRule::of(options).tolerance);
  }

  void fit_waiting(const RegionBatch& batch, const RegionPlan& plan, const RegionOptions& options,
                   BatchEstimates& out) {
    for (const bool with_clamps : {false, true}) climb_together(batch, plan, options, with_clamps);
    for (std::size_t lane = 0; lane < waiting_.size(); ++lane) {
      const Waiting& waiting = waiting_[lane];
      degrees_.clear();
      frequencies_.clear();
      for (const std::uint32_t member : batch.members[waiting.region]) {
        degrees_.push_back(batch.degrees[member]);
        frequencies_.push_back(batch.frequencies[member]);
      }
      const bool keeps_prior = batch.keeps_prior[waiting.region] != 0;
      if (options.may_repeat_errors && keeps_prior && refit(batch, plan, options, waiting, out)) continue;
      const RegionOutcome outcome =
          waiting.stack != nullptr && waiting.stack->is_solved(lane)
              ? fitter_.adopt(plan, *waiting.table, *waiting.stack, lane)
              : fitter_.fit(plan, *waiting.table, options, degrees_, keeps_prior, waiting.start);
      report(batch, waiting.region, plan, options, outcome, out);
      if (options.wants_ends) report_end(plan, outcome, fitter_.has_costly_variances(), out);
    }
    waiting_.clear();
  }

  // Returns whether it could, with the errors that the region carries.
  bool refit(const RegionBatch& batch, const RegionPlan& plan, const RegionOptions& options,
             const Waiting& waiting, BatchEstimates& out) {
    if (waiting.errors.empty()) return false;
    const RegionOutcome outcome = fitter_.refit(plan, *waiting.table, options, degrees_, waiting.start);
    if (outcome.status == Status::kUnconverged) return false;
    report(batch, waiting.region, plan, options, outcome, out);
    auto carried = waiting.errors.begin();
    for (double& error : last_errors(plan, out)) error = *carried++;
    for (TermEstimate& term : last_terms(plan, out)) term.precision = *carried++;
    report_end(plan, outcome, true, out);
    return true;
  }

  // Of the region last reported.
  static std::span<double> last_errors(const RegionPlan& plan, BatchEstimates& out) {
    return std::span(out.std_errors).last(plan.own_parameter_count());
  }
  static std::span<TermEstimate> last_terms(const RegionPlan& plan, BatchEstimates& out) {
    return std::span(out.terms).last(plan.terms().size() - plan.first_own_term);
  }

  void report(const RegionBatch& batch, std::size_t region, const RegionPlan& plan,
              const RegionOptions& options, RegionOutcome outcome, BatchEstimates& out) {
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

  void report_end(const RegionPlan& plan, const RegionOutcome& outcome, bool with_errors,
                  BatchEstimates& out) const {
    const bool is_maximum = outcome.status == Status::kOk || outcome.status == Status::kTooLarge;
    const auto carry = [&](double value) { out.ends.add(static_cast<float>(value)); };
    if (is_maximum) std::ranges::for_each(fitter_.parameters(), carry);
    if (is_maximum && with_errors) {
      std::ranges::for_each(last_errors(plan, out), carry);
      std::ranges::for_each(last_terms(plan, out), carry, &TermEstimate::precision);
    }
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
    const auto own = last_terms(plan, out);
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
  std::array<RegionTables, kOctet> spare_tables_;
  std::vector<Waiting> waiting_;       // regions of one shape
  std::array<RegionStack, 2> stacks_;  // without clamps, and with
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
    std::vector<RegionTables> tables(batch.size());
    for (std::size_t r = 0; r < batch.size(); ++r)
      worker.tabulate(worker.plan(batch, r), batch.members[r], columns, observed, weighting, known,
                      tables[r]);
    return tables;
  });
}

BatchEstimates fit_batch(const RegionBatch& batch, std::span<const RegionTables> tables,
                         const RegionOptions& options) {
  return BatchWorker::lend([&](BatchWorker& worker) {
    return worker.fit(
        batch, options,
        [&](const RegionPlan&, std::size_t r, RegionTables&) -> const RegionTables& { return tables[r]; });
  });
}

BatchEstimates fit_batch(const RegionBatch& batch, const Columns& columns, const Weighting& weighting,
                         const RegionOptions& options, const Columns& observed) {
  return BatchWorker::lend([&](BatchWorker& worker) {
    KnownMargins known;
    return worker.fit(batch, options,
                      [&](const RegionPlan& plan, std::size_t r, RegionTables& table) -> const RegionTables& {
                        worker.tabulate(plan, batch.members[r], columns, observed, weighting, known, table);
                        return table;
                      });
  });
}

}  // namespace hopfit

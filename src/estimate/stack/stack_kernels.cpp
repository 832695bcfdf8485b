#include "estimate/stack/stack_kernels.hpp"

#include <algorithm>

#include "data/vector_width.hpp"
#include "estimate/ipf.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimate/stack/stack_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

using Octets = Slots<Octet>;
constexpr std::size_t triangle(std::size_t row) { return StackPlan::triangle(row); }

// The gradient and the information. Given the centre the arms are independent, so a covariance is that
// given the centre, within one arm, plus the centre's variance times the two means' changes with the centre.
template <bool kInforms>
class StackMoments {
 public:
  explicit StackMoments(StackWork& work) : work_(work), plan_(*work.plan), system_{work.system.data()} {
    const std::size_t cases = plan_.case_count();
    exponentials_ = {work.scratch.reserve(
        kOctet * (plan_.parameters + kTogether * (plan_.free_cases + kOctet) + plan_.pair_starts.back() +
                  kOctet + cases * (3 + kParts + StackPlan::kSummands)))};
    ratios_ = exponentials_.from(plan_.parameters);
    changes_ = ratios_.from(cases);
    summands_ = changes_.from(cases * kParts);
    masses_ = summands_.from(cases * StackPlan::kSummands);
    variances_ = masses_.from(cases);
    pairs_ = variances_.from(cases);
    line_ = pairs_.from(plan_.pair_starts.back() + kOctet);
    std::fill(masses_.data, kInforms ? line_.data : pairs_.data, 0.0);
  }

  void run() const {
    const Octets x{work_.x.data()};
    for (std::size_t j = 0; j < plan_.parameters; ++j) exponentials_.set(j, x[j].exp());
    for (std::size_t c = 0; c < plan_.case_count(); ++c) sum_out_leaf(c);
    add_rows<1>();
    for (std::size_t c = 0; c < plan_.case_count(); ++c) write_summands(c);
    add_summands();
    for (std::size_t arm = 1; kInforms && arm < plan_.arms.size(); ++arm)
      covary_with_earlier_arms<kTogether>(arm, plan_.arms[arm].parameters);
  }

 private:
  using enum StackPlan::Part;
  static constexpr std::size_t kTogether = 6;  // parameters whose covariances stay in registers

  HWY_INLINE Octet product(std::size_t c, std::size_t part) const {
    Octet product = Octet::all(1);
    for (const std::size_t j : plan_.parts[c * kParts + part]) product = product * exponentials_[j];
    return product;
  }

  // Writes the case's factor in the centre's odds, and the parts' changes. Leaves in its first summands the
  // leaf's mean at the centre's baseline, and its two variances.
  HWY_INLINE void sum_out_leaf(std::size_t c) const {
    const Octet one = Octet::all(1);
    const Octet odds0 = product(c, kLeaf);
    const Octet odds1 = odds0 * product(c, kBoth);
    const Octet inverse = ((one + odds0) * (one + odds1)).inverse_or_zero();
    const Octet rest0 = (one + odds1) * inverse;
    const Octet rest1 = (one + odds0) * inverse;
    ratios_.set(c, product(c, kCentre) * (one + odds1) * rest0);
    changes_.set(c * kParts + kCentre, one);
    changes_.set(c * kParts + kLeaf, (odds1 - odds0) * inverse);
    changes_.set(c * kParts + kBoth, odds1 * rest1);
    const Octets out = summands_.from(c * StackPlan::kSummands);
    out.set(0, odds0 * rest0);
    out.set(1, odds0 * rest0 * rest0);
    out.set(2, odds1 * rest1 * rest1);
  }

  // Sums the centre's expected count by case, and its variance by case and by pair of cases.
  template <std::size_t kArms>
  HWY_NOINLINE void add_rows() const {
    if constexpr (kArms < StackPlan::kMaxArms) {
      if (plan_.arms.size() > kArms) return add_rows<kArms + 1>();
    }
    const StackMoments own = *this;  // so that no store can be taken to change a pointer
    const double* const counts = work_.table->counts.data();
    const std::uint32_t* const pair_starts = plan_.pair_starts.data();
    for (const StackTable::Row& row : work_.table->rows) {
      std::size_t cases[kArms];
      std::copy_n(row.cases.begin(), kArms, cases);
      Octet odds = own.ratios_[cases[0]];
      for (std::size_t a = 1; a < kArms; ++a) odds = odds * own.ratios_[cases[a]];
      const Octet rest = (odds + Octet::all(1)).inverse_or_zero();
      const Octet mass = Octet::load(counts + row.place * kOctet) * odds * rest;
      const Octet variance = mass * rest;
#pragma GCC unroll 8
      for (std::size_t a = 0; a < kArms; ++a) {
        mass.add_to(own.masses_.at(cases[a]));
        if constexpr (!kInforms) continue;
        if (a == 0) variance.add_to(own.variances_.at(cases[a]));
        const Octets pairs = own.pairs_.from(pair_starts[cases[a]]);
#pragma GCC unroll 8
        for (std::size_t b = 0; b < a; ++b) variance.add_to(pairs.at(cases[b]));
      }
    }
    for (std::size_t c = plan_.arms[0].cases; kInforms && c < plan_.free_cases; ++c) {
      Octet variance = Octet::all(0);
      for (std::size_t b = 0; b < plan_.arms[0].cases; ++b)
        variance = variance + own.pairs_[pair_starts[c] + b];
      own.variances_.set(c, variance);
    }
  }

  HWY_INLINE void write_summands(std::size_t c) const {
    const Octets out = summands_.from(c * StackPlan::kSummands);
    const Octet mass1 = masses_[c];
    const Octet mass0 = Octets{work_.case_counts.data()}[c] - mass1;
    const Octet variance = variances_[c];
    const Octet leaf = changes_[c * kParts + kLeaf];
    const Octet both = changes_[c * kParts + kBoth];
    const Octet mean0 = mass0 * out[0];
    const Octet within0 = mass0 * out[1];
    const Octet within1 = mass1 * out[2];
    out.set(kCentre, mass1);
    out.set(kLeaf, mean0.plus_product(mass1, both));
    out.set(kBoth, mass1 * both);
    if constexpr (!kInforms) return;
    out.set(StackPlan::covariance_of(kCentre, kCentre), variance);
    out.set(StackPlan::covariance_of(kCentre, kLeaf), variance * leaf);
    out.set(StackPlan::covariance_of(kCentre, kBoth), variance * both);
    out.set(StackPlan::covariance_of(kLeaf, kLeaf), (within0 + within1).plus_product(variance * leaf, leaf));
    out.set(StackPlan::covariance_of(kLeaf, kBoth), within1.plus_product(variance * leaf, both));
    out.set(StackPlan::covariance_of(kBoth, kBoth), within1.plus_product(variance * both, both));
  }

  HWY_NOINLINE void add_summands() const {
    const StackMoments own = *this;
    const std::size_t entries = plan_.sums.size();
    for (std::size_t entry = kInforms ? 0 : triangle(plan_.parameters); entry < entries; ++entry) {
      Octet sum = Octet::all(0);
      for (const std::size_t summand : plan_.sums[entry]) sum = sum + own.summands_[summand];
      own.system_.set(entry, sum);
    }
    const Octets gradient = system_.from(triangle(plan_.parameters));
    for (std::size_t j = 0; j < plan_.parameters; ++j)
      gradient.set(j, Octet::load(&work_.table->margins[j * kOctet]) - gradient[j]);
  }

  // For each earlier case, kTogether apart: the centre's variance times the change in a parameter's mean.
  HWY_INLINE void write_line(std::size_t parameter, std::size_t cases, Octets line) const {
    constexpr std::size_t kStrip = kDoubleLanes == 8 ? 8 : 4;  // cases whose sums stay in registers
    for (std::size_t first = 0; first < cases; first += kStrip) {
      Octet sums[kStrip];
#pragma GCC unroll 8
      for (Octet& sum : sums) sum = Octet::all(0);
      for (const std::size_t use : plan_.uses[parameter]) {
        const Octets pairs = pairs_.from(plan_.pair_starts[use / kParts] + first);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kStrip; ++i) sums[i] = sums[i].plus_product(changes_[use], pairs[i]);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kStrip; ++i) line.set((first + i) * kTogether, sums[i]);
    }
  }

  template <std::size_t kCount>
  HWY_NOINLINE void covary_with_earlier_arms(std::size_t arm,
                                             std::span<const std::uint16_t> parameters) const {
    const StackMoments own = *this;
    for (; parameters.size() >= kCount; parameters = parameters.subspan(kCount)) {
      for (std::size_t i = 0; i < kCount; ++i)
        own.write_line(parameters[i], plan_.arms[arm].first_case, own.line_.from(i));
      for (const StackPlan::Arm& earlier : std::span(plan_.arms).first(arm)) {
        for (const std::uint16_t other : earlier.parameters) own.covary_with<kCount>(other, parameters);
      }
    }
    if constexpr (kCount > 1) {
      if (!parameters.empty()) covary_with_earlier_arms<kCount - 1>(arm, parameters);
    }
  }

  template <std::size_t kCount>
  HWY_INLINE void covary_with(std::uint16_t other, std::span<const std::uint16_t> parameters) const {
    Octet sums[kCount];
#pragma GCC unroll 8
    for (Octet& sum : sums) sum = Octet::all(0);
    for (const std::uint32_t use : plan_.uses[other]) {
      const Octets lines = line_.from(use / kParts * kTogether);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kCount; ++i) sums[i] = sums[i].plus_product(changes_[use], lines[i]);
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kCount; ++i)
      system_.set(triangle(std::max(parameters[i], other)) + std::min(parameters[i], other), sums[i]);
  }

  StackWork& work_;
  const StackPlan& plan_;
  Octets system_, exponentials_{}, ratios_{}, changes_{}, summands_{}, masses_{}, variances_{}, pairs_{},
      line_{};
};

// Writes kRows rows of L D from row `first` on, up to that column.
template <std::size_t kRows>
HWY_INLINE void reduce_rows(Octets system, Octets factor, std::size_t first) {
  for (std::size_t j = 0; j < first; ++j) {
    const Octets earlier = factor.from(triangle(j));
    Octet sums[kRows];
#pragma GCC unroll 4
    for (Octet& sum : sums) sum = Octet::all(0);
    for (std::size_t k = 0; k < j; ++k) {
#pragma GCC unroll 4
      for (std::size_t r = 0; r < kRows; ++r)
        sums[r] = sums[r].plus_product(factor[triangle(first + r) + k], earlier[k]);
    }
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRows; ++r)
      factor.set(triangle(first + r) + j, system[triangle(first + r) + j] - sums[r]);
  }
}

// Completes row i of L D from column `first` on, and turns it into that of L.
HWY_INLINE void finish_row(Octets system, Octets factor, std::size_t first, std::size_t i) {
  const Octets row = factor.from(triangle(i));
  for (std::size_t j = first; j < i; ++j) {
    Octet sum = Octet::all(0);
    for (std::size_t k = 0; k < j; ++k) sum = sum.plus_product(row[k], factor[triangle(j) + k]);
    row.set(j, system[triangle(i) + j] - sum);
  }
  Octet explained = Octet::all(0);
  for (std::size_t j = 0; j < i; ++j) {
    const Octet scaled = row[j] * factor[triangle(j) + j];
    explained = explained.plus_product(scaled, row[j]);
    row.set(j, scaled);
  }
  row.set(i, (system[triangle(i) + i] - explained).inverse_or_zero());
}

// Factoring the gradient as a last row does the forward substitution.
HWY_NOINLINE void factor_stack(Octets system, Octets factor, std::size_t size) {
  constexpr std::size_t kRows = 4;
  for (std::size_t first = 0, end = (size + 1) % kRows; first <= size; first = end, end += kRows) {
    if (first > 0) reduce_rows<kRows>(system, factor, first);
    for (std::size_t i = first; i < end; ++i) finish_row(system, factor, first, i);
  }
}

HWY_INLINE void substitute_back(Octets factor, std::size_t size, Octets step) {
  for (std::size_t i = size; i-- > 0;) {
    Octet sum = Octet::all(0);
    for (std::size_t k = size - 1; k > i; --k) sum = sum.plus_product(factor[triangle(k) + i], step[k]);
    step.set(i, factor[triangle(size) + i] - sum);
  }
}

// Adds `power` times the logarithm of a term's smoothed margin to the parameters. `table` is scratch.
void add_log_margin(const RegionPlan& region, TermId term, const double* features, double power, Octets table,
                    double* parameters) {
  const std::span<const std::size_t> cells = region.cells[term];
  const auto step_from_baselines = [&](bool lowers_baseline) {
    for_each_line(
        region.terms(), term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
          for (std::size_t other = first + stride; other < first + length * stride; other += stride) {
            const auto [to, less] = lowers_baseline ? std::pair(first, other) : std::pair(other, first);
            table.set(to, table[to] - table[less]);
          }
        });
  };
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    table.set(cell, Octet::load(features + cells[cell] * kOctet));
  step_from_baselines(true);
  const Octet each = Octet::all(kStartSmoothing * static_cast<double>(region.most_cells) /
                                static_cast<double>(cells.size()));
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    table.set(cell, (table[cell].max(Octet::all(0)) + each).log() * Octet::all(power));
  step_from_baselines(false);
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    if (cells[cell] >= region.first_parameter())
      table[cell].add_to(parameters + (cells[cell] - region.first_parameter()) * kOctet);
  }
}

}  // namespace

void guess_stack_kernel(const RegionPlan& region, const StackTable& table, double* independent,
                        double* move) {
  thread_local AlignedDoubles memory;
  const Octets scratch{memory.reserve(region.most_cells * kOctet)};
  for (TermId t = region.first_term(); t < region.terms().size(); ++t) {
    const bool is_main = region.terms()[t].size() == 1;
    const double power = region.counting_numbers[t] - (is_main ? 1 : 0);
    if (is_main) add_log_margin(region, t, table.features.data(), 1, scratch, independent);
    if (power != 0) add_log_margin(region, t, table.features.data(), power, scratch, move);
  }
}

void weigh_stack_kernel(StackWork& work) {
  const StackTable& table = *work.table;
  const std::size_t size = work.plan->parameters;
  work.system.filled(triangle(size + 1) * kOctet, 0);
  work.factor.reserve(triangle(size + 1) * kOctet);
  work.step.reserve(size * kOctet);
  const Octets counts{work.case_counts.reserve(table.clamped_counts.size())};
  std::ranges::copy(table.clamped_counts, counts.data);
  for (const StackTable::Row& row : table.rows) {
    const Octet count = Octet::load(&table.counts[row.place * kOctet]);
    for (const std::size_t c : std::span(row.cases).first(work.plan->arms.size())) count.add_to(counts.at(c));
  }
}

void find_stack_steps_kernel(StackWork& work, bool informs) {
  const std::size_t size = work.plan->parameters;
  if (informs) {
    StackMoments<true>(work).run();
    factor_stack({work.system.data()}, {work.factor.data()}, size);
  } else {
    StackMoments<false>(work).run();
    finish_row({work.system.data()}, {work.factor.data()}, 0, size);
  }
  substitute_back({work.factor.data()}, size, {work.step.data()});
}

// Y = D^(-1/2) L^-1, within the last rows and columns.
void find_stack_roots_kernel(const StackWork& work, std::size_t size, double* out) {
  const std::size_t first = work.plan->parameters - size;
  const Octets root{out};
  const auto row = [&](std::size_t i) {
    return Octets{work.factor.data()}.from(triangle(first + i) + first);
  };
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      Octet sum = Octet::all(0);
      for (std::size_t k = j; k < i; ++k) sum = sum.plus_product(row(i)[k], root[triangle(k) + j]);
      root.set(triangle(i) + j, Octet::all(0) - sum);
    }
    root.set(triangle(i) + i, Octet::all(1));
  }
  for (std::size_t i = 0; i < size; ++i) {
    const Octet scale = Octet::of([&](std::size_t k) { return hn::Sqrt(row(i)[i][k]); });
    for (std::size_t j = triangle(i); j < triangle(i + 1); ++j) root.set(j, root[j] * scale);
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void weigh_stack(StackWork& work) { HOPFIT_KERNEL(weigh_stack_kernel)(work); }

void guess_stack(const RegionPlan& region, const StackTable& table, double* independent, double* move) {
  HOPFIT_KERNEL(guess_stack_kernel)(region, table, independent, move);
}

void find_stack_steps(StackWork& work, bool informs) {
  HOPFIT_KERNEL(find_stack_steps_kernel)(work, informs);
}

void find_stack_roots(const StackWork& work, std::size_t size, double* root) {
  HOPFIT_KERNEL(find_stack_roots_kernel)(work, size, root);
}

}  // namespace hopfit
#endif

#include <algorithm>
#include <bit>

#include "data/vector_width.hpp"
#include "inference/star/moments.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/star/star_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/star/arm-inl.hpp"
#include "inference/star/through_centre-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// The loops over a star's rows, for a centre with kFree levels besides its baseline.
template <std::size_t kFree>
class RowSums {
 public:
  static constexpr std::size_t kLanes = std::bit_ceil(kFree);

  explicit RowSums(StarWork& work) : work_(work), plan_(*work.plan), table_(*work.table) {}

  // Writes each row's masses, and returns the centre's part of the sum of count * log Z.
  HWY_NOINLINE Octet combine_arms() const {
    double* const masses = work_.masses.reserve((table_.rows + kOctet) * kLanes);
    double* const totals = kFree == 1 ? masses : work_.scratch.reserve(table_.rows + kOctet);
    multiply_ratios<kArmsAtOnce>(0, masses);
    for (std::size_t row = 0; kFree > 1 && row < whole_octets(table_.rows); ++row)
      totals[row] = Levels::load(masses + row * kLanes).total();
    Octet log_z = Octet::all(0);
    for (std::size_t first = 0; first < table_.rows; first += kOctet) {
      const Octet free = Octet::load(totals + first);
      const Octet total = free + Octet::all(1);
      const Octet counts = Octet::load(work_.counts.data() + first);
      log_z = log_z.plus_product(counts, total.log());
      ((kFree == 1 ? free * counts : counts) * total.inverse_or_zero()).store(totals + first);
    }
    for (std::size_t row = 0; kFree > 1 && row < table_.rows; ++row)
      (Levels::load(masses + row * kLanes) * Levels::all(totals[row])).store(masses + row * kLanes);
    return log_z;
  }

  // Sums the rows' masses by an arm's local pattern.
  HWY_NOINLINE void collect_masses(std::size_t arm) const {
    const StarTable::Arm& table = table_.arms[arm];
    double* const lines = work_.arms[arm].masses;
    std::fill_n(lines, (kFree + 1) * table.line, 0.0);
    for (std::size_t b = 0; b < table.patterns; ++b) {
      HWY_ALIGN double lanes[kLanes];
      sum_over<Levels>(table.rows_with(b), work_.masses.data()).store(lanes);
      for (std::size_t x = 0; x < kFree; ++x) lines[(x + 1) * table.line + b] = lanes[x];
    }
  }

 private:
  using Levels = TileOf<kLanes>;

  static constexpr std::size_t kArmsAtOnce = 5;  // whose addresses stay in registers

  // Writes the product of each row's ratios, or from a later arm on multiplies by them.
  template <std::size_t kArms>
  HWY_NOINLINE void multiply_ratios(std::size_t first, double* products) const {
    for (; first + kArms <= plan_.arms.size(); first += kArms) {
      const double* ratios[kArms];
      const std::uint16_t* locals[kArms];
      for (std::size_t a = 0; a < kArms; ++a) {
        ratios[a] = work_.arms[first + a].ratios;
        locals[a] = table_.arms[first + a].local.data();
      }
      const auto multiply = [&](const auto& start) HOPFIT_INLINE_LAMBDA {
        for (std::size_t row = 0, rows = whole_octets(table_.rows); row < rows; ++row) {
          Levels product = start(row);
#pragma GCC unroll 8
          for (std::size_t a = 0; a < kArms; ++a)
            product = product * Levels::load(ratios[a] + std::size_t{locals[a][row]} * kLanes);
          product.store(products + row * kLanes);
        }
      };
      if (first == 0) {
        multiply([](std::size_t) HOPFIT_INLINE_LAMBDA { return Levels::all(1); });
      } else {
        multiply([&](std::size_t row) HOPFIT_INLINE_LAMBDA { return Levels::load(products + row * kLanes); });
      }
    }
    if constexpr (kArms > 1) multiply_ratios<kArms - 1>(first, products);
  }

  StarWork& work_;
  const StarPlan& plan_;
  const StarTable& table_;
};

const double* exponentiate(StarWork& work, const double* parameters) {
  const std::size_t size = work.plan->term_ends.back();
  double* const values = work.exponentials.reserve(size + kOctet);
  std::fill_n(std::copy_n(parameters, size, values), kOctet, 0.0);
  for (std::size_t j = 0; j < size; j += kOctet) Octet::load(values + j).exp().store(values + j);
  return values;
}

void start_information(StarWork& work) {
  const StarPlan& plan = *work.plan;
  double* const sums = work.sums.filled(plan.columns * plan.columns, 0);
  for (std::size_t arm = 0; arm < plan.arms.size(); ++arm) {
    const std::size_t room = plan.centre_levels * plan.arms[arm].feature_ends.size() * kOctet;
    double* const scratch = work.scratch.reserve(std::max(room, work.table->arms[arm].line));
    ArmSums(work, arm).tabulate_means(scratch);
    ArmSums(work, arm).add_products(sums + plan.arms[arm].first_column * (plan.columns + 1), plan.columns,
                                    scratch);
  }
}

template <std::size_t kFree>
double run_star_with(StarWork& work, const double* parameters, double* expected, bool informs) {
  if constexpr (kFree + 1 < StarPlan::kMaxCentreLevels) {
    if (work.plan->centre_levels > kFree + 1)
      return run_star_with<kFree + 1>(work, parameters, expected, informs);
  }
  const RowSums<kFree> rows(work);
  const std::size_t arms = work.plan->arms.size();
  const double* const exponentials = exponentiate(work, parameters);
  Octet log_z = Octet::all(0);
  for (std::size_t arm = 0; arm < arms; ++arm)
    log_z = log_z + ArmSums(work, arm).sum_out_leaves(exponentials, rows.kLanes);
  log_z = log_z + rows.combine_arms();
  for (std::size_t arm = 0; arm < arms; ++arm) rows.collect_masses(arm);
  for (std::size_t arm = 0; arm < arms; ++arm) ArmSums(work, arm).expect(expected);
  if (!informs) return log_z.total();
  start_information(work);
  const ThroughCentre<kFree> centre(work);
  centre.prepare_covariances();
  for (std::size_t arm = 0; arm < arms; ++arm) centre.add(arm);
  return log_z.total();
}

}  // namespace

void weigh_star_kernel(StarWork& work) {
  const std::span<const double> counts(work.counts.data(), work.table->rows);
  const bool are_ones = std::ranges::all_of(counts, [](double count) { return count == 1; });
  for (std::size_t first = 0; first < work.table->rows; first += kOctet)
    Octet::load(work.counts.data() + first).inverse_or_zero().store(work.inverse_counts.data() + first);
  for (std::size_t arm = 0; arm < work.plan->arms.size(); ++arm) {
    const StarTable::Arm& table = work.table->arms[arm];
    double* const line = work.arms[arm].counts;
    std::fill_n(line, table.line, 0.0);
    for (std::size_t b = 0; b < table.patterns; ++b) {
      line[b] = are_ones ? static_cast<double>(table.rows_with(b).size())
                         : sum_over<OnePattern>(table.rows_with(b), counts.data()).total();
    }
  }
}

double run_star_kernel(StarWork& work, const double* parameters, double* expected, bool informs) {
  return run_star_with<1>(work, parameters, expected, informs);
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void weigh_star(StarWork& work) { HOPFIT_KERNEL(weigh_star_kernel)(work); }

double run_star(StarWork& work, const double* parameters, double* expected, bool informs) {
  return HOPFIT_KERNEL(run_star_kernel)(work, parameters, expected, informs);
}

}  // namespace hopfit
#endif

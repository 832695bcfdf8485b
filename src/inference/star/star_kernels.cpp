#include <algorithm>
#include <array>
#include <bit>

#include "inference/star/moments.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/star/star_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/star/arm-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// In four chains, since one would wait on itself.
template <class T>
HWY_INLINE T sum_over(std::span<const std::uint32_t> rows, const double* values) {
  const auto at = [&](std::size_t k) HOPFIT_INLINE_LAMBDA { return T::load(values + rows[k] * T::kWidth); };
  T sum = T::all(0);
  std::size_t k = 0;
  for (; k + 4 <= rows.size(); k += 4) sum = sum + ((at(k) + at(k + 1)) + (at(k + 2) + at(k + 3)));
  for (; k < rows.size(); ++k) sum = sum + at(k);
  return sum;
}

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
    for (std::size_t first = 0; first < table_.rows; first += kOctet) multiply_ratios(first, totals);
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
    double* const lines = work_.arms[arm].masses.filled((kFree + 1) * table.line, 0);
    for (std::size_t b = 0; b < table.patterns; ++b) {
      HWY_ALIGN double lanes[kLanes];
      sum_over<Levels>(table.rows_with(b), work_.masses.data()).store(lanes);
      for (std::size_t x = 0; x < kFree; ++x) lines[(x + 1) * table.line + b] = lanes[x];
    }
  }

  // A binary centre's covariance is one number a row, which from here on stands in place of its mass.
  void prepare_covariances() const {
    for (std::size_t first = 0; kFree == 1 && first < table_.rows; first += kOctet) {
      const Octet mass = Octet::load(work_.masses.data() + first);
      (mass - mass * mass * Octet::load(work_.inverse_counts.data() + first))
          .store(work_.masses.data() + first);
    }
  }

  // Adds to an arm's rows of the information all that passes through the centre. Between two arms that is
  // the covariance of their means given the centre. Within one, it is minus the products of the means.
  HWY_NOINLINE void add_through_centre(std::size_t arm) const {
    const StarPlan::Arm& plan = plan_.arms[arm];
    const std::size_t octets = (plan_.columns - plan.first_column) / kOctet;
    std::vector<Source>& sources = sources_from(arm);
    double* const products = work_.scratch.reserve(octets * kStride);
    for (std::size_t b = 0; b < table_.arms[arm].patterns; ++b) {
      const auto rows = table_.arms[arm].rows_with(b);
      subtract_own_means(arm, b, rows, products);
      covary<kStrip>(rows, std::span(sources).subspan(plan.octets()), products + plan.octets() * kStride);
      multiply_out(arm, b, products, octets);
    }
  }

 private:
  using Levels = TileOf<kLanes>;
  static constexpr std::size_t kStride = (kFree + 1) * kOctet;  // of a local pattern in the means
  // The octets of columns whose sums stay in registers.
  static constexpr std::size_t kStrip = std::clamp<std::size_t>((kDoubleLanes == 8 ? 12 : 4) / kFree, 1, 4);

  // An octet of columns: its arm's means, and that arm's local pattern in each row.
  struct Source {
    const double* means;
    const std::uint16_t* local;
  };

  HWY_INLINE void multiply_ratios(std::size_t first, double* totals) const {
    Levels products[kOctet];
    std::fill_n(products, kOctet, Levels::all(1));
    for (std::size_t arm = 0; arm < plan_.arms.size(); ++arm) {
      const double* const ratios = work_.arms[arm].ratios.data();
      const std::uint16_t* const local = table_.arms[arm].local.data() + first;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kOctet; ++i)
        products[i] = products[i] * Levels::load(ratios + std::size_t{local[i]} * kLanes);
    }
    double* const masses = work_.masses.data() + first * kLanes;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kOctet; ++i) {
      products[i].store(masses + i * kLanes);
      if constexpr (kFree > 1) totals[first + i] = products[i].total();
    }
  }

  std::vector<Source>& sources_from(std::size_t first_arm) const {
    thread_local std::vector<Source> sources;
    sources.clear();
    for (std::size_t arm = first_arm; arm < plan_.arms.size(); ++arm) {
      for (std::size_t o = 0; o < plan_.arms[arm].octets(); ++o)
        sources.push_back({means_of(arm, o, 0), table_.arms[arm].local.data()});
    }
    return sources;
  }

  HWY_INLINE const double* means_of(std::size_t arm, std::size_t octet, std::size_t b) const {
    return work_.arms[arm].means.data() + (octet * table_.arms[arm].line + b) * kStride;
  }

  HWY_INLINE void sum_squares(std::span<const std::uint32_t> rows, double* out) const {
    Levels squares[kFree];
    std::fill_n(squares, kFree, Levels::all(0));
    for (const std::size_t row : rows) {
      const double* const mass = work_.masses.data() + row * kLanes;
      const Levels share = Levels::load(mass) * Levels::all(work_.inverse_counts.data()[row]);
#pragma GCC unroll 8
      for (std::size_t x = 0; x < kFree; ++x)
        squares[x] = squares[x].plus_product(share, Levels::all(mass[x]));
    }
    for (std::size_t x = 0; x < kFree; ++x) squares[x].store(out + x * (kLanes + 1));
  }

  // A row's mean is r'M, where r = (1, p(each free level)) and M is the means. This writes -(sum of
  // count * r r') M.
  HWY_INLINE void subtract_own_means(std::size_t arm, std::size_t b, std::span<const std::uint32_t> rows,
                                     double* products) const {
    const std::size_t line = table_.arms[arm].line;
    const double* const masses = work_.arms[arm].masses.data() + b;
    double moments[kFree + 1][kLanes + 1];
    if constexpr (kFree == 1) {
      moments[1][1] = masses[line] - sum_over<Levels>(rows, work_.masses.data()).total();
    } else {
      sum_squares(rows, &moments[1][1]);
      for (std::size_t x = 1; x <= kFree; ++x) moments[x][x] += work_.arms[arm].known.data()[x * line + b];
    }
    moments[0][0] = masses[0];
    for (std::size_t x = 1; x <= kFree; ++x)
      moments[0][0] += moments[0][x] = moments[x][0] = masses[x * line];
    for (std::size_t o = 0; o < plan_.arms[arm].octets(); ++o) {
      const double* const means = means_of(arm, o, b);
      for (std::size_t x = 0; x <= kFree; ++x) {
        Octet sum = Octet::all(0);
        for (std::size_t y = 0; y <= kFree; ++y)
          sum = sum.plus_product(Octet::all(-moments[x][y]), Octet::load(means + y * kOctet));
        sum.store(products + o * kStride + x * kOctet);
      }
    }
  }

  // Writes the sum over rows of count * Cov(the centre is x, a statistic), for each free level x.
  template <std::size_t kCount>
  HWY_INLINE void covary(std::span<const std::uint32_t> rows, std::span<const Source> sources,
                         double* out) const {
    const double* const masses = work_.masses.data();
    const double* const inverse_counts = work_.inverse_counts.data();
    for (; sources.size() >= kCount; sources = sources.subspan(kCount), out += kCount * kStride) {
      Octet sums[kCount * kFree];
#pragma GCC unroll 16
      for (Octet& sum : sums) sum = Octet::all(0);
      for (const std::size_t row : rows) {
        const double* const mass = masses + row * kLanes;
#pragma GCC unroll 4
        for (std::size_t s = 0; s < kCount; ++s)
          add_covariances(mass, inverse_counts[row],
                          sources[s].means + sources[s].local[row] * kStride + kOctet, sums + s * kFree);
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kCount * kFree; ++i)
        sums[i].store(out + i / kFree * kStride + (i % kFree + 1) * kOctet);
    }
    if constexpr (kCount > 1) covary<kCount - 1>(rows, sources, out);
  }

  static HWY_INLINE void add_covariances(const double* mass, double inverse_count, const double* changes,
                                         Octet* sums) {
    if constexpr (kFree == 1) {
      *sums = sums->plus_product(Octet::all(*mass), Octet::load(changes));
    } else {
      Octet mean = Octet::all(mass[0]) * Octet::load(changes);
#pragma GCC unroll 8
      for (std::size_t x = 1; x < kFree; ++x)
        mean = mean.plus_product(Octet::all(mass[x]), Octet::load(changes + x * kOctet));
      mean = mean * Octet::all(inverse_count);
#pragma GCC unroll 8
      for (std::size_t x = 0; x < kFree; ++x)
        sums[x] = sums[x].plus_product(Octet::all(mass[x]), Octet::load(changes + x * kOctet) - mean);
    }
  }

  // Adds M' * products to the arm's rows, for the parameters whose covariates hold in local pattern b.
  HWY_INLINE void multiply_out(std::size_t arm, std::size_t b, const double* products,
                               std::size_t octets) const {
    const StarPlan::Arm& plan = plan_.arms[arm];
    const StarTable::Arm& table = table_.arms[arm];
    double* sums = work_.sums.data() + plan.first_column * (plan_.columns + 1);
    for (std::size_t a = 0; a < plan.parameters.size(); ++a, sums += plan_.columns) {
      if (table.covariates.data()[plan.parameters[a].covariate * table.line + b] == 0) continue;
      Octet means[kFree + 1];
#pragma GCC unroll 9
      for (std::size_t x = 0; x <= kFree; ++x)
        means[x] = Octet::all(means_of(arm, a / kOctet, b)[x * kOctet + a % kOctet]);
      add_products<0>(means, products, a / kOctet, plan.octets(), sums);
      add_products<1>(means, products, plan.octets(), octets, sums);
    }
  }

  template <std::size_t kFirstLevel>
  static HWY_INLINE void add_products(const Octet* means, const double* products, std::size_t first,
                                      std::size_t end, double* sums) {
    for (std::size_t o = first; o < end; ++o) {
      Octet sum = Octet::load(sums + o * kOctet);
#pragma GCC unroll 9
      for (std::size_t x = kFirstLevel; x <= kFree; ++x)
        sum = sum.plus_product(means[x], Octet::load(products + o * kStride + x * kOctet));
      sum.store(sums + o * kOctet);
    }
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
  rows.prepare_covariances();
  for (std::size_t arm = 0; arm < arms; ++arm) rows.add_through_centre(arm);
  return log_z.total();
}

}  // namespace

void weigh_star_kernel(StarWork& work) {
  for (std::size_t first = 0; first < work.table->rows; first += kOctet)
    Octet::load(work.counts.data() + first).inverse_or_zero().store(work.inverse_counts.data() + first);
  for (std::size_t arm = 0; arm < work.plan->arms.size(); ++arm) {
    const StarTable::Arm& table = work.table->arms[arm];
    double* const line = work.arms[arm].counts.filled(table.line, 0);
    for (std::size_t b = 0; b < table.patterns; ++b)
      line[b] = sum_over<OnePattern>(table.rows_with(b), work.counts.data()).total();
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

// The part of a star's information that passes through its centre.
#if defined(HOPFIT_THROUGH_CENTRE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_THROUGH_CENTRE_INL
#undef HOPFIT_THROUGH_CENTRE_INL
#else
#define HOPFIT_THROUGH_CENTRE_INL
#endif

#include <algorithm>
#include <bit>

#include "inference/star/moments.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// Sums some rows' tiles, in four chains, since one would wait on itself.
template <class T>
HWY_INLINE T sum_over(std::span<const std::uint32_t> rows, const double* values) {
  const auto at = [&](std::size_t k) HOPFIT_INLINE_LAMBDA { return T::load(values + rows[k] * T::kWidth); };
  T sum = T::all(0);
  std::size_t k = 0;
  for (; k + 4 <= rows.size(); k += 4) sum = sum + ((at(k) + at(k + 1)) + (at(k + 2) + at(k + 3)));
  for (; k < rows.size(); ++k) sum = sum + at(k);
  return sum;
}

/// For a centre with kFree levels besides its baseline. The rows' masses and the arms' means must be in
/// place.
template <std::size_t kFree>
class ThroughCentre {
 public:
  explicit ThroughCentre(StarWork& work) : work_(work), plan_(*work.plan), table_(*work.table) {}

  /// A binary centre's covariance is one number a row, which from here on stands in place of its mass.
  void prepare_covariances() const {
    for (std::size_t first = 0; kFree == 1 && first < table_.rows; first += kOctet) {
      const Octet mass = Octet::load(work_.masses.data() + first);
      (mass - mass * mass * Octet::load(work_.inverse_counts.data() + first))
          .store(work_.masses.data() + first);
    }
  }

  /// Adds to an arm's rows of the information. Between two arms that is the covariance of their means given
  /// the centre. Within one, it is minus the products of the means.
  HWY_NOINLINE void add(std::size_t arm) const {
    const StarPlan::Arm& plan = plan_.arms[arm];
    const std::size_t octets = (plan_.columns - plan.first_column) / kOctet;
    std::vector<Source>& sources = sources_from(arm);
    const StarTable::Arm& table = table_.arms[arm];
    double* const products = work_.scratch.reserve(kBlock * octets * kStride);
    for (std::size_t first = 0; first < table.patterns; first += kBlock) {
      const std::size_t end = std::min(first + kBlock, table.patterns);
      for (std::size_t b = first; b < end; ++b) {
        double* const own = products + (b - first) * octets * kStride;
        subtract_own_means(arm, b, own);
        covary<kStrip>(table.rows_with(b), std::span(sources).subspan(plan.octets()),
                       own + plan.octets() * kStride);
      }
      if constexpr (kFree == 1) {
        multiply_out_densely(arm, first, end, products, octets);
      } else {
        multiply_out(arm, first, products, octets);
      }
    }
  }

 private:
  static constexpr std::size_t kLanes = std::bit_ceil(kFree);
  using Levels = TileOf<kLanes>;
  static constexpr std::size_t kStride = (kFree + 1) * kOctet;  // of an octet's products
  static constexpr std::size_t kBlock =
      kFree == 1 ? 16 : 1;  // local patterns that are multiplied out at once
  // The octets of columns whose sums stay in registers.
  static constexpr std::size_t kStrip =
      std::clamp<std::size_t>((kDoubleLanes == 8 ? 12 : 4) / kFree, 1, kFree == 1 ? 8 : 4);

  // An octet of columns: its arm's changes, and that arm's local pattern in each row.
  struct Source {
    const double* changes;
    const std::uint16_t* local;
  };

  std::vector<Source>& sources_from(std::size_t first_arm) const {
    thread_local std::vector<Source> sources;
    sources.clear();
    for (std::size_t arm = first_arm; arm < plan_.arms.size(); ++arm) {
      for (std::size_t o = 0; o < plan_.arms[arm].octets(); ++o)
        sources.push_back({means_of(arm, o, 0, 1), table_.arms[arm].local.data()});
    }
    return sources;
  }

  // The means for level 0, and their changes for the others.
  HWY_INLINE const double* means_of(std::size_t arm, std::size_t octet, std::size_t b, std::size_t x) const {
    const std::size_t place = octet * table_.arms[arm].line + b;
    return x == 0 ? work_.arms[arm].means + place * kOctet
                  : work_.arms[arm].changes + (place * kFree + x - 1) * kOctet;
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
  HWY_INLINE void subtract_own_means(std::size_t arm, std::size_t b, double* products) const {
    const std::size_t line = table_.arms[arm].line;
    const double* const masses = work_.arms[arm].masses + b;
    double moments[kFree + 1][kLanes + 1];
    if constexpr (kFree == 1) {
      moments[1][1] =
          masses[line] - sum_over<OnePattern>(table_.arms[arm].rows_with(b), work_.masses.data()).total();
    } else {
      sum_squares(table_.arms[arm].rows_with(b), &moments[1][1]);
      for (std::size_t x = 1; x <= kFree; ++x) moments[x][x] += work_.arms[arm].known[x * line + b];
    }
    moments[0][0] = masses[0];
    for (std::size_t x = 1; x <= kFree; ++x)
      moments[0][0] += moments[0][x] = moments[x][0] = masses[x * line];
    for (std::size_t o = 0; o < plan_.arms[arm].octets(); ++o) {
      for (std::size_t x = 0; x <= kFree; ++x) {
        Octet sum = Octet::all(0);
        for (std::size_t y = 0; y <= kFree; ++y)
          sum = sum.plus_product(Octet::all(-moments[x][y]), Octet::load(means_of(arm, o, b, y)));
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
      constexpr std::size_t kSums = kCount * kFree;
      constexpr std::size_t kTurns = 2 * kSums <= kStrip ? 2 : 1;  // few sums would each wait on themselves
      Octet sums[kTurns * kSums];
#pragma GCC unroll 16
      for (Octet& sum : sums) sum = Octet::all(0);
      const auto add_row = [&](std::size_t row, Octet* to) HOPFIT_INLINE_LAMBDA {
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kCount; ++s)
          add_covariances(masses + row * kLanes, inverse_counts[row],
                          sources[s].changes + sources[s].local[row] * kFree * kOctet, to + s * kFree);
      };
      std::size_t k = 0;
      for (; k + kTurns <= rows.size(); k += kTurns) {
        add_row(rows[k], sums);
        if constexpr (kTurns > 1) add_row(rows[k + 1], sums + kSums);
      }
      if (kTurns > 1 && k < rows.size()) add_row(rows[k], sums);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kSums; ++i)
        (kTurns > 1 ? sums[i] + sums[(kTurns - 1) * kSums + i] : sums[i])
            .store(out + i / kFree * kStride + (i % kFree + 1) * kOctet);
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
        means[x] = Octet::all(means_of(arm, a / kOctet, b, x)[a % kOctet]);
      add_products<0>(means, products, a / kOctet, plan.octets(), sums);
      add_products<1>(means, products, plan.octets(), octets, sums);
    }
  }

  // The same for some local patterns of a binary centre, where skipping the zeros would cost more than they.
  HWY_INLINE void multiply_out_densely(std::size_t arm, std::size_t first, std::size_t end,
                                       const double* products, std::size_t octets) const {
    const StarPlan::Arm& plan = plan_.arms[arm];
    double* const corner = work_.sums.data() + plan.first_column * (plan_.columns + 1);
    for (std::size_t a = 0; a < plan.parameters.size(); a += kDoubleLanes) {
      for (std::size_t o = a / kOctet; o < octets; ++o) {
        Octet sums[kDoubleLanes];
#pragma GCC unroll 8
        for (Octet& sum : sums) sum = Octet::all(0);
        for (std::size_t x = o < plan.octets() ? 0 : 1; x < 2; ++x) {
          const double* means = means_of(arm, a / kOctet, first, x) + a % kOctet;
          const double* product = products + o * kStride + x * kOctet;
          for (std::size_t b = first; b < end; ++b, means += kOctet, product += octets * kStride) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < kDoubleLanes; ++i)
              sums[i] = sums[i].plus_product(Octet::all(means[i]), Octet::load(product));
          }
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kDoubleLanes; ++i)
          sums[i].add_to(corner + (a + i) * plan_.columns + o * kOctet);
      }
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

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// The sums within one arm of a star, with its local patterns in the lanes.
#if defined(HOPFIT_STAR_ARM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_STAR_ARM_INL
#undef HOPFIT_STAR_ARM_INL
#else
#define HOPFIT_STAR_ARM_INL
#endif

#include "inference/star/moments.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

class ArmSums {
 public:
  ArmSums(StarWork& work, std::size_t arm)
      : plan_(work.plan->arms[arm]),
        table_(work.table->arms[arm]),
        work_(work.arms[arm]),
        levels_(work.plan->centre_levels),
        leaf_states_(plan_.levels.size()),
        line_(table_.line),
        has_clamps_(work.table->has_clamps) {}

  /// Writes the states' probabilities, and the ratios `lanes` apart. Returns the arm's own part of the sum
  /// of count * log Z: its sum at the centre's baseline, or at the level to which that is clamped.
  HWY_NOINLINE Octet sum_out_leaves(const double* exponentials, std::size_t lanes) const {
    double* const features = work_.features;
    double* const ratios = work_.ratios;
    if (lanes >= levels_) std::fill_n(ratios, lanes * line_, 0.0);
    Octet log_z = Octet::all(0);
    for (std::size_t b = 0; b < line_; b += kOctet) {
      multiply_parameters(exponentials, features, b);
      const auto [baseline, inverse] = normalise_states(0, b);
      log_z = log_z.plus_product(at(work_.counts, 0, b) + at(work_.known, 0, b), baseline.log());
      for (std::size_t x = 1; x < levels_; ++x) {
        const Octet sum = normalise_states(x, b).first;
        if (has_clamps_) log_z = log_z.plus_product(at(work_.known, x, b), sum.log());
        store_apart(sum * inverse, ratios + b * lanes + x - 1, lanes);
      }
    }
    return log_z;
  }

  /// On entry the masses are those of the rows, at the free levels. Completes them, and writes each
  /// statistic's expectation.
  HWY_NOINLINE void expect(double* expected) const {
    double* const features = work_.features;
    for (std::size_t b = 0; b < line_; b += kOctet) {
      Octet rest = at(work_.counts, 0, b);
      for (std::size_t f = 0; f < plan_.feature_ends.size(); ++f)
        Octet::all(0).store(features + f * line_ + b);
      for (std::size_t x = levels_; x-- > 0;) {
        const Octet of_rows = x > 0 ? at(work_.masses, x, b) : rest;
        rest = rest - of_rows;
        const Octet mass = of_rows + at(work_.known, x, b);
        mass.store(work_.masses + x * line_ + b);
        add_states(x, b, mass, features + b, line_);
      }
    }
    for (const StarPlan::Parameter& parameter : plan_.parameters) {
      Octet sum = Octet::all(0);
      for (std::size_t b = 0; b < line_; b += kOctet)
        sum = sum.plus_product(at(work_.features, parameter.feature, b), covariate(parameter, b));
      expected[parameter.index] = sum.total();
    }
  }

  /// Writes StarWork::Arm::means and changes. `scratch` holds an octet for each feature and level.
  void tabulate_means(double* scratch) const {
    const std::size_t features = plan_.feature_ends.size();
    for (std::size_t b = 0; b < line_; b += kOctet) {
      std::fill_n(scratch, levels_ * features * kOctet, 0.0);
      for (std::size_t x = 0; x < levels_; ++x) {
        double* const given = scratch + x * features * kOctet;
        add_states(x, b, Octet::all(1), given, kOctet);
        for (std::size_t i = 0; x > 0 && i < features * kOctet; i += kOctet)
          (Octet::load(given + i) - Octet::load(scratch + i)).store(given + i);
        for (std::size_t o = 0; o < plan_.octets(); ++o) {
          const std::size_t stride = x == 0 ? kOctet : (levels_ - 1) * kOctet;
          store_transposed(
              (x == 0 ? work_.means : work_.changes + (x - 1) * kOctet) + (o * line_ + b) * stride, stride,
              [&](std::size_t i) HOPFIT_INLINE_LAMBDA {
                if (o * kOctet + i >= plan_.parameters.size()) return Octet::all(0);
                const StarPlan::Parameter& parameter = plan_.parameters[o * kOctet + i];
                return Octet::load(given + parameter.feature * kOctet) * covariate(parameter, b);
              });
        }
      }
    }
  }

  /// After expect(): adds the expected products of the arm's statistics to the upper triangle of `sums`.
  /// `scratch` holds a line.
  HWY_NOINLINE void add_products(double* sums, std::size_t stride, double* scratch) const {
    for (std::size_t state = 0; state < plan_.features.size(); ++state) {
      const auto features = plan_.features[state];
      for (std::size_t i = 0; i < features.size(); ++i) {
        for (std::size_t a = plan_.first_parameter(features[i]); a < plan_.feature_ends[features[i]]; ++a) {
          for (std::size_t b = 0; b < line_; b += kOctet) {
            const Octet count = at(work_.masses, state / leaf_states_, b) * at(work_.states, state, b);
            (count * covariate(plan_.parameters[a], b)).store(scratch + b);
          }
          for (const std::uint32_t feature : features.subspan(i)) {
            for (std::size_t c = std::max(a, plan_.first_parameter(feature)); c < plan_.feature_ends[feature];
                 ++c)
              sums[a * stride + c] += dot(scratch, plan_.parameters[c]);
          }
        }
      }
    }
  }

 private:
  HWY_INLINE Octet at(const double* lines, std::size_t line, std::size_t b) const {
    return Octet::load(lines + line * line_ + b);
  }
  HWY_INLINE Octet covariate(const StarPlan::Parameter& parameter, std::size_t b) const {
    return at(table_.covariates.data(), parameter.covariate, b);
  }

  HWY_INLINE double dot(const double* line, const StarPlan::Parameter& parameter) const {
    Octet sum = Octet::all(0);
    for (std::size_t b = 0; b < line_; b += kOctet)
      sum = sum.plus_product(Octet::load(line + b), covariate(parameter, b));
    return sum.total();
  }

  static HWY_INLINE void store_apart(Octet values, double* out, std::size_t stride) {
    if (stride == 1) return values.store(out);
    HWY_ALIGN double lanes[kOctet];
    values.store(lanes);
    for (std::size_t i = 0; i < kOctet; ++i) out[i * stride] = lanes[i];
  }

  HWY_INLINE void multiply_parameters(const double* exponentials, double* features, std::size_t b) const {
    for (std::size_t f = 0, a = 0; f < plan_.feature_ends.size(); ++f) {
      Octet product = Octet::all(1);
      for (; a < plan_.feature_ends[f]; ++a) {
        const Octet holds = covariate(plan_.parameters[a], b);
        product =
            product *
            (Octet::all(1) - holds).plus_product(holds, Octet::all(exponentials[plan_.parameters[a].index]));
      }
      product.store(features + f * line_ + b);
    }
  }

  // Returns the sum of the states' weights at one level of the centre, and its inverse.
  HWY_INLINE std::pair<Octet, Octet> normalise_states(std::size_t x, std::size_t b) const {
    double* const states = work_.states + x * leaf_states_ * line_ + b;
    Octet sum = Octet::all(0);
    for (std::size_t y = 0; y < leaf_states_; ++y) {
      Octet weight = has_clamps_ ? at(table_.allowed.data(), y, b) : Octet::all(1);
      for (const std::uint32_t f : plan_.features[x * leaf_states_ + y])
        weight = weight * at(work_.features, f, b);
      weight.store(states + y * line_);
      sum = sum + weight;
    }
    const Octet inverse = sum.inverse_or_zero();
    for (std::size_t y = 0; y < leaf_states_; ++y)
      (Octet::load(states + y * line_) * inverse).store(states + y * line_);
    return {sum, inverse};
  }

  // Adds mass * p(feature | the centre is x) to each feature's octet, which are `stride` apart.
  HWY_INLINE void add_states(std::size_t x, std::size_t b, Octet mass, double* features,
                             std::size_t stride) const {
    for (std::size_t state = x * leaf_states_; state < (x + 1) * leaf_states_; ++state) {
      const Octet share = mass * at(work_.states, state, b);
      for (const std::uint32_t f : plan_.features[state]) share.add_to(features + f * stride);
    }
  }

  const StarPlan::Arm& plan_;
  const StarTable::Arm& table_;
  StarWork::Arm& work_;
  std::size_t levels_, leaf_states_, line_;
  bool has_clamps_;
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "inference/star/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "data/columns.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kMaxLeafStates = 64;
constexpr std::size_t kPlanesInBareArm = 8;

class StarBuilder {
 public:
  StarBuilder(const TermSet& terms, const std::vector<bool>& interior, const ConditionalPlan& plan)
      : terms_(terms), interior_(interior), plan_(plan), level_(terms.variable_count()) {}

  std::optional<StarPlan> build() {
    choose_centre();
    if (star_.centre_levels > StarPlan::kMaxCentreLevels || !find_arms()) return std::nullopt;
    for (const Factor& factor : plan_.factors) {
      const auto term = terms_[factor.term];
      const auto leaf = std::ranges::find_if(term, [&](VariableId v) { return v != star_.centre; });
      for (std::size_t g = 0; leaf != term.end() && g < factor.group_ends.size(); ++g)
        add_group(arm_of_[*leaf], factor, g);
    }
    const Factor& own = main_effect(star_.centre);
    for (std::size_t g = own.group_ends.size(); g-- > 0;) add_group(arm_for(buffer_of(own, g)), own, g);
    if (std::ranges::any_of(star_.arms,
                            [](const Arm& arm) { return arm.given.planes > StarPlan::kMaxKeyPlanes; }))
      return std::nullopt;

    for (std::size_t a = 0; a < star_.arms.size(); ++a) list_states(star_.arms[a], factors_[a]);
    // Two arms' block costs the later one's octets, for each row and each active parameter of the earlier.
    std::ranges::stable_sort(star_.arms, {}, [](const Arm& arm) {
      constexpr std::size_t kTypicalRows = 4096;
      return (kTypicalRows + (arm.parameters.size() << arm.given.planes)) / arm.octets();
    });
    for (Arm& arm : star_.arms)
      arm.first_column = std::exchange(star_.columns, star_.columns + kOctet * arm.octets());
    for (TermId t = plan_.first_term; t < terms_.size(); ++t)
      star_.term_ends.push_back(terms_.offset(t + 1) - plan_.first_parameter);
    return std::move(star_);
  }

 private:
  using Arm = StarPlan::Arm;
  using Factor = ConditionalPlan::Factor;
  /// The factors that an arm holds parameters of, each with the arm's number for its first feature.
  using ArmFactors = std::vector<std::pair<const Factor*, std::uint32_t>>;
  static constexpr std::size_t kNoArm = ~std::size_t{0};

  const Factor& main_effect(VariableId v) const {
    return *std::ranges::find(plan_.factors, terms_.find({&v, 1}), &Factor::term);
  }

  void choose_centre() {
    std::vector<std::size_t> factors(terms_.variable_count());
    for (const Factor& factor : plan_.factors) {
      for (const VariableId v : terms_[factor.term]) ++factors[v];
    }
    star_.centre = static_cast<VariableId>(std::ranges::max_element(factors) - factors.begin());
    star_.centre_levels = terms_.levels(star_.centre);
  }

  Arm& add_arm() {
    factors_.emplace_back();
    Arm& arm = star_.arms.emplace_back();
    arm.covariates.push_back(static_cast<std::uint32_t>(plan_.first_parameter));
    return arm;
  }

  // The components of the interior without its centre.
  bool find_arms() {
    arm_of_.assign(terms_.variable_count(), kNoArm);
    const auto join = [&](VariableId v) {
      arm_of_[v] = star_.arms.size() - 1;
      star_.arms.back().leaves.push_back(v);
    };
    const auto is_new_leaf = [&](VariableId v) {
      return interior_[v] && v != star_.centre && arm_of_[v] == kNoArm;
    };
    for (VariableId first = 0; first < terms_.variable_count(); ++first) {
      if (!is_new_leaf(first)) continue;
      Arm& arm = add_arm();
      join(first);
      for (std::size_t i = 0, states = 1; i < arm.leaves.size(); ++i) {
        states *= terms_.levels(arm.leaves[i]);
        if (states > kMaxLeafStates) return false;
        arm.clamp_planes += plane_count(terms_.levels(arm.leaves[i])) + 1;
        for (const TermId t : terms_.containing(arm.leaves[i]))
          std::ranges::for_each(terms_[t], [&](VariableId v) { is_new_leaf(v) ? join(v) : void(); });
      }
    }
    return true;
  }

  std::span<const VariableId> buffer_of(const Factor& factor, std::size_t group) const {
    if (group == 0) return {};
    const std::size_t covariate = factor.covariates[factor.group_ends[group - 1]];
    return terms_[*std::ranges::partition_point(std::views::iota(TermId{0}, plan_.first_term),
                                                [&](TermId t) { return terms_.offset(t + 1) <= covariate; })];
  }

  // For a term of the centre alone: the smallest arm that reads its buffer already, or one without leaves.
  std::size_t arm_for(std::span<const VariableId> buffer) {
    std::size_t best = kNoArm;
    for (std::size_t a = 0; a < star_.arms.size(); ++a) {
      if (star_.arms[a].given.further_planes(terms_, buffer) > 0) continue;
      if (best == kNoArm || star_.arms[a].parameters.size() < star_.arms[best].parameters.size()) best = a;
    }
    if (best != kNoArm) return best;
    if (star_.arms.empty() || !star_.arms.back().leaves.empty() ||
        star_.arms.back().given.planes + star_.arms.back().given.further_planes(terms_, buffer) >
            kPlanesInBareArm) {
      add_arm();
    }
    return star_.arms.size() - 1;
  }

  void add_group(std::size_t index, const Factor& factor, std::size_t group) {
    Arm& arm = star_.arms[index];
    arm.given.add(terms_, buffer_of(factor, group));
    if (factors_[index].empty() || factors_[index].back().first != &factor) {
      factors_[index].emplace_back(&factor, arm.feature_ends.size());
      arm.feature_ends.resize(arm.feature_ends.size() + factor.features());
    }
    for (std::size_t c = group == 0 ? 0 : factor.group_ends[group - 1]; c < factor.group_ends[group]; ++c) {
      if (c > 0) arm.covariates.push_back(factor.covariates[c]);
      const auto covariate = static_cast<std::uint32_t>(c > 0 ? arm.covariates.size() - 1 : 0);
      for (std::uint32_t f = 0; f < factor.features(); ++f) {
        const std::uint32_t feature = factors_[index].back().second + f;
        arm.parameters.push_back({feature, covariate, factor.parameter(f, c)});
        ++arm.feature_ends[feature];
      }
    }
  }

  // Steps level_ to the next state of the leaves, or back to the first.
  bool next_state(const Arm& arm) {
    return std::ranges::any_of(arm.leaves,
                               [&](VariableId v) { return (++level_[v] %= terms_.levels(v)) != 0; });
  }

  void list_states(Arm& arm, const ArmFactors& factors) {
    std::ranges::stable_sort(arm.parameters, {}, &StarPlan::Parameter::feature);
    std::partial_sum(arm.feature_ends.begin(), arm.feature_ends.end(), arm.feature_ends.begin());
    do {
      for (const VariableId v : arm.leaves) arm.levels.add(main_effect(v).first_level + level_[v]);
      arm.levels.end_list();
    } while (next_state(arm));
    for (std::uint32_t& x = level_[star_.centre] = 0; x < star_.centre_levels; ++x) {
      do {
        double active = 0;
        for (const auto& [factor, first] : factors) {
          const auto term = terms_[factor->term];
          if (std::ranges::any_of(term, [&](VariableId v) { return level_[v] == 0; })) continue;
          std::array<Level, kMaxTermSize> at{};
          std::ranges::transform(term, at.begin(), [&](VariableId v) { return level_[v]; });
          const auto feature = static_cast<std::uint32_t>(first + terms_.parameter_at(factor->term, at) -
                                                          terms_.offset(factor->term));
          arm.features.add(feature);
          active += arm.feature_ends[feature] - arm.first_parameter(feature);
        }
        arm.features.end_list();
        arm.products += active * (active + 1) / 2;
      } while (next_state(arm));
    }
  }

  const TermSet& terms_;
  const std::vector<bool>& interior_;
  const ConditionalPlan& plan_;
  StarPlan star_;
  std::vector<ArmFactors> factors_;
  std::vector<std::size_t> arm_of_;
  std::vector<std::uint32_t> level_;
};

}  // namespace

std::optional<StarPlan> StarPlan::of(const TermSet& terms, const std::vector<bool>& interior,
                                     const ConditionalPlan& plan) {
  if (!plan.impossible.empty()) return std::nullopt;
  return StarBuilder(terms, interior, plan).build();
}

// Fitted to timings on lattices, grids and sparse graphs with 2 to 7 levels.
StarPlan::Costs StarPlan::costs(double patterns, bool has_clamps) const {
  const auto levels = static_cast<double>(centre_levels);
  constexpr double kMaxTabulated = 3e6;
  Costs costs{0, patterns * (40 + 15 * levels), 0};
  double tabulated = 0;
  for (const Arm& arm : arms) {
    const std::size_t planes = arm.given.planes + (has_clamps ? arm.clamp_planes : 0);
    const double keys = std::exp2(planes);
    const double local = std::max<double>(std::min(keys, patterns), kOctet);
    const auto visits = static_cast<double>(arm.features.size() + arm.features.items().size());
    const auto parameters = static_cast<double>(arm.parameters.size());
    const auto octets = static_cast<double>(arm.octets());
    const double later = static_cast<double>(columns - arm.first_column) / kOctet - octets;
    tabulated += local * (visits + kOctet * octets * (levels + 1));
    if (planes > kMaxKeyPlanes || tabulated > kMaxTabulated) return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    costs.set_up += 80 * patterns + 20 * keys + 20 * local * static_cast<double>(arm.covariates.size());
    costs.pass += 1000 + patterns * (20 + 4 * levels) + local * (60 * levels + 4 * visits + 4 * parameters);
    costs.information += 20 * patterns * (levels - 1) * (later + 1) + (2 * local + 60) * arm.products +
                         local * parameters * levels * (20 + 4 * (later + octets));
  }
  return costs;
}

}  // namespace hopfit

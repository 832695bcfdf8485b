#include "estimate/stack/stack_plan.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "data/bit_kernels.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kMostArmPlanes = 6;
constexpr std::size_t kMostCombinations = 1 << 14;
constexpr std::size_t kMostCasePairs = 2048;

class StackBuilder {
 public:
  StackBuilder(const TermSet& terms, std::size_t first_parameter, const StarPlan& star, bool has_clamps)
      : terms_(terms), first_parameter_(first_parameter), star_(star), has_clamps_(has_clamps) {}

  std::optional<StackPlan> build() {
    plan_.parameters = terms_.parameter_count() - first_parameter_;
    if (!is_small_and_binary()) return std::nullopt;
    for (const StarPlan::Arm& arm : star_.arms) add_arm(arm);
    for (const bool is_free : {true, false}) {
      for (std::size_t a = 0; a < plan_.arms.size(); ++a) number_cases(a, is_free);
    }
    if (plan_.combinations > kMostCombinations || plan_.pair_starts.back() > kMostCasePairs)
      return std::nullopt;
    number_combinations();
    list_parts();
    list_sums();
    return std::move(plan_);
  }

 private:
  using Arm = StackPlan::Arm;
  struct Case {
    std::array<Word, StackPlan::kParts> parts{};  // a bit for each parameter
    bool is_free = true;
    bool operator==(const Case&) const = default;
  };

  bool is_small_and_binary() const {
    return star_.centre_levels == 2 && star_.arms.size() <= StackPlan::kMaxArms &&
           std::ranges::all_of(star_.arms, [](const StarPlan::Arm& arm) {
             return arm.levels.size() <= 2 && arm.given.planes <= kMostArmPlanes;
           });
  }

  // Adds a parameter to the cases of the buffer's local patterns in which its covariate holds.
  void place_parameter(const StarPlan::Arm& arm, std::size_t index, std::vector<Case>& cases) const {
    const std::size_t parameter = first_parameter_ + index;
    const TermId t =
        *std::ranges::partition_point(std::views::iota(TermId{0}, static_cast<TermId>(terms_.size())),
                                      [&](TermId term) { return terms_.offset(term + 1) <= parameter; });
    std::array<Level, kMaxTermSize> levels{};
    terms_.parameter_levels(t, parameter - terms_.offset(t), levels);
    const auto has = [&](VariableId v) { return std::ranges::binary_search(terms_[t], v); };
    std::size_t read = 0;
    std::size_t wanted = 0;
    for (std::size_t bit = 0; const VariableId v : arm.given.variables) {
      if (has(v)) {
        read |= (std::bit_ceil(std::size_t{terms_.levels(v)}) - 1) << bit;
        wanted |= std::size_t{levels[std::ranges::find(terms_[t], v) - terms_[t].begin()]} << bit;
      }
      bit += plane_count(terms_.levels(v));
    }
    const StackPlan::Part part = std::ranges::none_of(arm.leaves, has) ? StackPlan::kCentre
                                 : has(star_.centre)                   ? StackPlan::kBoth
                                                                       : StackPlan::kLeaf;
    for (std::size_t key = 0; key < cases.size(); ++key)
      cases[key].parts[part] |= (key & read) == wanted ? Word{1} << index : 0;
  }

  // Lengthens the keys by a variable's two planes: its value where it is clamped, and whether it is free.
  static void add_clamps(StackPlan::Part own, std::vector<Case>& cases, Arm& arm) {
    const StackPlan::Part other = own == StackPlan::kLeaf ? StackPlan::kCentre : StackPlan::kLeaf;
    const std::size_t keys = cases.size();
    arm.all_free |= 2 * keys;
    cases.resize(4 * keys);
    arm.fixed.resize(4 * keys);
    for (std::size_t key = 4 * keys; key-- > 0;) {
      Case& next = cases[key] = cases[key % keys];
      arm.fixed[key] = arm.fixed[key % keys];
      if (key >= 2 * keys) continue;
      if (key >= keys) {
        arm.fixed[key] |= next.parts[own];
        next.parts[other] |= next.parts[StackPlan::kBoth];
      }
      next.parts[own] = next.parts[StackPlan::kBoth] = 0;
      next.is_free = own != StackPlan::kCentre;
    }
  }

  void add_arm(const StarPlan::Arm& from) {
    Arm& arm = plan_.arms.emplace_back();
    arm.variables = from.given.variables;
    arm.variables.insert(arm.variables.end(), from.leaves.begin(), from.leaves.end());
    arm.variables.push_back(star_.centre);
    std::vector<Case>& cases = by_key_.emplace_back(std::size_t{1} << from.given.planes);
    for (const StarPlan::Parameter& parameter : from.parameters) {
      arm.parameters.push_back(parameter.index);
      place_parameter(from, parameter.index, cases);
    }
    arm.fixed.resize(cases.size());
    if (has_clamps_ && !from.leaves.empty()) add_clamps(StackPlan::kLeaf, cases, arm);
    if (has_clamps_) add_clamps(StackPlan::kCentre, cases, arm);
    arm.case_of.resize(cases.size());
  }

  void number_cases(std::size_t index, bool is_free) {
    Arm& arm = plan_.arms[index];
    const std::size_t first = cases_.size();
    for (std::size_t key = 0; key < arm.case_of.size(); ++key) {
      const Case& own = by_key_[index][key];
      if (own.is_free != is_free) continue;
      const auto known = std::span(cases_).subspan(first);
      arm.case_of[key] = first + (std::ranges::find(known, own) - known.begin());
      if (arm.case_of[key] == cases_.size()) cases_.push_back(own);
    }
    if (!is_free) return;
    arm.first_case = first;
    arm.cases = cases_.size() - first;
    plan_.free_cases = cases_.size();
    plan_.combinations *= arm.cases;
    for (std::size_t c = 0; c < arm.cases; ++c) plan_.pair_starts.push_back(plan_.pair_starts.back() + first);
  }

  // The order is scrambled, since rows in a run of one case would each wait for the last one's sum.
  void number_combinations() {
    plan_.combinations = std::bit_ceil(plan_.combinations);
    std::size_t stride = 40503;  // odd
    for (Arm& arm : plan_.arms) {
      for (const std::size_t c : arm.case_of) {
        arm.share_of.push_back(c < plan_.free_cases ? (c - arm.first_case) * stride & (plan_.combinations - 1)
                                                    : StackPlan::kClampedShare);
      }
      stride *= arm.cases;
    }
  }

  void list_parts() {
    for (const Case& each : cases_) {
      for (const Word& part : each.parts) {
        for_each_row(&part, 1, [&](std::size_t parameter) { plan_.parts.add(parameter); });
        plan_.parts.end_list();
      }
    }
    plan_.uses = Ragged<std::uint16_t>::grouped(plan_.parameters, [&](const auto& add) {
      for (std::size_t place = 0; place < StackPlan::kParts * plan_.free_cases; ++place) {
        for (const std::size_t parameter : plan_.parts[place]) add(parameter, place);
      }
    });
  }

  void list_sums() {
    constexpr std::size_t kParts = StackPlan::kParts;
    const std::size_t entries = StackPlan::triangle(plan_.parameters);
    plan_.sums = Ragged<std::uint16_t>::grouped(entries + plan_.parameters, [&](const auto& add) {
      for (std::size_t place = 0; place < plan_.parts.size(); ++place) {
        const std::size_t part = place % kParts;
        const std::size_t first = place / kParts * StackPlan::kSummands;
        for (const std::size_t row : plan_.parts[place]) {
          add(entries + row, first + part);
          for (std::size_t other = 0; other < kParts; ++other) {
            for (const std::size_t column : plan_.parts[place - part + other]) {
              if (column <= row)
                add(StackPlan::triangle(row) + column, first + StackPlan::covariance_of(part, other));
            }
          }
        }
      }
    });
  }

  const TermSet& terms_;
  std::size_t first_parameter_;
  const StarPlan& star_;
  bool has_clamps_;
  StackPlan plan_;
  std::vector<std::vector<Case>> by_key_;  // by arm
  std::vector<Case> cases_;
};

}  // namespace

std::optional<StackPlan> StackPlan::of(const TermSet& terms, std::size_t first_parameter,
                                       const StarPlan& star, bool has_clamps) {
  return StackBuilder(terms, first_parameter, star, has_clamps).build();
}

}  // namespace hopfit

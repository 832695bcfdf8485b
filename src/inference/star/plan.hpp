#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/aligned.hpp"
#include "data/key_variables.hpp"
#include "inference/conditional/conditional_plan.hpp"

namespace hopfit {

/// A region seen as a star. Given one interior variable, the centre, the rest falls into independent arms.
/// An arm reads only a few buffer variables, so it has far fewer *local* patterns than the region has
/// patterns. Its sums are tabulated once for each, and a pattern then costs one look-up an arm.
struct StarPlan {
  static constexpr std::size_t kMaxCentreLevels = 9;
  static constexpr std::size_t kMaxKeyPlanes = 16;  ///< that spell an arm's local pattern

  struct Parameter {
    std::uint32_t feature, covariate;  ///< among the arm's
    std::uint32_t index;               ///< as in ConditionalPlan::Factor::parameters
  };

  /// A state is a level of the centre, and then one of each leaf. The centre's own covariates are shared
  /// out among arms, which may have no leaves.
  struct Arm {
    std::vector<VariableId> leaves;         ///< its interior variables
    KeyVariables given;                     ///< and those of the buffer
    std::vector<std::uint32_t> covariates;  ///< the conditional plan's; the first is the constant
    std::vector<Parameter> parameters;      ///< ordered by feature
    std::vector<std::uint32_t> feature_ends;
    Ragged<std::uint32_t> features;  ///< by state: those that are 1
    Ragged<std::uint32_t> levels;    ///< by state of the leaves: theirs, among all interior variables' levels
    std::size_t clamp_planes = 0;
    double products = 0;           ///< pairs of parameters whose features are both 1, over all states
    std::size_t first_column = 0;  ///< of its parameters, with the arms side by side

    std::size_t first_parameter(std::size_t feature) const {
      return feature == 0 ? 0 : feature_ends[feature - 1];
    }
    std::size_t octets() const { return whole_octets(parameters.size()) / kOctet; }
  };

  /// Empty if the centre has too many levels, or an arm too many states or buffer variables.
  static std::optional<StarPlan> of(const TermSet& terms, const std::vector<bool>& interior,
                                    const ConditionalPlan& plan);

  /// In the units of the regions' cost model. Infinite if the tables would be too large.
  struct Costs {
    double set_up, pass, information;
  };
  Costs costs(double patterns, bool has_clamps) const;

  VariableId centre = 0;
  std::size_t centre_levels = 0;
  std::vector<Arm> arms;
  std::size_t columns = 0;
  std::vector<std::uint32_t> term_ends;  ///< in the parameters
};

}  // namespace hopfit

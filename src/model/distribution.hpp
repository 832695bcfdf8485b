#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/term_set.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// The version of the model folder that run.json records.
inline constexpr int kModelFolderFormat = 1;

/// What is known of one estimate, from best to worst.
enum class Status : std::uint8_t {
  kOk,
  kAliased,      ///< structural zeros leave it nothing to describe, so it is held at zero
  kUnchecked,    ///< its region has an empty margin, and was too costly to examine for more; a prior was used
  kTooLarge,     ///< its information matrix was too large to form, so it has no standard error
  kBoundary,     ///< no region determines it; the value comes from the prior
  kUnconverged,  ///< the solver gave up
};

/// The words of the `status` column, in the order of Status.
inline constexpr std::string_view kStatusNames[] = {"ok",        "aliased",  "unchecked",
                                                    "too_large", "boundary", "unconverged"};

/// Combinations of levels that cannot occur, which no finite parameter can express.
struct ImpossibleCells {
  std::vector<VariableId> variables;  ///< ascending, and none constant
  std::vector<std::size_t> cells;     ///< of their full table, last variable fastest

  template <class Archive>
  void transfer(Archive& archive) {
    archive(variables, cells);
  }
};

/// A distribution: log p(x) = sum over terms D of theta_D(x_D) - log Z, in baseline coding.
struct Distribution {
  std::vector<Variable> variables;
  TermSet terms;
  std::vector<double> parameters;             ///< laid out by `terms`
  std::vector<double> std_errors;             ///< empty unless the model was fitted; NaN where there is none
  std::vector<Status> statuses;               ///< empty unless the model was fitted
  std::vector<ImpossibleCells> impossible{};  ///< at most one entry for a set of variables
  double log_scale = 0;                       ///< added to every state's log-weight; it changes only log Z
  /// By variable and level, its share of the observations. Only for variables with scores, and only if
  /// fitted.
  std::vector<std::vector<double>> shares{};

  std::optional<double> share(VariableId v, std::size_t level) const {
    return shares.empty() || shares[v].empty() ? std::nullopt : std::optional(shares[v][level]);
  }

  /// Only what inference reads.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms, parameters, impossible, log_scale);
  }
};

}  // namespace hopfit

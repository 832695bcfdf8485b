#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cmath>
#include "hopfit/frame.hpp"
#include "hopfit/options.hpp"
#include "hopfit/variable.hpp"

namespace hopfit {

/// One row of parameters.csv.
struct Parameter {
  std::string term, levels;
  double estimate = 0, std_error = 0;
  std::string status;
  bool is_log_odds_ratio = false;  ///< of two variables, at any levels of the others
};

/// How well the whole model fits. A figure that does not apply is NaN.
struct FitStatistics {
  bool mle_exists = true;  ///< if not, the figures are their limits
  double log_likelihood = 0, deviance = 0;
  double df = 0;       ///< without the cells that are fitted zero, or the parameters that only describe them
  double p_value = 0;  ///< of the deviance
  double aic = 0, bic = 0;
};

struct FitSummary {
  std::string method;
  double observations = 0;
  std::size_t variables = 0, parameters = 0;
  bool converged = true;
  std::optional<FitStatistics> statistics;  ///< where the full likelihood was maximised
  std::vector<std::string> notes;           ///< what the reader should know, a sentence or two each
  std::vector<Parameter> highlights;  ///< all parameters of a small model, else the clearest interactions
  double seconds = 0;
  std::vector<std::string>
      warnings{};  ///< why the estimates should not be used as they are; the notes say more
  /// Wald's intervals and tests use t on these degrees of freedom: the clusters less the strata, if any.
  double interval_df = HUGE_VAL;

  /// How many standard errors an interval takes each way. Throws InputError unless 0 < level < 1.
  double interval_reach(double level = 0.95) const;
};

/// Which parameter is which: parameter p is at levels[i] of variables[i], for starts[p] <= i < starts[p + 1].
struct ParameterIndex {
  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> variables, levels;  ///< positions in Model::variables(), and among their levels
};

/// A term of two variables.
struct Edge {
  std::uint32_t from = 0, to = 0;  ///< positions in Model::variables()
  double weight = 0;               ///< its linear trend if it is signed, and otherwise its strength
  bool is_signed = false;
};

/// A distribution over some variables, with what is known of its fit. It never changes, and copies share it.
class Model {
 public:
  const std::vector<Variable>& variables() const;
  /// Without a method, if hopfit did not fit the model.
  const FitSummary& summary() const;
  /// What run.json holds, or will hold once the model is saved.
  std::string run_json() const;

  /// In the order of table("parameters"). There are no standard errors unless the model was fitted.
  std::span<const double> estimates() const;
  std::span<const double> std_errors() const;
  ParameterIndex parameter_index() const;
  /// The terms that are in no larger one, as positions in variables().
  std::vector<std::vector<std::uint32_t>> generators() const;
  std::vector<Edge> edges() const;

  /// The CSV files of its folder, without the ending: "parameters", "edges", "regions", "evidence" and so on.
  std::vector<std::string> table_names() const;
  /// One of those, with the file's columns. Throws InputError if it has none of that name.
  Frame table(std::string_view name) const;

 private:
  friend struct ModelContent;
  explicit Model(std::shared_ptr<const struct ModelContent> content) : content_(std::move(content)) {}

  std::shared_ptr<const ModelContent> content_;
};

/// Makes text that is exactly one of the model's levels be read as that level, whatever it looks like.
void keep_labels_of(const Model& model, DataOptions& options);

/// As columns_needed() in hopfit/data.hpp, for data to use with this model. It calls keep_labels_of().
std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options,
                                        const Model& model);

}  // namespace hopfit

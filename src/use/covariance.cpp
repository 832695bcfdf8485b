#include <algorithm>
#include <cmath>

#include "estimate/whole/whole_moments.hpp"
#include "fit/model_content.hpp"
#include "hopfit/tables.hpp"
#include "machine/control.hpp"
#include "model/scale.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Only such a fit has an AIC, complete rows and nothing at a boundary.
void require_plain_maximum(const ModelContent& content) {
  if (has_scores(content.model.variables))
    reject(
        "the covariances are not known for a model with ordinal or numeric variables; use the standard "
        "errors");
  const RunRecord& run = content.record;
  const auto is_regular = [](Status status) { return status == Status::kOk || status == Status::kAliased; };
  if (std::isnan(run.statistics.aic) || !run.statistics.mle_exists || run.missing != "none" ||
      content.model.statuses.empty() || !std::ranges::all_of(content.model.statuses, is_regular))
    reject(
        "the covariances are known only for a finite maximum of the full likelihood (--method exact) of "
        "complete, independent rows, "
        "without --ridge or survey weights; use the standard errors");
}

}  // namespace

// The inverse of the information, N Cov(features), over the parameters that are not aliased.
std::vector<double> covariance(const Model& model, Session& session) {
  const ActiveSession scope(session);
  const ModelContent& content = ModelContent::of(model);
  require_plain_maximum(content);
  const Distribution& fitted = content.model;
  const std::size_t size = fitted.parameters.size();
  PaddedMatrix information;
  information.reset(size);
  std::vector<double> expected(size);
  WholeMoments(fitted.terms, fitted.impossible)
      .take(fitted.parameters.data(), content.record.observations, expected.data(), &information);
  std::vector<std::size_t> free;
  for (std::size_t j = 0; j < size; ++j) {
    if (fitted.statuses[j] == Status::kOk) free.push_back(j);
  }
  Cholesky cholesky;
  PaddedMatrix& matrix = cholesky.reset(free.size());
  for (std::size_t i = 0; i < free.size(); ++i) {
    for (std::size_t j = i; j < free.size(); ++j) matrix[i][j] = information[free[i]][free[j]];
  }
  if (!cholesky.factor(0))
    reject("the information is singular, so there are no covariances; drop some terms");
  std::vector<double> covariances(size * size, NAN);
  std::vector<double> column(free.size());
  for (std::size_t i = 0; i < free.size(); ++i) {
    check_cancelled();
    std::ranges::fill(column, 0);
    column[i] = 1;
    cholesky.solve(column);
    for (std::size_t j = i; j < free.size(); ++j)
      covariances[free[i] * size + free[j]] = covariances[free[j] * size + free[i]] = column[j];
  }
  return covariances;
}

}  // namespace hopfit

// The calls that read what a model holds.
#include "calls.hpp"
#include "handle.hpp"
#include "hopfit/report.hpp"
#include "running.hpp"
#include "words.hpp"

namespace hopfit::r {
namespace {

sexp statistics_of(const std::optional<FitStatistics>& fit) {
  if (!fit) return R_NilValue;
  return record({"mle_exists"_nm = fit->mle_exists, "log_likelihood"_nm = real(fit->log_likelihood),
                 "deviance"_nm = real(fit->deviance), "df"_nm = real(fit->df),
                 "p_value"_nm = real(fit->p_value), "aic"_nm = real(fit->aic), "bic"_nm = real(fit->bic)});
}

std::vector<std::string> statuses_of(const Model& model) {
  if (model.summary().method.empty()) return {model.estimates().size(), "ok"};
  return Runner()([&](Session&) { return model.table("parameters").get<std::string>("status"); });
}

}  // namespace

sexp call::variables(SEXP model) {
  return list_of(model_of(model).variables(), &Variable::name,
                 [](const Variable& variable) { return cpp11::as_sexp(variable.levels.list()); });
}

sexp call::summary(SEXP model) {
  const Model& described = model_of(model);
  const FitSummary& fit = described.summary();
  return record({"method"_nm = fit.method,
                 "observations"_nm = fit.method.empty() ? NA_REAL : fit.observations,
                 "variables"_nm = static_cast<double>(described.variables().size()),
                 "parameters"_nm =
                     static_cast<double>(fit.parameters > 0 ? fit.parameters : described.estimates().size()),
                 "converged"_nm = fit.converged, "interval_df"_nm = fit.interval_df,
                 "statistics"_nm = statistics_of(fit.statistics), "notes"_nm = in_r_words(fit.notes),
                 "warnings"_nm = in_r_words(fit.warnings)});
}

sexp call::parameters(SEXP model) {
  const Model& described = model_of(model);
  const ParameterIndex index = described.parameter_index();
  return record({"estimate"_nm = reals(described.estimates()), "std_error"_nm = reals(described.std_errors()),
                 "status"_nm = statuses_of(described), "starts"_nm = from_one(index.starts),
                 "variables"_nm = from_one(index.variables), "levels"_nm = from_one(index.levels)});
}

sexp call::generators(SEXP model) { return list_of(model_of(model).generators(), from_one<std::uint32_t>); }

sexp call::edges(SEXP model) {
  const Model& described = model_of(model);
  std::vector<std::uint32_t> from;
  std::vector<std::uint32_t> to;
  std::vector<double> weight;
  std::vector<bool> is_signed;
  for (const Edge& edge : Runner()([&](Session&) { return described.edges(); })) {
    from.push_back(edge.from);
    to.push_back(edge.to);
    weight.push_back(edge.weight);
    is_signed.push_back(edge.is_signed);
  }
  return record({"from"_nm = from_one(from), "to"_nm = from_one(to), "weight"_nm = reals(weight),
                 "signed"_nm = is_signed});
}

sexp call::marks(SEXP model) {
  const Model& drawn = model_of(model);
  return columns_of(Runner()([&](Session&) { return network_marks(drawn); }));
}

sexp call::layout(SEXP model, SEXP groups) {
  const VariableGroups colouring = groups_of(groups);
  const Model& drawn = model_of(model);
  return columns_of(Runner()([&](Session&) { return network_layout(drawn, colouring); }));
}

sexp call::table(SEXP model, SEXP name) {
  const Model& described = model_of(model);
  return columns_of(Runner()([&, wanted = text_of(name)](Session&) { return described.table(wanted); }));
}

sexp call::run_json(SEXP model) { return cpp11::as_sexp(model_of(model).run_json()); }

}  // namespace hopfit::r

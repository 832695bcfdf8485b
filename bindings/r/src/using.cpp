// The calls that compute with a model.
#include "calls.hpp"
#include "columns.hpp"
#include "handle.hpp"
#include "hopfit/report.hpp"
#include "hopfit/tables.hpp"
#include "hopfit/words.hpp"
#include "running.hpp"
#include "words.hpp"

namespace hopfit::r {
namespace {

// Returns work(model, computing, session).
template <class Work>
auto compute(SEXP model, SEXP options, const Work& work, Computing computing = {}) {
  const Runner run(options, computing);
  const Model& used = model_of(model);
  return run([&](Session& session) { return work(used, computing, session); });
}

sexp line_of(const ComparedModel& model) {
  return reals(std::vector{model.df, model.deviance, model.df_change, model.deviance_change, model.p_value});
}

sexp probabilities_of(const QuerySummary::Marginal& marginal) {
  using Level = std::pair<std::string, double>;
  return list_of(marginal.probabilities, &Level::first,
                 [](const Level& level) { return cpp11::as_sexp(level.second); });
}

// For each of the data's variables, the rows of the completed data in which it was missing.
sexp gaps_of(const Data& data, const std::vector<std::size_t>& origins) {
  std::vector<std::int32_t> codes(data.rows());
  std::size_t next = 0;
  return list_of(data.variables(), &Variable::name, [&](const Variable&) {
    data.copy_codes(next++, codes);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < origins.size(); ++row) {
      if (codes[origins[row]] == Table::kMissing) rows.push_back(row);
    }
    return from_one(rows);
  });
}

}  // namespace

sexp scores_of(const Scores& result) {
  return record({"rows"_nm = static_cast<double>(result.rows),
                 "mean_log_likelihood"_nm = result.mean_log_likelihood.value_or(NA_REAL),
                 "mean_pseudo_log_likelihood"_nm = result.mean_pseudo_log_likelihood,
                 "incomplete_rows"_nm = static_cast<double>(result.incomplete_rows),
                 "impossible_rows"_nm = static_cast<double>(result.impossible_rows),
                 "log_likelihood"_nm = reals(result.log_likelihood),
                 "pseudo_log_likelihood"_nm = reals(result.pseudo_log_likelihood),
                 "log_weight"_nm = reals(result.log_weight), "notes"_nm = in_r_words(result.notes),
                 "warnings"_nm = in_r_words(result.warnings)});
}

sexp call::covariance(SEXP model) {
  return reals(compute(model, R_NilValue, [](const Model& used, const Computing&, Session& session) {
    return hopfit::covariance(used, session);
  }));
}

sexp call::compare(SEXP models) {
  std::vector<Model> compared;
  for (SEXP model : cpp11::list(models)) compared.push_back(model_of(model));
  const Comparison result =
      Runner()([&, names = names_of(models)](Session&) { return hopfit::compare(compared, names); });
  return record({"lines"_nm = list_of(result.models, line_of), "notes"_nm = in_r_words(result.notes)});
}

sexp call::fitted(SEXP model, SEXP data, SEXP margin, SEXP options) {
  const Columns columns(data);
  const FittedCounts result =
      compute(model, options, [&, names = texts_of(margin)](const Model& used, auto& how, Session& session) {
        return fitted_counts(used, columns.read(), names, how, session);
      });
  return record({"table"_nm = columns_of(result.table), "notes"_nm = in_r_words(result.notes)});
}

sexp call::sample(SEXP model, SEXP rows, SEXP given, SEXP options) {
  const int count = cpp11::as_cpp<int>(rows);
  const Draws result =
      compute(model, options, [&, cell = cell_of(given)](const Model& used, auto& how, Session& session) {
        return hopfit::sample(used, count, cell, how, session);
      });
  return record({"rows"_nm = columns_of(result.rows), "notes"_nm = in_r_words(result.notes),
                 "warnings"_nm = in_r_words(result.warnings)});
}

sexp call::score(SEXP model, SEXP data, SEXP options) {
  const Columns columns(data);
  const Scores result = compute(model, options, [&](const Model& used, auto& how, Session& session) {
    return hopfit::score(used, columns.read(), how, session);
  });
  return scores_of(result);
}

sexp call::impute(SEXP model, SEXP data, SEXP draw, SEXP options) {
  const Columns columns(data);
  const bool draws = cpp11::as_cpp<bool>(draw);
  const auto [given, result] = compute(model, options, [&](const Model& used, auto& how, Session& session) {
    const Data read = columns.read();
    return std::pair(read, hopfit::impute(used, read, draws, how, session));
  });
  return record({"completed"_nm = columns_of(result.completed),
                 "counts"_nm = reals(result.completed.counts()), "gaps"_nm = gaps_of(given, result.origins),
                 "origins"_nm = from_one(result.origins), "notes"_nm = in_r_words(result.notes),
                 "warnings"_nm = in_r_words(result.warnings)});
}

sexp call::query(SEXP model, SEXP question, SEXP options) {
  using Marginal = QuerySummary::Marginal;
  const Query asked{.given = cell_of(field(question, "given")),
                    .joint = texts_of(field(question, "joint")),
                    .most_probable = cpp11::as_cpp<bool>(field(question, "most_probable"))};
  const QuerySummary result = compute(model, options, [&](const Model& used, auto& how, Session& session) {
    return hopfit::query(used, asked, how, session);
  });
  const auto level_of = [](const Marginal& marginal) { return cpp11::as_sexp(marginal.most_probable); };
  return record({"marginals"_nm = list_of(result.marginals, &Marginal::variable, probabilities_of),
                 "joint"_nm = columns_of(result.joint),
                 "most_probable"_nm = list_of(result.marginals, &Marginal::variable, level_of),
                 "log_z"_nm = result.log_z.value_or(NA_REAL), "method"_nm = source_name(result.source),
                 "exact"_nm = result.source == QueryOutcome::Source::kJunctionTree,
                 "std_error"_nm = result.std_error, "reliable"_nm = result.reliable,
                 "notes"_nm = in_r_words(result.notes), "warnings"_nm = in_r_words(result.warnings)});
}

sexp call::report(SEXP model, SEXP data, SEXP title, SEXP groups, SEXP options) {
  const VariableGroups colouring = groups_of(groups);
  std::optional<Columns> columns;
  if (data != R_NilValue) columns.emplace(data);
  const auto write = [&, heading = text_of(title)](const Model& used, auto& how, Session& session) {
    return hopfit::report(used, columns ? std::optional(columns->read()) : std::nullopt, heading, how,
                          session, colouring);
  };
  const Report result = compute(model, options, write, {.memory = ReportOptions().use.memory});
  return record(
      {"html"_nm = result.html, "verdict"_nm = result.verdict, "notes"_nm = in_r_words(result.attention)});
}

}  // namespace hopfit::r

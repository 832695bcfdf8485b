#include "hopfit/use.hpp"

#include "hopfit/report.hpp"
#include "hopfit/tables.hpp"
#include "hopfit/words.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

using namespace py::literals;

py::tuple sample_rows(Runner& runner, const Model& model, std::uint64_t rows, const Cell& given,
                      const Computing& computing) {
  const Draws draws =
      runner([&](Session& session) { return sample(model, rows, given, computing, session); });
  return py::make_tuple(draws.rows, to_texts(draws.notes), to_texts(draws.warnings));
}

py::dict score_rows(Runner& runner, const Model& model, const Data& data, const Computing& computing) {
  return to_scores(runner([&](Session& session) { return score(model, data, computing, session); }));
}

py::tuple impute_rows(Runner& runner, const Model& model, const Data& data, bool draw,
                      const Computing& computing) {
  const Imputation result =
      runner([&](Session& session) { return impute(model, data, draw, computing, session); });
  return py::make_tuple(result.completed, to_array(result.origins), to_texts(result.notes),
                        to_texts(result.warnings));
}

// A list of (variable, its probabilities by level, its level in the most probable state).
py::list marginals_of(const QuerySummary& answer) {
  py::list list;
  for (const QuerySummary::Marginal& marginal : answer.marginals)
    list.append(py::make_tuple(marginal.variable, marginal.probabilities, marginal.most_probable));
  return list;
}

py::dict ask(Runner& runner, const Model& model, const Cell& given, const std::vector<std::string>& joint,
             bool most_probable, const Computing& computing) {
  const Query question{.given = given, .joint = joint, .most_probable = most_probable};
  const QuerySummary answer =
      runner([&](Session& session) { return query(model, question, computing, session); });
  return py::dict("exact"_a = answer.source == QueryOutcome::Source::kJunctionTree,
                  "method"_a = source_name(answer.source), "log_z"_a = answer.log_z,
                  "evidence"_a = answer.evidence, "marginals"_a = marginals_of(answer),
                  "joint"_a = to_columns(answer.joint), "joint_draws"_a = answer.joint_draws,
                  "most_probable_log_weight"_a = answer.state_log_weight, "std_error"_a = answer.std_error,
                  "reliable"_a = answer.reliable, "notes"_a = to_texts(answer.notes),
                  "warnings"_a = to_texts(answer.warnings));
}

py::dict count_cells(Runner& runner, const Model& model, const Data& data,
                     const std::vector<std::string>& margin, const Computing& computing) {
  const FittedCounts counts =
      runner([&](Session& session) { return fitted_counts(model, data, margin, computing, session); });
  return py::dict("table"_a = to_columns(counts.table), "pearson_chi_square"_a = counts.pearson_chi_square,
                  "notes"_a = to_texts(counts.notes));
}

py::tuple compare_models(Runner& runner, const std::vector<Model>& models,
                         const std::vector<std::string>& names) {
  const Comparison comparison = runner([&](Session&) { return compare(models, names); });
  py::list rows;
  for (const ComparedModel& row : comparison.models) {
    rows.append(py::dict("parameters"_a = row.parameters, "log_likelihood"_a = row.log_likelihood,
                         "deviance"_a = row.deviance, "df"_a = row.df, "aic"_a = row.aic, "bic"_a = row.bic,
                         "nested"_a = row.nested, "deviance_change"_a = row.deviance_change,
                         "df_change"_a = row.df_change, "p_value"_a = row.p_value));
  }
  return py::make_tuple(rows, to_texts(comparison.notes));
}

py::object covariance_of(Runner& runner, const Model& model) {
  return to_array(runner([&](Session& session) { return covariance(model, session); }));
}

py::dict report_on(Runner& runner, const Model& model, const std::optional<Data>& data,
                   const std::string& title, const Computing& computing, const VariableGroups& groups) {
  const Report page =
      runner([&](Session& session) { return report(model, data, title, computing, session, groups); });
  return py::dict("html"_a = to_text(page.html), "verdict"_a = to_text(page.verdict),
                  "attention"_a = to_texts(page.attention), "notes"_a = to_texts(page.notes));
}

}  // namespace

py::dict to_scores(const Scores& scores) {
  py::dict result(
      "rows"_a = scores.rows, "mean_log_likelihood"_a = scores.mean_log_likelihood,
      "mean_pseudo_log_likelihood"_a = scores.mean_pseudo_log_likelihood,
      "incomplete_rows"_a = scores.incomplete_rows, "impossible_rows"_a = scores.impossible_rows,
      "log_likelihood"_a = scores.mean_log_likelihood ? to_array(scores.log_likelihood) : py::none(),
      "pseudo_log_likelihood"_a = to_array(scores.pseudo_log_likelihood), "notes"_a = to_texts(scores.notes),
      "warnings"_a = to_texts(scores.warnings));
  if (scores.mean_log_weight) {
    result["mean_log_weight"] = *scores.mean_log_weight;
    result["log_weight"] = to_array(scores.log_weight);
  }
  return result;
}

void bind_use(py::module_& module) {
  module.def("sample", sample_rows)
      .def("score", score_rows)
      .def("impute", impute_rows)
      .def("query", ask)
      .def("fitted_counts", count_cells)
      .def("compare", compare_models)
      .def("covariance", covariance_of)
      .def("report", report_on);
}

}  // namespace hopfit::python

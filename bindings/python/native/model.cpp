#include "hopfit/model.hpp"

#include "hopfit/family.hpp"
#include "hopfit/files.hpp"
#include "hopfit/fit.hpp"
#include "hopfit/groups.hpp"
#include "hopfit/report.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

using namespace py::literals;

py::dict statistics_of(const Model& model) {
  const std::optional<FitStatistics>& fit = model.summary().statistics;
  if (!fit) return {};
  return py::dict("log_likelihood"_a = fit->log_likelihood, "deviance"_a = fit->deviance, "df"_a = fit->df,
                  "p_value"_a = fit->p_value, "aic"_a = fit->aic, "bic"_a = fit->bic);
}

py::list highlights_of(const Model& model) {
  py::list rows;
  for (const Parameter& row : model.summary().highlights)
    rows.append(
        py::make_tuple(to_text(row.term), to_text(row.levels), row.estimate, row.std_error, row.status));
  return rows;
}

py::list edges_of(const Model& model, Runner& runner) {
  py::list rows;
  for (const Edge& edge : runner([&](Session&) { return model.edges(); }))
    rows.append(py::make_tuple(edge.from, edge.to, edge.weight, edge.is_signed));
  return rows;
}

py::dict files_of(const Model& model, Runner& runner) {
  py::dict files;
  for (const auto& [name, content] : runner([&](Session&) { return to_files(model); }))
    files[to_text(name)] = py::bytes(content);
  return files;
}

py::list export_file(const Model& model, Runner& runner, const std::string& path,
                     const ExportOptions& options, bool force) {
  std::vector<std::string> warnings;
  runner.run([&] { export_model(model, path, options.format, force, warnings); });
  return to_texts(warnings);
}

void bind_contents(py::class_<Model>& type) {
  type.def("variables", [](const Model& model) { return to_variables(model.variables()); })
      .def("method", [](const Model& model) { return to_text(model.summary().method); })
      .def("observations", [](const Model& model) { return model.summary().observations; })
      .def("interval_reach",
           [](const Model& model, double level) { return model.summary().interval_reach(level); })
      .def("converged", [](const Model& model) { return model.summary().converged; })
      .def("notes", [](const Model& model) { return to_texts(model.summary().notes); })
      .def("warnings", [](const Model& model) { return to_texts(model.summary().warnings); })
      .def("parameter_count",
           [](const Model& model) {
             return is_family(model) ? model.summary().parameters : model.estimates().size();
           })
      .def("fitted_parameter_count", [](const Model& model) { return model.summary().parameters; })
      .def("statistics", statistics_of)
      .def("highlights", highlights_of)
      .def("edges", edges_of)
      .def("generators", &Model::generators)
      .def("table_names", &Model::table_names)
      .def("table",
           [](const Model& model, Runner& runner, const std::string& name) {
             return to_columns(runner([&](Session&) { return model.table(name); }));
           })
      .def("run_json", [](const Model& model) { return to_text(model.run_json()); })
      .def("svg",
           [](const Model& model, Runner& runner, const VariableGroups& groups) {
             return to_text(runner([&](Session&) { return network_svg(model, groups); }));
           })
      .def("columns_needed", [](const Model& model, std::vector<std::string> names, DataOptions& options) {
        return columns_needed(std::move(names), options, model);
      });
}

void bind_files(py::class_<Model>& type) {
  type.def_static("load",
                  [](Runner& runner, const std::string& path) {
                    return runner([&](Session&) { return load_model(path); });
                  })
      .def_static("from_files",
                  [](Runner& runner, const ModelFiles& files) {
                    return runner([&](Session&) { return from_files(files); });
                  })
      .def("to_files", files_of)
      .def("save", [](const Model& model, Runner& runner, const std::string& folder,
                      bool force) { runner.run([&] { save_model(model, folder, force); }); })
      .def("export", export_file);
}

Model fit_terms(Runner& runner, const Data& data, const Terms& terms, const EstimatorOptions& estimator) {
  return runner([&](Session& session) { return fit(data, terms, estimator, session); });
}

Model learn_terms(Runner& runner, const Data& data, const SelectionOptions& selection,
                  const EstimatorOptions& estimator, std::optional<Terms> require,
                  std::optional<Terms> forbid, std::optional<Data> validation, std::vector<Cell> impossible) {
  const SelectionInputs inputs{std::move(require), std::move(forbid), std::move(validation),
                               std::move(impossible)};
  return runner([&](Session& session) { return learn(data, selection, estimator, session, inputs); });
}

std::tuple<Model, std::vector<std::string>, double> compare_terms(Runner& runner, const Data& data,
                                                                  const std::optional<Terms>& terms,
                                                                  const SelectionOptions& selection,
                                                                  const EstimatorOptions& estimator,
                                                                  unsigned resamples) {
  const GroupComparison found = runner([&](Session& session) {
    return compare_groups(data, terms, {selection, estimator, resamples}, session);
  });
  return {found.pooled, found.groups, found.overall_p_value};
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<Model> type(module, "Model");
  bind_contents(type);
  bind_files(type);
  module.def("fit", fit_terms).def("learn", learn_terms).def("groups", compare_terms);
}

}  // namespace hopfit::python

// The calls that make a model, or store one.
#include <algorithm>

#include "calls.hpp"
#include "columns.hpp"
#include "handle.hpp"
#include "hopfit/family.hpp"
#include "hopfit/files.hpp"
#include "hopfit/groups.hpp"
#include "running.hpp"
#include "terms.hpp"
#include "words.hpp"

namespace hopfit::r {
namespace {

std::optional<Terms> any_terms(SEXP terms) {
  return terms == R_NilValue ? std::nullopt : std::optional(terms_of(terms));
}

// Any other option might make even a small fit long.
bool is_plain_exact(SEXP options, const EstimatorOptions& estimator) {
  return (estimator.method == Method::kAuto || estimator.method == Method::kExact) &&
         std::ranges::all_of(names_of(options),
                             [](const std::string& name) { return name == "method" || name == "threads"; });
}

// Those that a fit of the learned terms would not take.
std::vector<std::string> selection_options(SEXP options) {
  SelectionOptions selection;
  std::vector<std::string> names;
  for (const auto& [name, value] : cell_of(options)) {
    if (set_option(selection, name, value)) names.push_back(name);
  }
  return names;
}

}  // namespace

sexp made(const Model& model, const std::vector<std::string>& selection_options) {
  return record({"handle"_nm = handle_of(model), "warnings"_nm = in_r_words(model.summary().warnings),
                 "selection"_nm = selection_options, "is_family"_nm = is_family(model)});
}

sexp call::fit(SEXP data, SEXP terms, SEXP options) {
  EstimatorOptions estimator;
  const Runner run(options, estimator);
  const Columns columns(data);
  const Terms wanted = terms_of(terms);
  const auto work = [&](Session& session) { return hopfit::fit(columns.read(), wanted, estimator, session); };
  if (!is_plain_exact(options, estimator) || !columns.is_small_table()) return made(run(work));
  // Starting a thread to watch would take a good part of the time.
  Session alone(1);
  return made(work(alone));
}

sexp call::learn(SEXP data, SEXP inputs, SEXP options) {
  EstimatorOptions estimator;
  SelectionOptions selection;
  const Runner run(options, estimator, selection);
  const Columns columns(data);
  SelectionInputs given{.require = any_terms(field(inputs, "require")),
                        .forbid = any_terms(field(inputs, "forbid")),
                        .impossible = cells_of(field(inputs, "zeros"))};
  std::optional<Columns> validation;
  if (SEXP held_out = field(inputs, "validation"); held_out != R_NilValue) validation.emplace(held_out);
  const Model model = run([&](Session& session) {
    if (validation) given.validation = validation->read();
    return hopfit::learn(columns.read(), selection, estimator, session, given);
  });
  return made(model, selection_options(options));
}

sexp call::groups(SEXP data, SEXP terms, SEXP resamples, SEXP options) {
  GroupTestOptions test{.resamples = static_cast<unsigned>(cpp11::as_cpp<int>(resamples))};
  const Runner run(options, test.estimator, test.selection);
  const Columns columns(data);
  const std::optional<Terms> wanted = any_terms(terms);
  const GroupComparison found =
      run([&](Session& session) { return compare_groups(columns.read(), wanted, test, session); });
  return record({"made"_nm = made(found.pooled, selection_options(options)), "groups"_nm = found.groups,
                 "overall_p_value"_nm = found.overall_p_value});
}

sexp call::load(SEXP path) {
  return made(Runner()([name = text_of(path)](Session&) { return load_model(name); }));
}

sexp call::save(SEXP model, SEXP folder, SEXP force) {
  Runner().run([saved = model_of(model), name = text_of(folder),
                replaces = cpp11::as_cpp<bool>(force)](Session&) { save_model(saved, name, replaces); });
  return R_NilValue;
}

sexp call::export_to(SEXP model, SEXP path, SEXP force, SEXP options) {
  ExportOptions wanted{.model = {}, .out = text_of(path), .force = cpp11::as_cpp<bool>(force)};
  const Runner run(options, wanted);
  const Model& exported = model_of(model);
  std::vector<std::string> warnings = exported.summary().warnings;
  run([&](Session&) { return export_model(exported, wanted.out, wanted.format, wanted.force, warnings); });
  return record({"warnings"_nm = in_r_words(warnings)});
}

}  // namespace hopfit::r

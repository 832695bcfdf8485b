#pragma once

#include "hopfit/use.hpp"
#include "values.hpp"

// What the R code calls, as C_NAME.
//   data      a list of `columns`, which is a named list or a matrix, and the `options` to read them with
//   terms     a list with one of `formula`, `generators` and `lattice`, and any `periodic`, `order` and
//   `zeros` options   a character vector of values, named as on the command line model     a handle
namespace hopfit::r::call {

sexp utf8(SEXP strings);
/// The `text` of a formula's right side in the library's syntax, and its `calls` of functions, for which the
/// text has `call_names` in turn.
sexp formula_text(SEXP expression, SEXP call_names);
/// A factor for each dimension of a table, with an element for each cell.
sexp table_factors(SEXP table);
/// The `positions` of the columns that `purpose` needs, which is terms, a model or NULL; the `count` column's
/// name; and which options are `for_data`.
sexp needed(SEXP names, SEXP options, SEXP purpose);
/// The data as the library sees them.
sexp factors(SEXP data);

sexp fit(SEXP data, SEXP terms, SEXP options);
sexp learn(SEXP data, SEXP inputs, SEXP options);
sexp groups(SEXP data, SEXP terms, SEXP resamples, SEXP options);
/// An alignment is a list with a `file`, or with `sequences` and any `names`.
sexp couplings(SEXP alignment, SEXP options);
sexp load(SEXP path);
sexp save(SEXP model, SEXP folder, SEXP force);
sexp export_to(SEXP model, SEXP path, SEXP force, SEXP options);

sexp variables(SEXP model);
sexp summary(SEXP model);
sexp parameters(SEXP model);
sexp generators(SEXP model);
sexp edges(SEXP model);
sexp marks(SEXP model);
sexp layout(SEXP model, SEXP groups);
sexp table(SEXP model, SEXP name);
sexp run_json(SEXP model);

sexp covariance(SEXP model);
sexp compare(SEXP models);
sexp fitted(SEXP model, SEXP data, SEXP margin, SEXP options);
sexp sample(SEXP model, SEXP rows, SEXP given, SEXP options);
sexp score(SEXP model, SEXP data, SEXP options);
sexp score_sequences(SEXP model, SEXP alignment, SEXP options);
sexp mutants(SEXP model, SEXP sequence, SEXP list);
sexp impute(SEXP model, SEXP data, SEXP draw, SEXP options);
sexp query(SEXP model, SEXP question, SEXP options);
sexp report(SEXP model, SEXP data, SEXP title, SEXP groups, SEXP options);

}  // namespace hopfit::r::call

// Results that several calls give.
namespace hopfit::r {

sexp made(const Model& model, const std::vector<std::string>& selection_options = {});
sexp scores_of(const Scores& result);

}  // namespace hopfit::r

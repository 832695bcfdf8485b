#pragma once

#include "fit/model_content.hpp"

namespace hopfit {

/// Adds the table "nodes", unless the model is very large. The model keeps some rows of `data` for it, which
/// it was fitted to unless they are `held_out`.
void add_node_table(ModelContent& content, const Dataset& data, bool held_out = false);

/// The default or named estimator's model, with that table.
ModelContent fit_content(Problem problem, const EstimatorOptions& options, Ship ship, Session& session);

}  // namespace hopfit

predict.hopfit <- function(object, newdata = NULL, type = c("link", "response", "probability", "class"),
                           variables = NULL, ...) {
  type <- match.arg(type)
  data <- without_counts(data_for(object, newdata, option_texts(...)))
  if (type == "class") return(predicted_levels(object, data, variable_names(variables, "variables")))
  scores <- .Call(C_score, handle_of(object), data, data$rest)
  relay(scores$warnings)
  log_probability <- scores$log_likelihood
  if (length(log_probability) == 0L) {
    refuse(paste("this model is too large for exact probabilities: raise `memory`, predict the variables with",
                 "`type = \"class\"`, or use the pseudo-log-likelihood of `score()`"))
  }
  by_row(data = data, switch(type,
    link = log(stats::nobs(object)) + log_probability,
    response = stats::nobs(object) * exp(log_probability),
    probability = exp(log_probability)
  ))
}

# A prediction is for a row as it stands, even one whose count is zero or missing.
without_counts <- function(data) {
  is_role <- names(data$options) %in% role_options
  if (!any(is_role)) return(data)
  columns <- as_column_list(data$columns)
  data$columns <- .subset(columns, !names(columns) %in% data$options[is_role])
  data$options <- data$options[!is_role]
  data
}

# Each variable's most probable level given the row's other values.
predicted_levels <- function(model, data, variables) {
  known <- names(variables_of(model))
  variables <- if (is.null(variables)) known else .Call(C_utf8, variables)
  if (!all(variables %in% known)) refuse("the model has no variable '%s'", setdiff(variables, known)[1L])
  columns <- .Call(C_factors, data)
  predicted <- sapply(variables, simplify = FALSE, function(name) {
    hidden <- replace(columns, name, list(rep(NA, length(columns[[1L]]))))
    .Call(C_impute, model$handle, list(columns = hidden), FALSE, data$rest)$completed[[name]]
  })
  as_frame(with_orders(predicted, model))
}

# The levels of each ordered variable, in order: those that were fitted as ordered factors, or that a folder declares.
level_orders <- function(model) {
  if (!is.null(model$data)) {
    ordered <- if (!is.matrix(model$data$columns)) Filter(is.ordered, unclass(model$data$columns))
    orders <- lapply(ordered, function(column) .Call(C_utf8, levels(column)))
    return(stats::setNames(orders, .Call(C_utf8, names(ordered))))
  }
  rows <- hopfit_table(model, "variables")
  if (is.null(rows$scale)) return(list())
  rows <- rows[!rows$scale %in% c("nominal", "numeric"), ]
  split(rows$level[order(rows$score)], rows$variable[order(rows$score)])
}

with_orders <- function(factors, model) {
  orders <- level_orders(model)
  for (name in intersect(names(factors), names(orders))) {
    own <- levels(factors[[name]])
    in_order <- own[order(match(own, orders[[name]]))]
    factors[[name]] <- factor(factors[[name]], in_order, exclude = NULL, ordered = TRUE)
  }
  factors
}

simulate.hopfit <- function(object, nsim = 1, seed = NULL, given = NULL, ...) {
  if (length(nsim) != 1L || !are_whole(nsim, 1)) refuse("`nsim` must be a positive whole number of rows")
  with_r_seed(seed, function(drawn) {
    result <- .Call(C_sample, handle_of(object), nsim, as_cell(given, "given"), option_texts(seed = drawn, ...))
    relay(result$warnings, result$notes)
    as_frame(with_orders(result$rows, object))
  })
}

fitted_counts <- function(model, data = NULL, margin = NULL, ...) {
  cells_of(model, data_for(model, data, option_texts(...)), margin)
}

cells_of <- function(model, data, margin) {
  result <- .Call(C_fitted, handle_of(model), data, variable_names(margin, "margin"), data$rest)
  relay(notes = result$notes)
  as_frame(with_factors(result$table, model, length(result$table) - 4L))
}

# From a character vector or a formula.
variable_names <- function(variables, name) {
  if (inherits(variables, "formula")) all.vars(variables) else if (!is.null(variables)) as_labels(variables, name)
}

# The first `count` columns hold levels of the model's variables.
with_factors <- function(columns, model, count) {
  levels <- variables_of(model)
  for (i in seq_len(count)) columns[[i]] <- factor(columns[[i]], levels[[names(columns)[i]]], exclude = NULL)
  columns
}

# value(cells) for each cell of a table or a margin, and otherwise for the cell of each row.
cell_values <- function(model, data, margin, value, ...) {
  selected <- data_for(model, data, option_texts(...))
  cells <- cells_of(model, selected, margin)
  is_variable <- seq_along(cells) <= length(cells) - 4L
  variables <- unclass(cells)[is_variable]
  table <- array(NA_real_, unname(vapply(variables, nlevels, 0L)), lapply(variables, levels))
  table[do.call(cbind, lapply(unname(variables), as.integer))] <- value(unclass(cells)[!is_variable])
  if (!is.null(margin)) return(as.table(table))
  if ((if (is.null(data)) model$shape else shape_of(data)) == "table") return(laid_out_as(selected$columns, table))
  observed <- .Call(C_factors, selected)[names(variables)]
  codes <- Map(function(seen, variable) match(levels(seen), levels(variable))[seen], observed, variables)
  by_row(as.vector(table[do.call(cbind, unname(codes))]), selected)
}

# R's arithmetic on tables goes by position, so the dimensions and levels come in the order of the data's.
laid_out_as <- function(columns, table) {
  given <- lapply(.subset(columns, intersect(names(columns), names(dimnames(table)))), levels)
  if (length(given) == length(dim(table))) {
    table <- aperm(table, names(given))
    places <- Map(function(own, wanted) order(match(own, wanted)), unname(dimnames(table)), given)
    table <- do.call(`[`, c(list(table), places, drop = FALSE))
  }
  as.table(table)
}

by_row <- function(values, data) stats::setNames(values, data$row_names %||% seq_along(values))

fitted.hopfit <- function(object, data = NULL, margin = NULL, ...) {
  cell_values(object, data, margin, function(cells) cells$fitted, ...)
}

residuals.hopfit <- function(object, type = c("deviance", "pearson", "response", "adjusted"), data = NULL,
                             margin = NULL, ...) {
  value <- switch(match.arg(type),
    deviance = function(cells) {
      squares <- stats::poisson()$dev.resids(cells$observed, cells$fitted, rep(1, length(cells$fitted)))
      sign(cells$observed - cells$fitted) * sqrt(pmax(squares, 0))
    },
    pearson = function(cells) cells$pearson_residual,
    response = function(cells) cells$observed - cells$fitted,
    adjusted = function(cells) cells$adjusted_residual
  )
  cell_values(object, data, margin, value, ...)
}

hopfit_groups <- function(data, by, formula = NULL, ..., count = NULL, weights = NULL, subset = NULL, graph = NULL,
                          lattice = NULL, periodic = FALSE, order = 2, resamples = 999) {
  env <- parent.frame()
  check_group_arguments(by, formula, resamples)
  ways <- sum(!is.null(formula), !is.null(graph), !is.null(lattice))
  if (ways > 1L) refuse("give at most one of `formula`, `graph` and `lattice`")
  columns <- all_columns(data)
  written <- if (!is.null(formula)) read_formula(formula, column_names(columns))
  source <- gather(columns, c(option_texts(...), "(by)" = by), substitute(count), substitute(weights),
                   substitute(subset), written$computed, if (is.null(formula)) env else environment(formula), env)
  terms <- asked_terms(written, graph, lattice, periodic, order, source)
  selected <- select_data(source$columns, source$options, terms, source$rows)
  found <- .Call(C_groups, selected, terms, as.integer(resamples), selected$rest)
  pooled <- new_hopfit(found$made, call = match.call(), data = selected, computed = source$computed,
                       env = source$env, shape = shape_of(data))
  structure(list(overall_p_value = found$overall_p_value, groups = found$groups,
                 differences = hopfit_table(pooled, "differences"), pooled = pooled), class = "hopfit_groups")
}

check_group_arguments <- function(by, formula, resamples) {
  if (!is_string(by)) refuse("`by` must be the name of a column, as a string")
  if (!is.numeric(resamples) || length(resamples) != 1L || !isTRUE(resamples >= 0 && resamples <= 1e9)) {
    refuse("`resamples` must be a whole number, such as 999")
  }
  if (!is.null(formula) && !(inherits(formula, "formula") && length(formula) == 2L)) {
    refuse("`formula` must be a formula with nothing on its left, such as ~ a * b + b * c")
  }
}

print.hopfit_groups <- function(x, ...) {
  table <- x$differences[order(x$differences$p_value), , drop = FALSE]
  cat("Groups: ", paste(x$groups, collapse = ", "), "\nThe test that no interaction differs gives p = ",
      format(x$overall_p_value, digits = 3), ".\n", sep = "")
  if (nrow(table) > 0L) {
    cat("\nThe clearest of ", nrow(table), ":\n", sep = "")
    print(table[seq_len(min(nrow(table), 8L)), ], digits = 3, row.names = FALSE)
  }
  invisible(x)
}

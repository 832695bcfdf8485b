variables_of <- function(model) .Call(C_variables, handle_of(model))

summary_of <- function(model) .Call(C_summary, handle_of(model))

# The variables as glm() writes them in its coefficients' names.
variable_labels <- function(model, names) {
  is_call <- names %in% names(Filter(is.call, model$computed))
  is_plain <- is_call | make.names(names) == names
  ifelse(is_plain, names, paste0("`", gsub("([`\\\\])", "\\\\\\1", names), "`"))
}

# R orders the terms of . and .^2 as the variables are, and is slow to expand them.
is_dot_power <- function(formula) {
  side <- formula[[length(formula)]]
  if (is.call(side) && identical(side[[1L]], as.name("^"))) side <- side[[2L]]
  identical(side, as.name("."))
}

# Each variable's `rank` in the formula, and the formula's `terms` in order, as keys of ranks.
formula_order <- function(model, names) {
  terms <- if (!is.null(model$formula) && !is_dot_power(model$formula)) written_terms(model)
  if (is.null(terms)) return(list(rank = seq_along(names), terms = character()))
  written <- .Call(C_utf8, vapply(as.list(attr(terms, "variables"))[-1L], variable_name, ""))
  rank <- match(names, written)
  rank[is.na(rank)] <- length(written) + seq_len(sum(is.na(rank)))
  list(rank = rank, terms = apply(attr(terms, "factors") > 0L, 2L, function(has) paste(which(has), collapse = ":")))
}

# Each parameter's `name`, `estimate`, `std_error`, `status` and `position` in the library's order. They come
# as from glm(): by degree, then by term, then with the first variable's level changing fastest.
parameters_of <- function(model) {
  variables <- variables_of(model)
  found <- .Call(C_parameters, handle_of(model))
  written <- formula_order(model, names(variables))
  degree <- diff(found$starts)
  sorted <- order(rep.int(seq_along(degree), degree), written$rank[found$variables], method = "radix")
  variable <- found$variables[sorted]
  level <- found$levels[sorted]
  sizes <- lengths(variables, FALSE)
  labels <- paste0(rep.int(variable_labels(model, names(variables)), sizes), unlist(variables, FALSE, FALSE))
  label <- labels[cumsum(c(0L, sizes))[variable] + level]
  position <- integer()
  name <- character()
  for (size in sort(unique(degree))) {
    members <- which(degree == size)
    parts <- function(values) lapply(seq_len(size) - 1L, function(i) values[found$starts[members] + i])
    ranks <- parts(written$rank[variable])
    term <- if (length(written$terms) > 0L) list(match(do.call(paste, c(ranks, sep = ":")), written$terms))
    within <- do.call(order, c(term, ranks, rev(parts(level)), method = "radix"))
    position <- c(position, members[within])
    name <- c(name, do.call(paste, c(parts(label), sep = ":"))[within])
  }
  status <- found$status[position]
  shown <- function(values) replace(values[position], status == "aliased", NA)
  list(name = name, estimate = shown(found$estimate), std_error = shown(found$std_error), status = status,
       position = position, degree = degree[position])
}

coef.hopfit <- function(object, ...) {
  parameters <- parameters_of(object)
  stats::setNames(parameters$estimate, parameters$name)
}

vcov.hopfit <- function(object, ...) {
  parameters <- parameters_of(object)
  covariance <- matrix(.Call(C_covariance, handle_of(object)), length(parameters$name))
  covariance <- covariance[parameters$position, parameters$position, drop = FALSE]
  aliased <- parameters$status == "aliased"
  covariance[aliased, ] <- NA
  covariance[, aliased] <- NA
  dimnames(covariance) <- list(parameters$name, parameters$name)
  covariance
}

confint.hopfit <- function(object, parm, level = 0.95, ...) {
  if (!is.numeric(level) || length(level) != 1L || !isTRUE(level > 0 && level < 1)) {
    refuse("`level` must be a number between 0 and 1")
  }
  parameters <- parameters_of(object)
  tails <- c(1 - level, 1 + level) / 2
  limits <- parameters$estimate + parameters$std_error %o% stats::qt(tails, summary_of(object)$interval_df)
  percents <- format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(parameters$name, paste(percents, "%"))
  if (missing(parm)) limits else limits[parm, , drop = FALSE]
}

# As parameters_of(), but each edge's linear coefficient. NULL unless some variable is ordinal or numeric.
trends_of <- function(model) {
  rows <- tryCatch(hopfit_table(model, "coefficients"), hopfit_error = function(error) NULL)
  if (is.null(rows) || nrow(rows) == 0L) return(NULL)
  rows <- rows[rows$component == "linear", ]
  c(rows, list(name = trimws(paste(rows$term, rows$levels)), degree = rep.int(2L, nrow(rows))))
}

hopfit_table <- function(model, name = "parameters") {
  if (!is_string(name)) refuse("`name` must be a string, such as \"edges\"")
  if (name == "run") return(.Call(C_run_json, handle_of(model)))
  as_frame(.Call(C_table, handle_of(model), name))
}

as.data.frame.hopfit <- function(x, ...) hopfit_table(x)

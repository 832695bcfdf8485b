# One figure of a fit by the full likelihood.
statistic_of <- function(model, name) {
  summary <- summary_of(model)
  if (!is.null(summary$statistics)) return(summary$statistics[[name]])
  caution(paste("this model has no maximised likelihood: fit it with `method = \"exact\"`,",
                "or compare models by `score()` on held-out data"))
  NA_real_
}

logLik.hopfit <- function(object, ...) {
  value <- statistic_of(object, "log_likelihood")
  # A penalised or weighted fit has no AIC, and then no number of parameters may give it one. With scores, fewer
  # are free than coef() lists.
  free <- as.integer(round((summary_of(object)$statistics$aic %||% NA) / 2 + value))
  structure(value, df = free, nobs = stats::nobs(object), class = "logLik")
}

nobs.hopfit <- function(object, ...) summary_of(object)$observations

deviance.hopfit <- function(object, ...) statistic_of(object, "deviance")

df.residual.hopfit <- function(object, ...) statistic_of(object, "df")

extractAIC.hopfit <- function(fit, scale = 0, k = 2, ...) {
  likelihood <- stats::logLik(fit)
  c(attr(likelihood, "df"), stats::AIC(likelihood, k = k))
}

anova.hopfit <- function(object, ..., test = "Chisq") {
  if (!is.null(test) && !isFALSE(test) && !isTRUE(test %in% c("Chisq", "LRT"))) {
    refuse("`test` must be \"Chisq\" or \"LRT\", which are the same test, or NULL")
  }
  models <- list(object, ...)
  table <- if (length(models) == 1L) sequential_anova(object) else nested_anova(models)
  if (!is.character(test)) table[["Pr(>Chi)"]] <- NULL
  table
}

deviance_table <- function(handles, columns, heading) {
  compared <- .Call(C_compare, handles)
  relay(notes = compared$notes)
  table <- as.data.frame(do.call(rbind, compared$lines))
  names(table) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance", "Pr(>Chi)")
  structure(table[columns], heading = c("Analysis of Deviance Table\n", heading), class = c("anova", "data.frame"))
}

nested_anova <- function(models) {
  handles <- stats::setNames(lapply(models, handle_of), paste("model", seq_along(models)))
  formulas <- vapply(models, function(model) deparse1(stats::formula(model)), "")
  deviance_table(handles, 1:5, paste0("Model ", seq_along(models), ": ", formulas, collapse = "\n"))
}

# Starts from independence, since a model without some variable would describe another table.
sequential_anova <- function(model) {
  if (is.null(summary_of(model)$statistics)) refuse("anova() needs a model that was fitted with `method = \"exact\"`")
  data <- data_for(model, NULL)
  terms <- stats::terms(model)
  written <- vapply(as.list(attr(terms, "variables"))[-1L], variable_name, "")
  interactions <- which(attr(terms, "order") > 1L)
  added <- lapply(interactions, function(term) written[attr(terms, "factors")[, term] > 0L])
  options <- c(model$data$rest[!names(model$data$rest) %in% c(model$selection, "method", "hops")], method = "exact")
  handles <- lapply(c(0L, seq_along(added)), function(count) {
    generators <- c(as.list(names(variables_of(model))), added[seq_len(count)])
    made <- .Call(C_fit, data, list(generators = generators, order = 2, zeros = model$zeros), options)
    relay(made$warnings)
    made$handle
  })
  names(handles) <- c("independence", attr(terms, "term.labels")[interactions])
  rows <- seq_along(handles)
  if (length(rows) == 1L) handles <- c(handles, handles)
  table <- deviance_table(handles, c(3L, 4L, 1L, 2L, 5L), "Interactions added in turn (first to last)\n")[rows, ]
  row.names(table) <- names(handles)[rows]
  table
}

update.hopfit <- function(object, formula., ..., evaluate = TRUE) { # nolint: object_name_linter.
  call <- object$call
  if (is.null(call)) refuse("a model that was read from a folder has no call to update")
  changes <- match.call(expand.dots = FALSE)$...
  if (!missing(formula.)) {
    formula <- stats::update(stats::formula(object), formula.)
    if (length(formula) == 3L && identical(formula[[2L]], as.name("."))) formula[[2L]] <- NULL
    changes$formula <- formula
    if (is.null(object$formula)) call[[1L]] <- quote(hopfit::hopfit)
    superseded <- c("graph", "lattice", "periodic", "order", "require", "forbid", "validation", object$selection)
    call <- call[!names(call) %in% superseded]
  }
  if (length(changes) > 0L && (is.null(names(changes)) || !all(nzchar(names(changes))))) {
    refuse("the arguments to change must be named")
  }
  call <- as.call(c(as.list(call)[!names(call) %in% names(changes)], Filter(Negate(is.null), changes)))
  if (evaluate) eval(call, parent.frame()) else call
}

# Main effects get rows of NA, which step() passes over: a model with other variables describes another table.
single_terms <- function(generic, object, scope, ...) {
  is_main <- vapply(scope, function(label) all(attr(stats::terms(stats::reformulate(label)), "order") == 1L), NA)
  # Only drop1() takes an empty scope.
  default <- utils::getS3method(if (all(is_main)) "drop1" else generic, "default")
  table <- default(object, scope[!is_main], ...)
  for (label in scope[is_main]) table[label, ] <- NA
  table
}

drop1.hopfit <- function(object, scope = stats::drop.scope(object), ...) {
  if (!is.character(scope)) scope <- labels(stats::terms(stats::update(stats::formula(object), scope)))
  single_terms("drop1", object, scope, ...)
}

add1.hopfit <- function(object, scope, ...) {
  if (!is.character(scope)) scope <- stats::add.scope(object, stats::update(stats::formula(object), scope))
  single_terms("add1", object, scope, ...)
}

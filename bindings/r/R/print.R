count_text <- function(count, noun) {
  paste0(format(count, big.mark = ",", scientific = FALSE), " ", noun, if (count != 1) "s")
}

print_heading <- function(call, summary) {
  if (!is.null(call)) {
    lines <- deparse(call, nlines = 6L)
    cat("Call:", utils::head(lines, 5L), if (length(lines) > 5L) "    ...", "", sep = "\n")
  }
  size <- paste(count_text(summary$parameters, "parameter"), "of", count_text(summary$variables, "variable"))
  how <- if (nzchar(summary$method)) {
    sprintf(", fitted to %s by the %s method", count_text(summary$observations, "observation"), summary$method)
  }
  cat(strwrap(paste0(size, how, ".")), sep = "\n")
}

print_statistics <- function(statistics, digits) {
  if (is.null(statistics)) return(invisible())
  figure <- function(label, value, shown = format(round(value, 2L), nsmall = 2L)) if (!is.na(value)) paste(label, shown)
  cat("\n", paste(c(figure("Log-likelihood", statistics$log_likelihood), figure("AIC", statistics$aic),
                    figure("BIC", statistics$bic)), collapse = ", "), "\n", sep = "")
  if (is.na(statistics$deviance)) return(invisible())
  cat(figure("Deviance", statistics$deviance),
      figure(" on", statistics$df, paste(statistics$df, if (statistics$mle_exists) "df" else "df (adjusted)")),
      figure(", p =", statistics$p_value, format(statistics$p_value, digits = digits)), "\n", sep = "")
}

print_notes <- function(notes, mark = "- ") {
  if (length(notes) > 0L) cat("", strwrap(paste0(mark, notes), exdent = 2L), sep = "\n")
}

print.hopfit <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  summary <- summary_of(x)
  print_heading(x$call, summary)
  if (summary$parameters > 100 || !is.null(trends_of(x))) {
    cat("\nsummary() shows the clearest interactions, and coef() has every parameter.\n")
  } else if (summary$parameters > 0) {
    cat("\nCoefficients:\n")
    print.default(format(stats::coef(x), digits = digits), print.gap = 2L, quote = FALSE)
  }
  print_statistics(summary$statistics, digits)
  print_notes(summary$notes)
  print_notes(summary$warnings, "Warning: ")
  invisible(x)
}

summary.hopfit <- function(object, ...) {
  parameters <- trends_of(object) %||% parameters_of(object)
  fit <- summary_of(object)
  ratio <- parameters$estimate / parameters$std_error
  coefficients <- cbind(parameters$estimate, parameters$std_error, ratio, 2 * stats::pt(-abs(ratio), fit$interval_df))
  test <- sprintf(c("%s value", "Pr(>|%s|)"), if (is.finite(fit$interval_df)) "t" else "z")
  colnames(coefficients) <- c("Estimate", "Std. Error", test)
  rownames(coefficients) <- parameters$name
  summary <- list(call = object$call, coefficients = coefficients,
                  status = stats::setNames(parameters$status, parameters$name), degree = parameters$degree)
  structure(c(summary, fit), class = "summary.hopfit")
}

print.summary.hopfit <- function(x, digits = max(3L, getOption("digits") - 3L), rows = 100, ...) {
  print_heading(x$call, x)
  table <- x$coefficients
  rownames(table) <- paste0(rownames(table), ifelse(x$status == "ok", "", paste0(" (", x$status, ")")))
  if (nrow(table) > rows) {
    cat("\nThe clearest ", rows, " coefficients, interactions first:\n", sep = "")
    clearest <- order(x$degree == 1L, -abs(table[, 3L]), -abs(table[, "Estimate"]))
    table <- table[clearest[seq_len(rows)], , drop = FALSE]
  } else {
    cat("\nCoefficients:\n")
  }
  stats::printCoefmat(table, digits = digits, ...)
  print_statistics(x$statistics, digits)
  print_notes(x$notes)
  print_notes(x$warnings, "Warning: ")
  invisible(x)
}

print.hopfit_query <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  given <- if (length(x$given) > 0L) paste(" given", paste(names(x$given), "=", x$given, collapse = ", "))
  cat(strwrap(paste0(if (x$exact) "Exact" else "Approximate", " probabilities", given, ", by ", x$method, ":")),
      "", sep = "\n")
  if (is.null(x$joint)) {
    print(data.frame(variable = rep(names(x$marginals), lengths(x$marginals)),
                     level = unlist(lapply(x$marginals, names), use.names = FALSE),
                     probability = unlist(x$marginals, use.names = FALSE)), digits = digits, row.names = FALSE)
  } else {
    print(x$joint, digits = digits, row.names = FALSE)
  }
  if (!is.null(x$most_probable)) {
    cat("\nThe most probable state:\n")
    print(x$most_probable, quote = FALSE)
  }
  print_notes(x$notes)
  invisible(x)
}

print.hopfit_score <- function(x, digits = getOption("digits"), ...) {
  cat("Means over ", count_text(x$rows, "observation"), ", in nats:\n", sep = "")
  print(c("log-likelihood" = x$mean_log_likelihood, "pseudo-log-likelihood" = x$mean_pseudo_log_likelihood),
        digits = digits)
  print_notes(x$notes)
  invisible(x)
}

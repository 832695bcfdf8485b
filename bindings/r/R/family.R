hopfit_couplings <- function(alignment, ...) {
  new_hopfit(.Call(C_couplings, as_alignment(alignment, "alignment"), option_texts(...)), call = match.call())
}

mutants <- function(model, mutants = NULL, sequence = NULL) {
  effects <- .Call(C_mutants, handle_of(model), if (!is.null(sequence)) as_alignment(sequence, "sequence"),
                   if (!is.null(mutants)) as_labels(mutants, "mutants"))
  relay(effects$warnings, effects$notes)
  as_frame(effects$table)
}

# One string without a name is a file's, if there is such a file or the string cannot be a sequence.
as_alignment <- function(x, name) {
  if (!is.character(x) || anyNA(x) || !is.null(dim(x))) {
    refuse("`%s` must be the name of a file, or a character vector of aligned sequences", name)
  }
  is_file <- is_string(x) && is.null(names(x)) &&
    (!grepl("^[-.A-Za-z]+$", x) || grepl("[.](fa|fasta|sto|txt|gz)$", x) || (nchar(x) < 255L && file.exists(x)))
  if (is_file) list(file = check_path(x, name)) else list(names = names(x), sequences = unname(x))
}

summary.hopfit_family <- function(object, ...) {
  structure(c(list(call = object$call, contacts = hopfit_table(object, "contacts")), summary_of(object)),
            class = "summary.hopfit_family")
}

print.summary.hopfit_family <- function(x, digits = max(3L, getOption("digits") - 3L), rows = 20, ...) {
  x$observations <- round(x$observations)
  print_heading(x$call, x)
  cat("\nThe likeliest contacts:\n")
  print(utils::head(x$contacts, rows), digits = digits, row.names = FALSE)
  print_notes(x$notes)
  print_notes(x$warnings, "Warning: ")
  invisible(x)
}

print.hopfit_family <- function(x, ...) {
  print(summary(x), rows = 6L, ...)
  invisible(x)
}

plot.hopfit_family <- function(x, pairs = NULL, ...) {
  contacts <- hopfit_table(x, "contacts")
  sites <- max(contacts$j)
  i <- contacts$position_i %||% contacts$i
  j <- contacts$position_j %||% contacts$j
  shown <- utils::head(which(j - i >= 6L & contacts$score > 0), pairs %||% sites)
  size <- 0.3 + sqrt(contacts$score[shown] / max(contacts$score[shown], 0))
  graphics::plot.default(c(i[shown], j[shown]), c(j[shown], i[shown]), xlim = range(i, j), ylim = rev(range(i, j)),
                         asp = 1, pch = 16L, col = "#1f6fc0", cex = size, xlab = "Position", ylab = "Position", ...)
  graphics::abline(0, 1, col = "grey80")
  invisible(contacts[shown, ])
}

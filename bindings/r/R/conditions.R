# The C++ code calls this too.
fail <- function(message, class = "hopfit_input_error") {
  stop(errorCondition(message, class = c(class, "hopfit_error")))
}

refuse <- function(format, ...) fail(sprintf(format, ...))

caution <- function(message) warning(warningCondition(message, class = "hopfit_warning"))

# Signals a result's warnings, and its notes as messages.
relay <- function(warnings = NULL, notes = NULL) {
  for (text in warnings) caution(text)
  for (text in notes) {
    note <- simpleMessage(paste0(text, "\n"))
    class(note) <- c("hopfit_note", class(note))
    message(note)
  }
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) refuse("`%s` must be TRUE or FALSE", name)
  value
}

is_string <- function(value) is.character(value) && length(value) == 1L && !is.na(value)

are_whole <- function(values, least) {
  is.numeric(values) && !anyNA(values) &&
    all(values >= least & values <= .Machine$integer.max & values == trunc(values))
}

check_path <- function(path, name) {
  if (!is_string(path) || !nzchar(path)) refuse("`%s` must be the name of a file or folder", name)
  path.expand(path)
}

handle_of <- function(model) {
  if (!inherits(model, "hopfit") || !is.list(model)) {
    refuse("expected a model from hopfit(), hopfit_learn() or read_hopfit()")
  }
  model$handle
}

.onLoad <- function(libname, pkgname) {
  if (is.null(getOption("hopfit.progress"))) options(hopfit.progress = interactive())
}

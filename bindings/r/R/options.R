list_options <- c("columns", "drop", "levels", "baseline", "na", "ordinal", "numeric")

# The library's options, as text that is named as on the command line. An option with several values repeats.
option_texts <- function(...) {
  options <- list(...)
  texts <- character()
  names <- names(options)
  if (length(options) > 0L && (is.null(names) || !all(nzchar(names)))) {
    refuse("further arguments must be named, as in method = \"exact\"")
  }
  # The library holds `hops` against `method`, so that comes first.
  for (i in c(which(names == "method"), which(names != "method"))) {
    values <- option_values(names[i], options[[i]])
    if (length(values) > 1L && !names[i] %in% list_options) refuse("`%s` takes one value", names[i])
    names(values) <- rep.int(names[i], length(values))
    texts <- c(texts, values)
  }
  texts
}

option_values <- function(name, value) {
  if (is.null(value)) return(character())
  if (name == "na") return(if (length(value) == 0L) "" else list_items(as_labels(value, name)))
  if (!is.null(names(value)) && name %in% c("levels", "baseline")) return(settings_by_column(name, value))
  if (is.logical(value)) tolower(check_flag(value, name)) else as_labels(value, name)
}

settings_by_column <- function(name, value) {
  joined <- function(levels) paste(list_items(as_labels(levels, name)), collapse = ",")
  paste0(names(value), "=", if (name == "levels") vapply(value, joined, "") else as_cell(value, name))
}

list_items <- function(labels) {
  ifelse(grepl("[,\"]", labels), paste0("\"", gsub("\"", "\"\"", labels, fixed = TRUE), "\""), labels)
}

# Numbers are written with the digits that it takes to read them back.
as_labels <- function(values, name) {
  if (!is.atomic(values) || anyNA(values)) refuse("`%s` must be a vector without missing values", name)
  if (inherits(values, "haven_labelled")) values <- labelled_factor(values)
  if (!is.double(values) || is.object(values)) return(as.character(values))
  short <- sprintf("%.15g", values)
  ifelse(as.double(short) == values, short, sprintf("%.17g", values))
}

# A level for each of some variables, from a named vector, a list or a row of a data frame.
as_cell <- function(levels, name) {
  if (length(levels) == 0L) return(character())
  if (is.null(names(levels)) || !all(nzchar(names(levels))) || any(lengths(levels) != 1L)) {
    refuse("`%s` must give one level for each variable that it names, as in list(smoke = \"yes\")", name)
  }
  vapply(levels, as_labels, "", name)
}

# Calls draw(seed) with a seed from R's generator, which is treated as in stats::simulate().
with_r_seed <- function(seed, draw) {
  if (!exists(".Random.seed", envir = globalenv(), inherits = FALSE)) stats::runif(1L)
  state <- get(".Random.seed", envir = globalenv())
  origin <- state
  if (!is.null(seed)) {
    on.exit(assign(".Random.seed", state, envir = globalenv()))
    set.seed(seed)
    origin <- structure(seed, kind = as.list(RNGkind()))
  }
  structure(draw(sample.int(.Machine$integer.max, 1L)), seed = origin)
}

query <- function(model, given = NULL, joint = NULL, most_probable = FALSE, ...) {
  question <- list(given = as_cell(given, "given"), joint = variable_names(joint, "joint"),
                   most_probable = check_flag(most_probable, "most_probable"))
  answer <- .Call(C_query, handle_of(model), question, option_texts(...))
  relay(answer$warnings)
  answer$warnings <- NULL
  answer$marginals <- lapply(answer$marginals, unlist)
  answer$joint <- if (length(answer$joint) > 0L) as_frame(with_factors(answer$joint, model, length(answer$joint) - 1L))
  answer$most_probable <- if (most_probable) unlist(answer$most_probable)
  structure(c(answer, list(given = question$given)), class = "hopfit_query")
}

score <- function(model, data = NULL, ...) {
  scores <- if (inherits(model, "hopfit_family") && is.character(data) && is.null(dim(data))) {
    .Call(C_score_sequences, model$handle, as_alignment(data, "data"), option_texts(...))
  } else {
    selected <- data_for(model, data, option_texts(...))
    .Call(C_score, model$handle, selected, selected$rest)
  }
  if (length(scores$log_weight) == 0L) scores$log_weight <- NULL
  relay(scores$warnings)
  scores$warnings <- NULL
  if (length(scores$log_likelihood) == 0L) scores$log_likelihood <- rep(NA_real_, length(scores$pseudo_log_likelihood))
  structure(scores, class = "hopfit_score")
}

impute <- function(model, data = NULL, draw = FALSE, seed = NULL, ...) {
  selected <- data_for(model, data, option_texts(...))
  frame <- as_column_list(if (is.null(data)) selected$columns else all_columns(data))
  if (!is.data.frame(frame)) frame <- as_frame(.subset(frame, seq_along(frame)))
  fill <- function(drawn) {
    result <- .Call(C_impute, model$handle, selected, draw, c(selected$rest, option_texts(seed = drawn)))
    relay(result$warnings, result$notes)
    filled_frame(frame, selected, result)
  }
  if (check_flag(draw, "draw")) with_r_seed(seed, fill) else fill(seed)
}

filled_frame <- function(frame, selected, result) {
  if (!identical(result$origins, seq_len(nrow(frame)))) {
    frame <- frame[result$origins, , drop = FALSE]
    if (length(result$counts) > 0L) frame[[selected$options[["count"]]]] <- result$counts
  }
  columns <- unclass(frame)
  places <- match(names(result$completed), .Call(C_utf8, names(frame)))
  gaps <- result$gaps[names(result$completed)]
  for (i in which(lengths(gaps) > 0L & !is.na(places))) {
    columns[[places[i]]] <- filled_column(columns[[places[i]]], gaps[[i]], result$completed[[i]])
  }
  columns[names(result$completed)[is.na(places)]] <- result$completed[is.na(places)]
  class(columns) <- oldClass(frame)
  columns
}

# The column keeps its type if that can hold the levels, and otherwise becomes a factor.
filled_column <- function(column, gaps, completed) {
  codes <- .subset(completed, gaps)
  labels <- levels(completed)
  if (is.factor(column)) {
    attr(column, "levels") <- union(.Call(C_utf8, levels(column)), labels[which(tabulate(codes) > 0L)])
  }
  values <- stored_values(labels, column)[codes]
  if (anyNA(values)) return(completed)
  classes <- oldClass(column)
  oldClass(column) <- NULL
  column[gaps] <- values
  oldClass(column) <- classes
  column
}

# What a column would store for each label, or NA.
stored_values <- function(labels, column) {
  if (is.factor(column)) return(match(labels, levels(column)))
  if (inherits(column, "haven_labelled")) {
    levels <- labelled_levels(column)
    return(unname(levels[match(labels, .Call(C_utf8, as.character(names(levels))))]))
  }
  if (is.object(column)) return(unclass(column)[match(labels, as.character(column))])
  values <- suppressWarnings(as.vector(labels, typeof(column)))
  if (is.double(values)) values else replace(values, which(as.character(values) != labels), NA)
}

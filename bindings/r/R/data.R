# The options that name a column which is no variable.
role_options <- c("count", "weights", "cluster", "strata", "(by)")

# The columns of what the user gave as data: a named list, or a matrix. A table's cells become rows.
all_columns <- function(data) {
  if (is.data.frame(data)) return(data)
  if (inherits(data, "ftable")) data <- as.table(data)
  if (is_count_table(data)) return(table_columns(data))
  if (is.matrix(data)) {
    if (is.null(colnames(data))) colnames(data) <- sprintf("V%d", seq_len(ncol(data)))
    return(data)
  }
  if (!is.list(data) || (length(data) > 0L && is.null(names(data)))) {
    refuse("the data must be a data frame, a matrix or a table; this has class '%s'", class(data)[1L])
  }
  data
}

# A matrix holds observations, unless both its dimensions are named as a table's are.
is_count_table <- function(data) {
  if (!is.array(data)) return(FALSE)
  inherits(data, "table") || length(dim(data)) != 2L || sum(nzchar(names(dimnames(data)))) == 2L
}

# What has no name gets the one that as.data.frame() would give it.
fully_named <- function(table) {
  names <- names(dimnames(table)) %||% character(length(dim(table)))
  if (all(nzchar(names)) && all(lengths(dimnames(table)) > 0L)) return(table)
  table <- provideDimnames(table)
  names(dimnames(table)) <- ifelse(nzchar(names), names, paste0("Var", seq_along(names)))
  table
}

table_columns <- function(table) {
  if (!is.numeric(table) || length(table) == 0L) refuse("a table must hold counts")
  columns <- .Call(C_table_factors, fully_named(table))
  # table(useNA = "ifany") counts missing values under the name NA.
  for (i in seq_along(columns)) {
    if (anyNA(attr(columns[[i]], "levels"))) columns[[i]] <- factor(columns[[i]], exclude = NA)
  }
  count <- if (any(names(columns) == "Freq")) "(count)" else "Freq"
  columns[[count]] <- as.vector(table)
  attr(columns, "count") <- count
  columns
}

column_names <- function(columns) if (is.matrix(columns)) colnames(columns) else names(columns)

own_row_names <- function(columns) {
  if (is.matrix(columns)) rownames(columns) else if (.row_names_info(columns) > 0L) attr(columns, "row.names")
}

as_column_list <- function(columns) {
  if (is.matrix(columns)) as.data.frame(columns, stringsAsFactors = FALSE) else columns
}

# Adds the values of some expressions, under their names.
add_columns <- function(columns, expressions, env) {
  if (length(expressions) == 0L) return(columns)
  columns <- unclass(as_column_list(columns))
  for (name in names(expressions)) columns[[name]] <- eval(expressions[[name]], columns, env)
  columns
}

# What the C++ code reads: the columns that `purpose` needs, with the options that concern them.
# `rest` holds the other options.
select_data <- function(columns, options, purpose, rows = NULL) {
  table_count <- attr(columns, "count", exact = TRUE)
  if (!is.null(table_count)) options[["count"]] <- table_count
  needed <- .Call(C_needed, column_names(columns), options, purpose)
  reading <- options[needed$for_data]
  for (name in c("ordinal", "numeric")) {  # by name, since positions change with the columns left out
    reading <- c(reading[names(reading) != name], stats::setNames(needed[[name]], rep(name, length(needed[[name]]))))
  }
  if (nzchar(needed$count)) reading[["count"]] <- needed$count
  row_names <- own_row_names(columns)
  if (is.matrix(columns) && is.null(rows)) {
    if (length(needed$positions) < ncol(columns)) columns <- columns[, needed$positions, drop = FALSE]
  } else {
    columns <- plain_columns(.subset(as_column_list(columns), needed$positions), c(needed$count, needed$weights),
                             reading[names(reading) == "na"])
    if (!is.null(rows)) {
      row_names <- take_rows(row_names %||% seq_along(columns[[1L]]), rows)
      columns <- lapply(columns, take_rows, rows)
    }
  }
  list(columns = columns, options = reading, rest = options[!needed$for_data], row_names = row_names,
       model = if (typeof(purpose) == "externalptr") purpose)
}

# As in a model frame, the levels that `subset` leaves without rows are dropped.
take_rows <- function(column, rows) {
  if (is.logical(rows) && length(rows) == length(column)) rows <- which(rows)
  if (!is.numeric(rows) || anyNA(rows) || any(abs(rows) > length(column))) {
    refuse("`subset` must be a logical value for each row, or the numbers of rows")
  }
  if (is.factor(column)) column[rows, drop = TRUE] else column[rows]
}

plain_columns <- function(columns, numbers, na) {
  for (i in seq_along(columns)) {
    column <- columns[[i]]
    name <- names(columns)[i]
    if (any(name == numbers)) {
      columns[[i]] <- plain_numbers(column, name)
    } else if (!is.null(attributes(column)) && !inherits(column, "factor")) {
      columns[[i]] <- plain_variable(with_missing_codes(column, na), name)
    }
  }
  columns
}

plain_numbers <- function(column, name) {
  if (!is.numeric(column)) {
    refuse("'%s' must be numeric to hold counts or weights. A variable belongs on the right of ~", name)
  }
  if (!is.object(column)) return(column)
  replace(as.double(column), is_user_missing(column), NA)
}

plain_variable <- function(column, name) {
  if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
  if (is.list(column) || NCOL(column) != 1L) refuse("column '%s' must have one value a row", name)
  if (inherits(column, c("haven_labelled", "labelled")) && is.null(levels(column))) return(labelled_factor(column))
  if (length(setdiff(oldClass(column), "AsIs")) > 0L) factor(column) else column
}

# A labelled column's codes give way to its labels, so `na` must meet them first.
with_missing_codes <- function(column, na) {
  if (length(na) == 0L || !inherits(column, c("haven_labelled", "labelled"))) return(column)
  codes <- suppressWarnings(as.vector(na, typeof(column)))
  attr(column, "na_values") <- c(attr(column, "na_values", exact = TRUE), codes[!is.na(codes)])
  column
}

# SPSS's own missing values. Stata's and SAS's tagged ones are NA already.
is_user_missing <- function(column, values = as.vector(unclass(column))) {
  range <- attr(column, "na_range", exact = TRUE)
  missing <- is.na(values) | values %in% attr(column, "na_values", exact = TRUE)
  if (is.null(range)) missing else missing | (values >= range[1L] & values <= range[2L])
}

# The values of a labelled column that are levels, in order, and named by their labels.
labelled_levels <- function(column) {
  labels <- attr(column, "labels", exact = TRUE)
  values <- unique(c(unname(labels), unique(as.vector(unclass(column)))))
  if (is.character(values)) values <- values[nzchar(values)]
  values <- sort(values[!is_user_missing(column, values)], method = "radix")
  codes <- as_labels(values, "labels")
  names <- as.character(names(labels))[match(values, labels)]
  names <- ifelse(is.na(names) | !nzchar(names), codes, names)
  shared <- names %in% names[duplicated(names)]
  names[shared] <- sprintf("%s [%s]", names[shared], codes[shared])
  stats::setNames(values, names)
}

labelled_factor <- function(column) {
  levels <- labelled_levels(column)
  structure(match(unclass(column), levels), levels = as.character(names(levels)), class = "factor")
}

# Data to use with a model: its own, or new ones, which are read as those were.
data_for <- function(model, newdata, options = character()) {
  handle <- handle_of(model)
  if (is.null(newdata)) {
    if (is.null(model$data)) refuse("a model that was read from a folder has no data, so give them too")
    own <- select_data(model$data$columns, kept_options(model, names(model$data$options), options), handle)
    own$row_names <- model$data$row_names
    return(own)
  }
  columns <- all_columns(newdata)
  names <- column_names(columns)
  computable <- vapply(model$computed, function(expression) any(all.vars(expression) %in% names), NA)
  columns <- add_columns(columns, model$computed[computable & !names(model$computed) %in% names], model$env)
  fitted_with <- model$data$options
  present <- names(fitted_with)[fitted_with %in% column_names(columns)]
  kept <- c("na", "empty", "case", intersect(c("count", "weights"), present))
  select_data(columns, kept_options(model, kept, options), handle)
}

kept_options <- function(model, names, given) {
  old <- model$data$options
  c(old[names(old) %in% setdiff(names, c(names(given), "columns", "drop", "(by)"))], given)
}

# Adds no copy, and leaves names as they are.
as_frame <- function(columns) {
  rows <- if (length(columns) > 0L) length(columns[[1L]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

hopfit <- function(formula = NULL, data = list(), ..., count = NULL, weights = NULL, subset = NULL, graph = NULL,
                   lattice = NULL, periodic = FALSE, order = 2, structural_zeros = NULL) {
  call <- match.call()
  env <- parent.frame()
  if (!is.null(formula) && !inherits(formula, "formula")) {
    if (is_string(formula)) {
      formula <- stats::as.formula(if (grepl("~", formula, fixed = TRUE)) formula else paste("~", formula), env)
    } else if (missing(data)) {
      data <- formula
      formula <- NULL
      names(call)[names(call) == "formula"] <- "data"
    } else {
      refuse("`formula` must be a formula, such as Freq ~ a * b + b * c")
    }
  }
  if (is.null(formula) + is.null(graph) + is.null(lattice) != 2L) {
    refuse("give exactly one of `formula`, `graph` and `lattice`, or let hopfit_learn() choose the graph")
  }
  count <- substitute(count)
  if (length(formula) == 3L) {
    if (!is.null(count)) refuse("give the counts either on the left of ~ or as `count`")
    count <- formula[[2L]]
  }
  columns <- all_columns(data)
  written <- if (!is.null(formula)) read_formula(formula, column_names(columns))
  source <- gather(columns, option_texts(...), count, substitute(weights), substitute(subset), written$computed,
                   if (is.null(formula)) env else environment(formula) %||% env, env,
                   named = all.vars(formula[[length(formula)]]))
  terms <- asked_terms(written, graph, lattice, periodic, order, source)
  terms$zeros <- impossible_cells(structural_zeros)
  selected <- select_data(source$columns, source$options, terms, source$rows)
  if (is.null(structural_zeros)) check_subset(all.vars(substitute(subset)), source, column_names(selected$columns))
  new_hopfit(.Call(C_fit, selected, terms, selected$rest), call = call, formula = formula, data = selected,
             zeros = terms$zeros, computed = source$computed, env = source$env, shape = shape_of(data))
}

hopfit_learn <- function(data, ..., count = NULL, weights = NULL, subset = NULL, require = NULL, forbid = NULL,
                         validation = NULL, structural_zeros = NULL) {
  env <- parent.frame()
  source <- gather(all_columns(data), option_texts(...), substitute(count), substitute(weights), substitute(subset),
                   list(), env, env)
  selected <- select_data(source$columns, source$options, NULL, source$rows)
  edges <- function(graph, name) {
    if (!is.null(graph)) {
      list(generators = graph_generators(graph, variables_in(source$columns, source$options), name), order = 2)
    }
  }
  inputs <- list(require = edges(require, "require"), forbid = edges(forbid, "forbid"),
                 validation = if (!is.null(validation)) held_out(validation, selected),
                 zeros = impossible_cells(structural_zeros))
  new_hopfit(.Call(C_learn, selected, inputs, selected$rest), call = match.call(), data = selected,
             zeros = inputs$zeros, computed = source$computed, env = env, shape = shape_of(data))
}

# Keeps the caller's frame only where a later call may need it, since saveRDS() would store it too.
new_hopfit <- function(made, ..., formula = NULL, computed = NULL, env = NULL) {
  if (is.null(formula) && length(computed) == 0L) env <- globalenv()
  model <- list(handle = made$handle, selection = made$selection, formula = formula, computed = computed,
                env = env, ...)
  class(model) <- c(if (made$is_family) "hopfit_family", "hopfit")
  if (length(made$warnings) > 0L) relay(made$warnings)
  model
}

shape_of <- function(data) if (is_count_table(data) || inherits(data, "ftable")) "table" else "rows"

# Evaluates what the call left as expressions, first among the data's columns.
gather <- function(columns, options, count, weights, subset, computed, formula_env, caller, named = NULL) {
  roles <- list(count = count_expression(count, columns), weights = weights)
  columns <- add_columns(columns, computed, formula_env)
  for (role in names(roles)) {
    expression <- roles[[role]]
    if (is.null(expression)) next
    is_column <- is.name(expression) && any(as.character(expression) == column_names(columns))
    value <- if (is_column) as.character(expression) else evaluate(expression, columns, formula_env, caller)
    if (is.null(value)) next
    if (!is_string(value)) {
      sources <- setdiff(sources_of(expression, value, columns, role), named)
      options <- c(options, stats::setNames(sources, rep("drop", length(sources))))
      name <- paste0("(", role, ")")
      columns <- add_columns(columns, stats::setNames(list(value), name), formula_env)
      if (is.call(expression)) computed[[name]] <- expression
      value <- name
    }
    options[[role]] <- value
  }
  rows <- if (!is.null(subset)) evaluate(subset, columns, formula_env, caller)
  list(columns = columns, options = options, rows = rows, computed = computed, env = formula_env)
}

# The columns behind computed counts are no variables, as in glm(). Nor is one that weights merely rescale.
sources_of <- function(expression, value, columns, role) {
  if (!is.call(expression)) return(character())
  is_extraction <- identical(expression[[1L]], as.name("[[")) || identical(expression[[1L]], as.name("["))
  words <- c(all.vars(expression), if (is_extraction) unlist(Filter(is.character, as.list(expression))))
  columns <- as_column_list(columns)
  Filter(function(name) {
    column <- columns[[name]]
    if (role == "count" || !is.numeric(value)) return(is.numeric(column))
    is.numeric(column) && isTRUE(all.equal(as.vector(column / sum(column)), as.vector(value / sum(value))))
  }, intersect(words, names(columns)))
}

# Leaving out rows by two of the model's variables empties cells that would count as observed zeros.
check_subset <- function(words, source, variables) {
  if (is.null(source$rows)) return()
  columns <- as_column_list(source$columns)
  used <- intersect(words, names(columns))
  if (length(used) < 2L || !all(used %in% setdiff(variables, source$options[role_options]))) return()
  cells <- as_frame(lapply(.subset(columns, used), as.character))
  kept <- cells[take_rows(seq_len(nrow(cells)), source$rows), , drop = FALSE]
  key <- function(rows) do.call(paste, c(unname(rows), sep = "\r"))
  lost <- which(!key(cells) %in% key(kept) & Reduce(`&`, Map(`%in%`, cells, kept)) & stats::complete.cases(cells))
  if (length(lost) == 0L) return()
  refuse(paste("`subset` leaves out whole cells, such as %s, which would count as observed zeros. Give them as",
               "`structural_zeros` too, with `method = \"exact\"`"),
         paste(used, "=", unlist(cells[lost[1L], ]), collapse = ", "))
}

# A table's counts are its cells, whatever the formula calls them.
count_expression <- function(count, columns) {
  own <- attr(columns, "count", exact = TRUE)
  if (is.null(own)) return(count)
  if (is.call(count) || is.numeric(count)) refuse("a table's cells are its counts, so change the table itself")
  if (is.name(count) && any(as.character(count) == names(columns)[names(columns) != own])) {
    refuse("a log-linear model has no response: move '%s' to the right of ~", as.character(count))
  }
  own
}

# glm() looks only in the formula's environment, which fails in a function that is handed the formula.
evaluate <- function(expression, columns, formula_env, caller) {
  if (!is.language(expression)) return(expression)
  outside <- setdiff(all.vars(expression), column_names(columns))
  env <- if (any(vapply(outside, exists, NA, envir = caller, inherits = FALSE))) caller else formula_env
  eval(expression, if (length(outside) < length(all.vars(expression))) as_column_list(columns), env)
}

# What the C++ code reads of whichever was given, or NULL if none was.
asked_terms <- function(written, graph, lattice, periodic, order, source) {
  order <- clique_order(order)
  if (check_flag(periodic, "periodic") && is.null(lattice)) refuse("`periodic` applies only to `lattice`")
  if (!is.null(lattice)) return(list(lattice = lattice_sides(lattice), periodic = periodic, order = order))
  if (is.null(graph)) {
    if (order != 2) refuse("`order` applies only to `graph` and `lattice`")
    return(if (!is.null(written)) list(formula = written$text))
  }
  list(generators = graph_generators(graph, variables_in(source$columns, source$options), "graph"), order = order)
}

# Validation data, with the columns and options of the data that are learned from.
held_out <- function(validation, selected) {
  columns <- all_columns(validation)
  names <- column_names(columns)
  options <- selected$options
  is_role <- names(options) %in% role_options
  variables <- setdiff(column_names(selected$columns), options[is_role])
  options <- options[names(options) %in% c("na", "empty", "case", "numeric") | (is_role & options %in% names)]
  select_data(columns, options, list(generators = as.list(variables), order = 2))
}

variable_name <- function(expression) {
  if (is.name(expression)) as.character(expression) else deparse1(expression)
}

# The `text` of a formula's right side, and the variables in it that must be `computed`: calls such as
# cut(age, 3), and names that are in the formula's environment but not in the data.
read_formula <- function(formula, names) {
  side <- formula[[length(formula)]]
  written <- .Call(C_formula_text, side, NULL)
  computed <- written$calls
  if (length(computed) > 0L) {
    names(computed) <- vapply(computed, call_name, "")
    written <- .Call(C_formula_text, side, names(computed))
    computed <- computed[!duplicated(names(computed))]
  }
  used <- all.vars(side)
  for (name in used[match(used, c(names, "."), 0L) == 0L]) {
    is_variable <- grepl(paste0("`", name, "`"), written$text, fixed = TRUE)
    value <- if (is_variable) get0(name, environment(formula) %||% globalenv())
    if (is.atomic(value) && !is.null(value)) computed[[name]] <- as.name(name)
  }
  list(text = written$text, computed = computed)
}

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

call_name <- function(call) {
  operator <- deparse1(call[[1L]])
  if (operator %in% c("/", "%in%", "|", "~", "offset")) {
    refuse("a hierarchical log-linear model has no %s: write its terms with +, *, :, ^ and -", operator)
  }
  variable_name(call)
}

# The formula of the model's own terms, every one of which it names.
generated_formula <- function(model) {
  variables <- lapply(names(variables_of(model)), function(name) model$computed[[name]] %||% as.name(name))
  join <- function(operator, parts) Reduce(function(left, right) call(operator, left, right), parts)
  generators <- Filter(function(generator) length(generator) > 1L, .Call(C_generators, handle_of(model)))
  products <- lapply(generators, function(term) join(if (length(term) == 2L) ":" else "*", variables[term]))
  response <- if (length(model$formula) == 3L) list(model$formula[[2L]])
  formula <- as.call(c(as.name("~"), response, join("+", c(variables, products))))
  structure(formula, class = "formula", .Environment = model$env)
}

# R's terms of the formula that was given, or NULL if there is none or it leaves some of the model's unsaid.
written_terms <- function(model) {
  if (is.null(model$formula)) return(NULL)
  formula <- stats::formula(model$formula)
  mentioned <- intersect(all.vars(formula), column_names(model$data$columns))
  names <- setdiff(c(names(variables_of(model)), mentioned), names(model$computed))
  template <- as_frame(stats::setNames(rep(list(logical()), length(names)), names))
  terms <- stats::terms(formula, data = template, simplify = "." %in% all.vars(formula))
  if (any(attr(terms, "factors") == 2L)) NULL else terms
}

formula.hopfit <- function(x, ...) {
  terms <- written_terms(x)
  if (is.null(terms)) generated_formula(x) else stats::formula(terms)
}

terms.hopfit <- function(x, ...) written_terms(x) %||% stats::terms(generated_formula(x))

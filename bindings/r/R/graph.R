# A graph as lists of names: its edges, and its vertices. `variables()` gives those that numbers stand for.
graph_generators <- function(graph, variables, name) {
  if (inherits(graph, "igraph")) return(igraph_generators(graph, variables, name))
  if (is_adjacency(graph)) return(adjacency_generators(graph, variables, name))
  if (is.matrix(graph) || is.data.frame(graph)) graph <- edge_list(graph, name)
  if (!is.list(graph) || is.object(graph)) {
    refuse("`%s` must be an adjacency matrix, a list of edges or terms, or an igraph", name)
  }
  if (length(graph) > 0L && all(vapply(graph, is.numeric, NA))) return(named_generators(graph, variables(), name))
  lapply(graph, function(term) unique(as_labels(term, name)))
}

# Two edges between numbered vertices also make a square, but one without zeros or names for its rows.
is_adjacency <- function(graph) {
  if (inherits(graph, "Matrix")) return(TRUE)
  if (length(dim(graph)) != 2L || nrow(graph) != ncol(graph)) return(FALSE)
  graph <- as.matrix(graph)
  if (!is.numeric(graph)) return(is.logical(graph))
  nrow(graph) != 2L || any(graph %in% 0) || (!is.null(rownames(graph)) && setequal(rownames(graph), colnames(graph)))
}

pairs_of <- function(from, to) .mapply(c, list(from, to), NULL)

named_generators <- function(generators, variables, name) {
  if (!are_whole(unlist(generators), 1) || any(unlist(generators) > length(variables))) {
    refuse("the numbers in `%s` must be from 1 to %d, the number of variables", name, length(variables))
  }
  c(as.list(variables), lapply(generators, function(term) variables[unique(term)]))
}

vertex_names <- function(names, count, variables, name) {
  if (!is.null(names)) {
    if (anyDuplicated(names) > 0L) refuse("`%s` has two vertices named '%s'", name, names[anyDuplicated(names)])
    return(as.character(names))
  }
  names <- variables()
  if (length(names) != count) {
    refuse("`%s` has %d vertices without names, but the data have %d variables", name, count, length(names))
  }
  names
}

adjacency_generators <- function(graph, variables, name) {
  if (is.data.frame(graph)) graph <- as.matrix(graph)
  if (nrow(graph) != ncol(graph) || anyNA(graph)) refuse("`%s` must be square, without missing values", name)
  names <- vertex_names(colnames(graph) %||% rownames(graph), ncol(graph), variables, name)
  rows <- if (is.null(rownames(graph))) seq_along(names) else match(rownames(graph), names)
  if (anyNA(rows)) refuse("the rows and the columns of `%s` must have the same names", name)
  find <- if (inherits(graph, "Matrix")) Matrix::which else which
  ends <- find(graph != 0, arr.ind = TRUE)
  named_generators(pairs_of(rows[ends[, 1L]], unname(ends[, 2L])), names, name)
}

igraph_generators <- function(graph, variables, name) {
  names <- vertex_names(igraph::vertex_attr(graph, "name"), igraph::vcount(graph), variables, name)
  ends <- igraph::as_edgelist(graph, names = FALSE)
  kept <- !(igraph::edge_attr(graph, "weight") %||% rep(1, nrow(ends))) %in% 0
  named_generators(pairs_of(ends[kept, 1L], ends[kept, 2L]), names, name)
}

# An edge of weight zero leaves only its ends.
edge_list <- function(graph, name) {
  if (ncol(graph) < 2L) refuse("`%s` must have a column for each end of its edges", name)
  graph <- as.data.frame(graph, stringsAsFactors = FALSE)
  ends <- lapply(graph[1:2], function(end) if (is.factor(end)) as.character(end) else end)
  weight <- graph[["weight"]] %||% if (ncol(graph) == 3L && !is.character(graph[[3L]])) graph[[3L]]
  absent <- if (is.null(weight)) logical(nrow(graph)) else as.vector(weight) %in% list(0, FALSE, "0")
  c(pairs_of(ends[[1L]][!absent], ends[[2L]][!absent]), as.list(c(ends[[1L]][absent], ends[[2L]][absent])))
}

# The variables that a graph's numbers count: all the columns without another role.
variables_in <- function(columns, options) {
  function() {
    names <- column_names(columns)
    needed <- .Call(C_needed, names, options, NULL)
    setdiff(names[needed$positions], c(needed$count, options[names(options) %in% role_options]))
  }
}

clique_order <- function(order) {
  if (identical(order, "cliques") || identical(order, Inf)) return(Inf)
  if (length(order) != 1L || !are_whole(order, 2)) refuse("`order` must be a whole number from 2, or \"cliques\"")
  order
}

lattice_sides <- function(lattice) {
  if (is_string(lattice)) lattice <- suppressWarnings(as.double(strsplit(lattice, "x", fixed = TRUE)[[1L]]))
  if (length(lattice) == 0L || !are_whole(lattice, 1)) refuse("`lattice` must give the sides, as in c(8, 8)")
  as.integer(lattice)
}

# Each row is a cell. NA, "" and "*" stand for every level.
impossible_cells <- function(zeros) {
  if (is.null(zeros)) return(NULL)
  if (is.matrix(zeros)) zeros <- as.data.frame(zeros, stringsAsFactors = FALSE)
  if (!is.data.frame(zeros)) {
    is_one <- !is.null(names(zeros))
    return(lapply(if (is_one) list(zeros) else zeros, as_cell, "structural_zeros"))
  }
  lapply(seq_len(nrow(zeros)), function(row) {
    cell <- as_cell(Filter(Negate(anyNA), lapply(zeros, `[`, row)), "structural_zeros")
    cell[!cell %in% c("", "*")]
  })
}

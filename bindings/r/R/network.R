as.matrix.hopfit <- function(x, ...) {
  names <- names(variables_of(x))
  edges <- .Call(C_edges, handle_of(x))
  if (!all(edges$signed)) {
    caution(sprintf(paste("Edges without a sign (%d of %d) are given at their strength, which looks positive.",
                          "They have no weight in hopfit_table(x, \"edges\")."),
                    sum(!edges$signed), length(edges$signed)))
  }
  weights <- matrix(0, length(names), length(names), dimnames = list(names, names))
  weights[cbind(c(edges$from, edges$to), c(edges$to, edges$from))] <- edges$weight
  weights
}

plot.hopfit <- function(x, layout = NULL, labels = NULL, cex = 0.8, ...) {
  names <- names(variables_of(x))
  places <- places_of(x, names, layout)
  edges <- as_frame(.Call(C_edges, handle_of(x)))
  edges <- edges[order(abs(edges$weight)), ]
  is_drawn <- !is.na(places[, 1L])
  is_small <- sum(is_drawn) <= 40L
  if (is.null(labels)) labels <- if (is_small) names
  old <- graphics::par(mar = c(1, 1, 3, 1), xpd = NA)
  on.exit(graphics::par(old))
  limits <- function(values) if (any(is_drawn)) range(values, na.rm = TRUE) + c(-0.3, 0.3) else 0:1
  graphics::plot.default(places, type = "n", asp = 1, axes = FALSE, xlab = "", ylab = "",
                         xlim = limits(places[, 1L]), ylim = limits(places[, 2L]), ...)
  draw_edges(edges, places, if (is_small) 6 else 2)
  graphics::points(places, pch = 21L, bg = "white", cex = cex * min(2.5, 25 / sqrt(sum(is_drawn))))
  if (length(labels) > 0L) graphics::text(places, labels = labels, pos = 3L, offset = 0.8, cex = cex)
  if (!all(is_drawn)) graphics::mtext(sprintf("%d of %d variables", sum(is_drawn), length(names)), 1L, cex = cex)
  invisible(places)
}

# A row for each variable, which is NA for one that is not drawn.
places_of <- function(model, names, layout) {
  if (is.null(layout)) {
    found <- .Call(C_layout, handle_of(model))
    layout <- cbind(found$x, found$y)[match(names, found$variable), , drop = FALSE]
  } else if (!is.numeric(layout) || !identical(dim(layout), c(length(names), 2L))) {
    refuse("`layout` must be a matrix with two columns, and a row for each of the %d variables", length(names))
  }
  dimnames(layout) <- list(names, c("x", "y"))
  layout
}

draw_edges <- function(edges, places, widest) {
  if (nrow(edges) == 0L) return(invisible())
  colour <- ifelse(edges$signed, ifelse(edges$weight > 0, "#1f6fc0", "#d1492e"), "grey45")
  width <- 0.5 + widest * abs(edges$weight) / max(abs(edges$weight), .Machine$double.xmin)
  graphics::segments(places[edges$from, 1L], places[edges$from, 2L], places[edges$to, 1L], places[edges$to, 2L],
                     col = colour, lwd = width)
}

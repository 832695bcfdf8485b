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

plot.hopfit <- function(x, layout = NULL, labels = NULL, cex = 1, groups = NULL, ...) {
  names <- names(variables_of(x))
  groups <- groups_for(x, groups)
  nodes <- as_frame(.Call(C_layout, handle_of(x), groups))
  nodes <- nodes[match(names, nodes$variable), ]
  if (!is.null(layout)) nodes <- moved_to(nodes, layout)
  if (!is.null(labels)) nodes$label <- rep_len(as.character(labels), length(names))
  places <- cbind(x = nodes$x, y = nodes$y)
  rownames(places) <- names
  nodes <- nodes[!is.na(nodes$x), ]
  old <- graphics::par(mar = c(2, 1, 3, 1), xpd = NA)
  on.exit(graphics::par(old))
  open_plot(nodes, ...)
  # The figure's sizes are in the units of its places, so that no label covers another on any device.
  size <- cex * min(diff(graphics::grconvertY(c(0, nodes$font_size[1L]), "user", "inches")) * 72 /
                      (graphics::par("ps") * graphics::par("cex")), 1.2, na.rm = TRUE)
  edges <- cbind(as_frame(.Call(C_edges, handle_of(x))), as_frame(.Call(C_marks, handle_of(x))))
  edges <- edges[!is.na(places[edges$from, 1L] + places[edges$to, 1L]), ]
  draw_edges(edges, places, 7 * size)
  draw_nodes(nodes, cex, size)
  draw_key(nodes, edges, groups, length(names))
  invisible(places)
}

# As a character vector that is named by the variables, or NULL.
groups_for <- function(model, groups) {
  if (is.null(groups)) return(NULL)
  names <- names(variables_of(model))
  if (!is.atomic(groups) || (is.null(names(groups)) && length(groups) != length(names))) {
    refuse("`groups` must be a vector that is named by the variables, or has one group for each of the %d",
           length(names))
  }
  stats::setNames(as.character(groups), if (is.null(names(groups))) names else names(groups))[!is.na(groups)]
}

# The user's layout has its own units, in which the nodes keep their share of the picture.
moved_to <- function(nodes, layout) {
  if (!is.numeric(layout) || !identical(dim(layout), c(nrow(nodes), 2L))) {
    refuse("`layout` must be a matrix with two columns, and a row for each of the %d variables", nrow(nodes))
  }
  span <- function(...) max(vapply(list(...), function(values) diff(range(values, na.rm = TRUE)), 0), 1e-9)
  unit <- span(layout[, 1L], layout[, 2L]) / max(span(nodes$x, nodes$y), 1)
  radius <- unit * max(nodes$radius, na.rm = TRUE)
  font_size <- unit * max(nodes$font_size, na.rm = TRUE)
  is_inside <- isTRUE(all(nodes$label_x == nodes$x & nodes$label_y == nodes$y))
  outwards <- if (is_inside) 0 else ifelse(layout[, 2L] < mean(layout[, 2L], na.rm = TRUE) - 1e-9, -1, 1)
  data.frame(variable = nodes$variable, x = layout[, 1L], y = layout[, 2L], radius, font_size, label = nodes$label,
             colour = ifelse(is.na(nodes$colour), "white", nodes$colour), label_width = font_size,
             label_x = layout[, 1L], label_y = layout[, 2L] + outwards * (radius + 1.3 * font_size))
}

open_plot <- function(nodes, ...) {
  limits <- function(middles, reaches) if (nrow(nodes) > 0L) range(middles - reaches, middles + reaches) else 0:1
  graphics::plot.default(NA, asp = 1, axes = FALSE, xlab = "", ylab = "",
                         xlim = limits(c(nodes$x, nodes$label_x), c(nodes$radius, nodes$label_width / 2)),
                         ylim = limits(c(nodes$y, nodes$label_y), c(nodes$radius, nodes$font_size)), ...)
}

draw_nodes <- function(nodes, cex, size) {
  if (nrow(nodes) == 0L) return(invisible())
  graphics::symbols(nodes$x, nodes$y, circles = cex * nodes$radius, inches = FALSE, add = TRUE, bg = nodes$colour,
                    fg = "#3c4554", lwd = size)
  graphics::text(nodes$label_x, nodes$label_y, nodes$label, cex = size)
}

draw_key <- function(nodes, edges, groups, variables) {
  remarks <- c(if (nrow(nodes) < variables) sprintf("%d of %d variables", nrow(nodes), variables),
               if (any(edges$undetermined)) "dotted: size not determined",
               if (any(edges$unstable & !edges$undetermined)) "dashed: unstable in the bootstrap",
               if (any(edges$differs)) "yellow: differs between the groups")
  if (length(remarks) > 0L) graphics::mtext(paste(remarks, collapse = "; "), 3L, cex = 0.8)
  shown <- groups[names(groups) %in% nodes$variable]
  shown <- sort(shown[!duplicated(shown)])
  if (length(shown) == 0L) return(invisible())
  graphics::legend(mean(graphics::par("usr")[1:2]), graphics::par("usr")[3L], shown, xjust = 0.5, pch = 21L,
                   pt.bg = nodes$colour[match(names(shown), nodes$variable)], pt.cex = 1.4, cex = 0.7, bty = "n",
                   ncol = min(length(shown), 5L))
}

draw_edges <- function(edges, places, widest) {
  if (nrow(edges) == 0L) return(invisible())
  edges <- edges[order(abs(edges$weight)), ]
  # An edge that only a prior holds back does not set the full width.
  share <- pmin(abs(edges$weight) / max(abs(edges$weight[!edges$undetermined]), .Machine$double.xmin), 1)
  colour <- ifelse(edges$signed, ifelse(edges$weight > 0, "#1f6fc0", "#d1492e"), "#69707c")
  paled <- 1 - pmin(0.2 + 1.6 * share, 1) * (1 - t(grDevices::col2rgb(colour)) / 255)
  draw <- function(some, ...) {
    graphics::segments(places[some$from, 1L], places[some$from, 2L], places[some$to, 1L], places[some$to, 2L], ...)
  }
  width <- 0.5 + widest * share
  if (any(edges$differs)) draw(edges[edges$differs, ], col = "#f8d458", lwd = width[edges$differs] + widest)
  draw(edges, col = grDevices::rgb(paled), lwd = width, lend = "butt",
       lty = ifelse(edges$undetermined, "11", ifelse(edges$unstable, "dashed", "solid")))
}

# loglin_two_hop.R DATA SIDE VERTICES: Massam and Wang's two-hop fit of a square binary lattice, by loglin.
# Times a random sample of the vertices, and scales that up. Reading and the parameters' recovery are free.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
arguments <- commandArgs(trailingOnly = TRUE)
side <- as.integer(arguments[2])
data <- matrix(scan(arguments[1], integer(), sep = ",", skip = 1, quiet = TRUE), ncol = side^2, byrow = TRUE)

neighbours <- function(v) {
  row <- (v - 1) %/% side
  column <- (v - 1) %% side
  v + c(-side, -1, 1, side)[c(row > 0, column > 0, column < side - 1, row < side - 1)]
}
grow <- function(vertices) unique(c(vertices, unlist(lapply(vertices, neighbours))))

# The relaxed marginal model: the edges that touch the interior, and a saturated buffer.
margins_of <- function(region) {
  around <- lapply(region, function(v) match(neighbours(v), region))
  buffer <- which(vapply(around, anyNA, TRUE))
  edges <- lapply(setdiff(seq_along(region), buffer), function(i) lapply(around[[i]], function(j) sort(c(i, j))))
  c(unique(unlist(edges, recursive = FALSE)), list(buffer))
}

fit <- function(region, margins) {
  cells <- data[, region] %*% 2^(seq_along(region) - 1) + 1
  table <- array(tabulate(cells, 2^length(region)), rep(2, length(region)))
  loglin(table, margins, fit = TRUE, eps = 1e-4, iter = 1000, print = FALSE)$fit
}

set.seed(1)
regions <- lapply(sample(side^2, as.integer(arguments[3])), function(v) grow(grow(v)))
margins <- lapply(regions, margins_of)
cat(sprintf('{"fit": %f}\n', timed(function() Map(fit, regions, margins)) * side^2 / length(regions)))

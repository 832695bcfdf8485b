# glmnet_nodewise.R DATA EDGES HEADER VERTICES: each variable regressed on its neighbours, unpenalised.
# Times a random sample of the vertices, and scales that up. Reading is free. Levels are 0, 1, ...
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], header = arguments[3] == "1", colClasses = "integer"))
edges <- as.matrix(read.csv(arguments[2], header = FALSE))
levels <- max(data) + 1

indicators <- function(x) do.call(cbind, lapply(seq_len(levels - 1), function(level) (x == level) + 0))

fit <- function(v, around) {
  x <- data[, around]
  y <- factor(data[, v])
  patterns <- levels^length(around)
  if (patterns < nrow(data)) {  # collapse the rows to counts
    key <- drop(x %*% levels^(seq_along(around) - 1))
    y <- matrix(tabulate(key + patterns * data[, v] + 1, patterns * levels), patterns)
    seen <- which(rowSums(y) > 0)
    x <- x[match(seen - 1, key), ]
    y <- y[seen, ]
  }
  if (levels == 2) return(glmnet(indicators(x), y, family = "binomial", lambda = 0)$beta)
  # Without a warm start the multinomial fit does not converge.
  glmnet(indicators(x), y, family = "multinomial", lambda = c(0.01, 0))$beta
}

set.seed(1)
vertices <- sample(colnames(data), as.integer(arguments[4]))
arounds <- lapply(vertices, function(v) c(edges[edges[, 1] == v, 2], edges[edges[, 2] == v, 1]))
cat(sprintf('{"fit": %f}\n', timed(function() Map(fit, vertices, arounds)) * ncol(data) / length(vertices)))

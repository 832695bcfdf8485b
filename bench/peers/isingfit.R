# isingfit.R DATA VERTICES: the method of IsingFit (van Borkulo et al. 2014), in bare glmnet calls.
# For more levels it takes the multinomial lasso. That is not mgm, whose criterion and thresholds differ.
# Each variable gets a glmnet lasso path on all the others, from which the extended BIC with gamma 0.25 picks
# a point. An edge needs both its ends, and its parameters are the mean of theirs. Levels are 0, 1, ...
# With fewer VERTICES than variables, it only times a random sample and scales that up. Reading is free.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], colClasses = "integer"))
free <- max(data)
owner <- rep(seq_len(ncol(data)), each = free)
level <- rep(seq_len(free), ncol(data))
x <- (data[, owner] == rep(level, each = nrow(data))) + 0

# The vertex's log odds against level 0: a row for each of its other levels, a column for each indicator.
regress <- function(v) {
  others <- owner != v
  path <- glmnet(x[, others], factor(data[, v], 0:free), family = if (free == 1) "binomial" else "multinomial")
  ebic <- (1 - path$dev.ratio) * path$nulldev + path$df * (log(nrow(data)) + 0.5 * log(sum(others)))
  best <- which.min(ebic)
  odds <- matrix(0, free, length(owner))
  for (k in seq_len(free)) {
    odds[k, others] <- if (free == 1) path$beta[, best] else path$beta[[k + 1]][, best] - path$beta[[1]][, best]
  }
  odds
}

set.seed(1)
vertices <- sort(sample(ncol(data), min(ncol(data), as.integer(arguments[2]))))
seconds <- timed(function() odds <<- do.call(rbind, lapply(vertices, regress)), runs = 1)

parameters <- character()
if (length(vertices) == ncol(data)) {
  chosen <- rowsum(t(rowsum(abs(odds), owner)), owner) > 0
  weights <- (odds + t(odds)) / 2
  at <- which((chosen & t(chosen) & upper.tri(chosen))[owner, owner], arr.ind = TRUE)
  names <- colnames(data)[owner]
  parameters <- sprintf('["%s:%s", "%d:%d", %g]', names[at[, 1]], names[at[, 2]], level[at[, 1]], level[at[, 2]],
                        weights[at])
}
cat(sprintf('{"seconds": %f, "parameters": [%s]}\n', seconds * ncol(data) / length(vertices),
            paste(parameters, collapse = ", ")))

# loglin_whole.R DATA MODEL: the maximum likelihood fit of a binary model on its full table. Reading is free.
# With a third argument, it also writes each cell's counts and Pearson residual to that file.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], check.names = FALSE))
margins <- lapply(strsplit(readLines(arguments[2]), ","), match, colnames(data))
fit_rows <- function() {
  table <- array(tabulate(data %*% 2^(seq_len(ncol(data)) - 1) + 1, 2^ncol(data)), rep(2, ncol(data)))
  fit <<- loglin(table, margins, fit = length(arguments) > 2, print = FALSE)
  if (length(arguments) == 2) return()
  write.csv(cbind(as.data.frame.table(table), c(fit$fit), c((table - fit$fit) / sqrt(fit$fit))), arguments[3])
}
calls <- ceiling(2^15 / 2^ncol(data))  # R's clock counts milliseconds
seconds <- timed(function() for (call in seq_len(calls)) fit_rows(), runs = 1) / calls
cat(sprintf('{"fit": %g, "deviance": %f}\n', seconds, fit$lrt))

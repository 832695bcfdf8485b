# network_comparison.R DATA PERMUTATIONS TIMED: NetworkComparisonTest of binary data, whose first column holds two
# groups. It runs TIMED permutations and scales their time up, since each fits both networks afresh.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1])
groups <- split(data[-1], data[[1]])
counts <- as.integer(arguments[2:3])
invisible(loadNamespace("NetworkComparisonTest"))

set.seed(1)
seconds <- timed(function() {
  NetworkComparisonTest::NCT(groups[[1]], groups[[2]], it = counts[2], binary.data = TRUE, test.edges = TRUE,
                             progressbar = FALSE, verbose = FALSE)
}, runs = 1)
cat(sprintf('{"seconds": %f}\n', seconds * (counts[1] + 1) / (counts[2] + 1)))

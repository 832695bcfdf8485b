# bootnet_ising.R DATA RESAMPLES: the seconds that one of bootnet's resamples of IsingFit takes, from this many.
# DATA has complete rows of 0 and 1. Reading and the fit to the whole sample are free.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
suppressMessages(library(bootnet))
arguments <- commandArgs(trailingOnly = TRUE)
resamples <- as.integer(arguments[2])
network <- estimateNetwork(read.csv(arguments[1]), default = "IsingFit", verbose = FALSE)

set.seed(1)
each <- function(...) {
  timed(function() bootnet(network, nBoots = resamples, verbose = FALSE, ...), runs = 1) / resamples
}
cat(sprintf('\n{"edges": %f, "cases": %f}\n', each(statistics = "edge"),
            each(type = "case", statistics = c("strength", "expectedInfluence"))))

# ordinal_networks.R DATA PACKAGE: the seconds that mgm, bgms or qgraph takes on complete rows of rating scales, with
# its defaults. bgms's sampler is timed on a fiftieth of its iterations, and scaled.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
arguments <- commandArgs(trailingOnly = TRUE)
items <- as.matrix(read.csv(arguments[1]))
set.seed(1)

time_mgm <- function() {
  levels <- apply(items, 2, function(item) length(unique(item)))
  timed(function() mgm::mgm(items, type = rep("c", ncol(items)), level = levels, pbar = FALSE), runs = 1)
}
time_bgms <- function(share = 1 / 50) {
  defaults <- lapply(formals(bgms::bgm)[c("iter", "burnin")], eval)
  sample <- function() {
    bgms::bgm(items, iter = share * defaults$iter, burnin = share * defaults$burnin, display_progress = FALSE)
  }
  timed(sample, runs = 1) / share
}
time_qgraph <- function() {
  suppressMessages(loadNamespace("qgraph"))
  timed(function() qgraph::EBICglasso(qgraph::cor_auto(items, verbose = FALSE), nrow(items)), runs = 1)
}
cat(sprintf('\n{"seconds": %f}\n', switch(arguments[2], mgm = time_mgm, bgms = time_bgms, qgraph = time_qgraph)()))

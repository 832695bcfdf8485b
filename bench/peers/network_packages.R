# network_packages.R DATA PACKAGE: the seconds that IsingFit or mgm takes to select a graph. Reading is free.
# mgm chooses by the extended BIC, which is far quicker than its default, cross-validation. Levels are 0, 1, ...
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], colClasses = "integer"))
invisible(suppressMessages(loadNamespace(arguments[2])))
select <- switch(arguments[2],
  IsingFit = function() IsingFit::IsingFit(data, plot = FALSE, progressbar = FALSE),
  mgm = function() {
    mgm::mgm(data, rep("c", ncol(data)), apply(data, 2, max) + 1, lambdaSel = "EBIC", pbar = FALSE, signInfo = FALSE)
  }
)
cat(sprintf('{"seconds": %f, "version": "%s"}\n', timed(select, runs = 1), packageVersion(arguments[2])))

# The installed package hopfit, on one thread.
#   hopfit_frames.R calls DATA SIDE   the seconds of the calls that time_values.cpp times
#   hopfit_frames.R tables            the seconds of a small table's fit, and of loglin's
#   hopfit_frames.R copies KIND       how far a fit raises the peak memory, over the size of its data
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "stopwatch.R"))
library(hopfit)
options(hopfit.threads = 1)
arguments <- commandArgs(trailingOnly = TRUE)

# R's clock counts milliseconds, so a quick call is repeated.
each_call <- function(work) {
  calls <- ceiling(0.1 / max(timed(work, runs = 1), 0.0002))
  timed(function() for (call in seq_len(calls)) work(), runs = 5) / calls
}

print_json <- function(values) cat("{", paste0("\"", names(values), "\": ", values, collapse = ", "), "}\n")

time_calls <- function(data, kind, sides) {
  gappy <- data
  gappy[(row(data) + col(data) - 2) %% 10 == 0] <- NA
  model <- hopfit(data, lattice = sides)
  calls <- list(fit = function() hopfit(data, lattice = sides), learn = function() hopfit_learn(data),
                score = function() score(model, data), sample = function() simulate(model, nrow(data)),
                impute = function() impute(model, gappy), query = function() query(model))
  setNames(vapply(calls, each_call, 0), paste(names(calls), kind))
}

# loglin keeps its defaults: it stops within 0.1 of each margin, and gives no parameters or standard errors.
time_table <- function(table) {
  pairs <- combn(length(dim(table)), 2, simplify = FALSE)
  frame <- as.data.frame(table)
  stopifnot(abs(deviance(hopfit(~ .^2, table)) / loglin(table, pairs, print = FALSE)$lrt - 1) < 0.01)
  both <- function(ours, theirs) sprintf("[%g, %g]", each_call(ours), each_call(theirs))
  c(table = both(function() hopfit(~ .^2, table), function() loglin(table, pairs, print = FALSE)),
    frame = both(function() hopfit(Freq ~ .^2, frame), function() loglin(xtabs(Freq ~ ., frame), pairs, print = FALSE)))
}

kilobytes <- function(key) as.double(gsub("\\D", "", grep(key, readLines("/proc/self/status"), value = TRUE)))

copies <- function(kind) {
  convert <- switch(kind, double = as.double, factor = factor, character = function(x) c("no", "yes")[x + 1], identity)
  data <- as.data.frame(replicate(50, convert(rbinom(2e5, 1, 0.5)), simplify = FALSE), col.names = paste0("x", 1:50))
  if (kind == "matrix") data <- as.matrix(data)
  invisible(gc())
  writeLines("5", "/proc/self/clear_refs")  # resets the peak
  before <- kilobytes("VmRSS")
  hopfit(data, lattice = c(1, 50))
  (kilobytes("VmHWM") - before) * 1024 / as.double(object.size(data))
}

set.seed(1)
if (arguments[1] == "calls") {
  numbers <- read.csv(arguments[2], colClasses = "integer")
  sides <- rep(as.integer(arguments[3]), 2)
  print_json(c(time_calls(numbers, "numbers", sides), time_calls(list2DF(lapply(numbers, factor)), "factors", sides)))
} else if (arguments[1] == "tables") {
  root <- file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "..", "..")
  tables <- list(HairEyeColor = HairEyeColor,
                 Rochdale = xtabs(count ~ ., read.csv(file.path(root, "configs", "rochdale.csv"))))
  times <- unlist(lapply(tables, time_table))
  print_json(setNames(times, sub(".", " as a ", names(times), fixed = TRUE)))
} else {
  cat(copies(arguments[2]), "\n")
}

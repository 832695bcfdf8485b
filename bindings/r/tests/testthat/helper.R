hair <- as.data.frame(HairEyeColor)
people <- hair[rep(seq_len(nrow(hair)), hair$Freq), 1:3]
row.names(people) <- NULL

poisson_fit <- function(formula, data = hair) {
  do.call(glm, list(formula, poisson, data, control = list(epsilon = 1e-12, maxit = 100)))
}

# The solver stops well within this.
expect_close <- function(object, expected) testthat::expect_equal(object, expected, tolerance = 1e-5)

expect_refused <- function(object, pattern) {
  error <- testthat::expect_error(object, pattern, class = "hopfit_input_error")
  testthat::expect_false(grepl("--[a-z]|[.]csv", conditionMessage(error)), label = conditionMessage(error))
}

levels_of <- function(model, variable) {
  variables <- hopfit_table(model, "variables")
  variables$level[variables$variable == variable]
}

program <- function(...) {
  path <- Sys.getenv("HOPFIT_PROGRAM")
  testthat::skip_if_not(file.exists(path), "HOPFIT_PROGRAM does not name the program")
  output <- system2(path, shQuote(c(...)), stdout = TRUE, stderr = TRUE)
  testthat::expect_null(attr(output, "status"), label = paste(output, collapse = "\n"))
  output
}

# Runs some lines in a new R process, and returns what they print.
fresh_session <- function(...) {
  script <- tempfile(fileext = ".R")
  writeLines(c(sprintf(".libPaths(%s)", deparse1(.libPaths())), ...), script)
  system2(file.path(R.home("bin"), "Rscript"), c("--vanilla", script), stdout = TRUE, env = "R_TESTS=", timeout = 120)
}

# A Markov chain of binary variables, each of which copies the last with probability 0.6.
chain_rows <- function(rows, variables) {
  set.seed(1)
  data <- matrix(rbinom(rows * variables, 1, 0.5), rows, dimnames = list(NULL, paste0("x", seq_len(variables))))
  for (v in seq_len(variables)[-1]) data[, v] <- ifelse(runif(rows) < 0.6, data[, v - 1], data[, v])
  data
}

test_that("a model survives saveRDS into a fresh session", {
  model <- hopfit(Freq ~ .^2, hair)
  files <- replicate(3, tempfile())
  saveRDS(model, files[1])
  saveRDS(hopfit(Freq ~ .^2, hair), files[2], version = 2)
  fresh_session(sprintf("files <- %s", deparse1(files)), "models <- lapply(files[1:2], readRDS)", "library(hopfit)",
                "saveRDS(lapply(models, function(m) list(coef(m), vcov(m), logLik(m), fitted(m))), files[3])")
  expect_identical(readRDS(files[3]), rep(list(list(coef(model), vcov(model), logLik(model), fitted(model))), 2))
})

test_that("forked processes fit, and send their models back", {
  rows <- chain_rows(1000, 36)
  fit <- function(...) hopfit(rows, lattice = c(6, 6), method = "two-hop", threads = 2)
  here <- coef(fit())
  for (model in parallel::mclapply(1:2, fit, mc.cores = 2)) expect_identical(coef(model), here)
})

test_that("an interrupt stops a call, and the session lives on", {
  # Without the interrupt, these resamples would outlast the session's time limit.
  output <- fresh_session(
    "library(hopfit)", "rows <- matrix(rbinom(2e6, 1, 0.5), ncol = 200)",
    "system(sprintf('(sleep 1; kill -INT %d)', Sys.getpid()), wait = FALSE)",
    "tryCatch(hopfit_learn(rows, bootstrap = 100000), interrupt = function(e) writeLines('interrupted'))",
    "writeLines(format(nobs(hopfit(~ ., HairEyeColor))))"
  )
  expect_identical(output, c("interrupted", "592"))
})

test_that("R and the program give the same estimates, and open each other's models", {
  rows <- as.data.frame(chain_rows(1000, 16))
  rows$x3[1:50] <- NA
  rows$x5 <- c("no", "yes")[rows$x5 + 1]
  file <- tempfile(fileext = ".csv")
  write.csv(rows, file, row.names = FALSE)
  cases <- list(list(hopfit(rows, lattice = c(4, 4), hops = 2), c("fit", "--lattice=4x4", "--hops=2")),
                list(hopfit(~ x1 * x2 * x3 + x3 * x5, rows), c("fit", "--formula=x1*x2*x3 + x3*x5")),
                list(hopfit_learn(rows), "learn"))
  for (case in cases) {
    folders <- replicate(2, tempfile())
    program(case[[2]], file, "--out", folders[1])
    write_hopfit(case[[1]], folders[2])
    estimates <- lapply(file.path(folders, "parameters.csv"), readLines)
    expect_identical(estimates[[2]], estimates[[1]])
    expect_identical(as.data.frame(read_hopfit(folders[1])), as.data.frame(case[[1]]))
    expect_identical(program("query", folders[2], "--json"), program("query", folders[1], "--json"))
    expect_refused(write_hopfit(case[[1]], folders[2]), "force = TRUE")
  }
})

test_that("the models of release 0.1.0 open", {
  released <- file.path(Sys.getenv("HOPFIT_SHARED_DIR"), "released", "0.1.0")
  skip_if_not(dir.exists(released), "HOPFIT_SHARED_DIR has no released/0.1.0")
  open <- function(name) read_hopfit(file.path(released, name))
  mean_score <- function(name, file) score(open(name), read.csv(file.path(released, file)))$mean_log_likelihood
  expect_equal(mean_score("fitted", "rochdale.csv"), -3.91207909)
  expect_equal(mean_score("learned", "rochdale.csv"), -3.92281879)
  expect_equal(mean_score("with-zeros", "titanic.csv"), -2.36702005)
  expect_gt(nrow(hopfit_table(open("learned"), "bootstrap")), 0)
  expect_equal(nrow(coef(summary(open("simulated")))), 144 * 3 + 264 * 9)
})

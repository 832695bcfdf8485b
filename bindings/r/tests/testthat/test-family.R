bases <- c("A", "C", "G", "U")
set.seed(1)
hairpins <- vapply(sample(4L, 200L, replace = TRUE), function(first) {
  paste(bases[c(first, sample(4L, 6L, replace = TRUE), 5L - first)], collapse = "")
}, "")
names(hairpins) <- paste0("s", seq_along(hairpins))
model <- hopfit_couplings(hairpins, focus = "s1", coupling_ridge = 1)

test_that("the program finds the same contacts", {
  contacts <- hopfit_table(model, "contacts")
  expect_equal(c(contacts$i[1L], contacts$j[1L]), c(1, 8))
  file <- tempfile(fileext = ".fasta")
  writeLines(paste0(">", names(hairpins), "\n", hairpins), file)
  expect_identical(hopfit_table(hopfit_couplings(file, focus = "s1", coupling_ridge = 1), "contacts"), contacts)
  folder <- tempfile()
  program("couplings", file, "--focus", "s1", "--coupling-ridge", "1", "--out", folder)
  expect_equal(read.csv(file.path(folder, "contacts.csv")), contacts)
  expect_identical(mutants(read_hopfit(folder)), mutants(model))
})

test_that("effects are differences of log-weights", {
  weights <- score(model, c("GAAAAAAC", "AAAAAAAC", "AAAAAAAU"))$log_weight
  expect_equal(mutants(model, c("G1A", "G1A,C8U"), "GAAAAAAC")$effect, weights[-1L] - weights[1L])
  expect_identical(nrow(mutants(model)), 24L)
})

test_that("it is shown, stored and sampled", {
  expect_output(print(model), "likeliest contacts")
  expect_identical(mutants(unserialize(serialize(model, NULL))), mutants(model))
  expect_warning(rows <- simulate(model, 5), "refine = TRUE")
  expect_identical(score(model, rows)$log_weight, score(model, do.call(paste0, rows))$log_weight)
  expect_length(coef(model), 8 * 3 + 28 * 9)
  pdf(NULL)
  on.exit(dev.off())
  expect_equal(plot(model)$j[1L], 8)
})

test_that("bad input is refused", {
  expect_refused(hopfit_couplings(c(a = "ACG", b = "ACG", c = "AC")), "'c'")
  expect_refused(hopfit_couplings("absent.fasta"), "cannot open")
  expect_refused(mutants(hopfit(~ Hair * Eye, HairEyeColor)), "hopfit_couplings")
})

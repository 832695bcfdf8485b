drinks <- aggregate(cbind(Freq = ncases + ncontrols) ~ agegp + alcgp + tobgp, esoph, sum)
cells <- as.data.frame(xtabs(Freq ~ ., drinks))

test_that("ordinal edges are glm's products of ranks", {
  model <- hopfit(Freq ~ agegp * alcgp + alcgp * tobgp, drinks, ordinal = 1:3, trend = "linear")
  ranks <- lapply(cells[1:3], as.integer)
  expected <- glm(Freq ~ . + I(ranks$agegp * ranks$alcgp) + I(ranks$alcgp * ranks$tobgp), poisson, cells)
  expect_close(unname(coef(summary(model))[, 1]), unname(tail(coef(expected), 2)))
  expect_close(c(deviance(model), df.residual(model)), c(deviance(expected), df.residual(expected)))
  expect_identical(attr(logLik(model), "df"), expected$rank - 1L)
})

test_that("ordered factors come back ordered, whatever their baseline", {
  model <- hopfit(Freq ~ alcgp * tobgp, drinks, baseline = list(alcgp = "80-119"))
  write_hopfit(model, folder <- tempfile())
  for (rows in list(simulate(model, 5), simulate(read_hopfit(folder), 5), predict(model, type = "class"))) {
    expect_s3_class(rows$alcgp, "ordered")
    expect_identical(levels(rows$alcgp), levels(drinks$alcgp))
  }
  expect_false(is.ordered(simulate(hopfit(~ Hair * Eye, HairEyeColor), 5)$Hair))
})

test_that("ordered factors are ordinal in learning only", {
  expect_output(print(hopfit_learn(drinks)), "Ordered factors are taken as ordinal")
  fitted <- hopfit(Freq ~ alcgp * tobgp, drinks)
  expect_length(coef(summary(fitted))[, 1], 15L)
  expect_gt(as.matrix(fitted)["alcgp", "tobgp"], 0)
})

test_that("new data may have any number of a covariate's values", {
  set.seed(1)
  rows <- data.frame(x = rnorm(2400))
  rows$y <- rbinom(2400, 1, plogis(rows$x))
  learned <- hopfit_learn(rows[1:1200, ], numeric = "x", validation = rows[1201:2400, ])
  expect_gt(as.matrix(learned)["x", "y"], 0)
  expect_equal(score(learned, rows[1201:2400, ])$rows, 1200)
})

test_that("an order is refused beside a formula, which it would not change", {
  expect_error(hopfit(~ .^2, HairEyeColor, order = 3), "only to `graph`")
})

test_that("a matrix of weights warns of edges without a sign", {
  expect_warning(as.matrix(hopfit(~ Hair * Eye, HairEyeColor)), "without a sign")
})

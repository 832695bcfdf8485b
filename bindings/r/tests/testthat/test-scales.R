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

test_that("a matrix of weights warns of edges without a sign", {
  expect_warning(as.matrix(hopfit(~ Hair * Eye, HairEyeColor)), "without a sign")
})

drinks <- aggregate(cbind(Freq = ncases + ncontrols) ~ agegp + alcgp + tobgp, esoph, sum)
cells <- as.data.frame(xtabs(Freq ~ ., drinks))

test_that("ordinal edges are glm's products of ranks", {
  model <- hopfit(Freq ~ agegp * alcgp + alcgp * tobgp, drinks, ordinal = 1:3, trend = "linear")
  ranks <- lapply(cells[1:3], as.integer)
  expected <- glm(Freq ~ . + I(ranks$agegp * ranks$alcgp) + I(ranks$alcgp * ranks$tobgp), poisson, cells)
  expect_close(unname(coef(summary(model))[, 1]), unname(tail(coef(expected), 2)))
  expect_close(c(deviance(model), df.residual(model)), c(deviance(expected), df.residual(expected)))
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

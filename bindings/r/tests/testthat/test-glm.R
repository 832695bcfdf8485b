test_that("coefficients have glm's names, order, values and covariances", {
  formulas <- list(Freq ~ Hair * Eye + Hair * Sex, Freq ~ Sex * Eye + Hair * Sex, Freq ~ .^2, Freq ~ .,
                   Freq ~ (Sex + Eye + Hair)^2 - Eye:Sex, Freq ~ Eye * Sex * Hair, Freq ~ .^2 - Hair:Sex)
  for (formula in formulas) {
    model <- hopfit(formula, hair)
    reference <- poisson_fit(formula)
    expect_close(coef(model), coef(reference)[-1])
    expect_close(vcov(model), vcov(reference)[-1, -1])
    expect_close(confint(model, level = 0.9), confint.default(reference, level = 0.9)[-1, ])
    expect_close(coef(summary(model)), coef(summary(reference))[-1, ])
    expect_close(deviance(model), deviance(reference))
    expect_equal(df.residual(model), df.residual(reference))
    expect_identical(labels(terms(model)), labels(terms(reference)))
  }
})

test_that("a table gives loglin's fit", {
  model <- hopfit(~ .^2, HairEyeColor)
  reference <- loglin(HairEyeColor, list(1:2, 2:3, c(1, 3)), fit = TRUE, eps = 1e-9, iter = 100, print = FALSE)
  expect_close(fitted(model), reference$fit)
  expect_close(deviance(model), reference$lrt)
  expect_close(sum(residuals(model, "pearson")^2), reference$pearson)
  expect_close(fitted(model, margin = ~ Hair + Sex), margin.table(HairEyeColor, c(1, 3)))
})

test_that("the likelihood is that of the observations", {
  model <- hopfit(Freq ~ Hair * Eye + Sex, hair)
  expected <- sum(hair$Freq * log(fitted(poisson_fit(Freq ~ Hair * Eye + Sex)) / 592))
  expect_equal(nobs(model), 592)
  expect_close(as.numeric(logLik(model)), expected)
  expect_close(AIC(model), -2 * expected + 2 * 16)
  expect_close(BIC(model), -2 * expected + log(592) * 16)
  expect_identical(AIC(hopfit(Freq ~ Hair * Eye + Sex, hair, ridge = 1, method = "exact")), NA_real_)
  expect_warning(value <- logLik(hopfit(Freq ~ .^2, hair, method = "pseudo")), class = "hopfit_warning")
  expect_true(is.na(value))
})

test_that("fitted values, residuals and predictions are glm's, row by row", {
  shuffled <- hair[c(17:32, 16:1), ]
  model <- hopfit(Freq ~ .^2, shuffled)
  reference <- poisson_fit(Freq ~ .^2, shuffled)
  expect_close(fitted(model), fitted(reference))
  for (type in c("deviance", "pearson", "response")) expect_close(residuals(model, type), residuals(reference, type))
  expect_close(residuals(model, "adjusted"), rstandard(reference, type = "pearson"))
  expect_close(predict(model), predict(reference))
  expect_close(predict(model, hair[3:5, 3:1], type = "response"), predict(reference, hair[3:5, ], type = "response"))
})

test_that("anova is glm's", {
  small <- Freq ~ Hair * Eye + Sex
  large <- Freq ~ Hair * Eye + Sex * Hair + Eye * Sex
  expect_close(as.matrix(anova(hopfit(small, hair), hopfit(large, hair))),
               as.matrix(anova(poisson_fit(small), poisson_fit(large), test = "Chisq")))
  sequential <- as.matrix(anova(hopfit(large, hair)))
  expect_close(sequential[-1, ], as.matrix(anova(poisson_fit(large), test = "Chisq"))[5:7, ])
  expect_close(anova(hopfit(Freq ~ ., hair))[["Resid. Dev"]], deviance(poisson_fit(Freq ~ .)))
  expect_refused(anova(hopfit(small, hair), hopfit(Freq ~ Hair * Eye, hair)), "variables")
})

test_that("update, drop1, add1 and step keep every variable", {
  model <- hopfit(Freq ~ .^2, hair)
  expect_close(drop1(model, test = "Chisq")$LRT, drop1(poisson_fit(Freq ~ .^2), test = "Chisq")$LRT)
  expect_close(coef(update(model, ~ . - Hair:Eye)), coef(poisson_fit(Freq ~ .^2 - Hair:Eye))[-1])
  expect_close(deviance(update(hopfit(Freq ~ Hair:Eye + Sex, hair), ~ . - Hair:Eye)), deviance(poisson_fit(Freq ~ .)))
  independence <- hopfit(Freq ~ ., hair)
  expect_close(add1(independence, ~ .^2, test = "Chisq")$LRT, add1(poisson_fit(Freq ~ .), ~ .^2, test = "Chisq")$LRT)
  expect_identical(labels(terms(step(independence, trace = 0))), c("Hair", "Eye", "Sex"))
  expect_identical(labels(terms(step(model, k = log(592), trace = 0))), c("Hair", "Eye", "Sex", "Hair:Eye"))
})

test_that("structural zeros leave the table as rows left out of a glm do", {
  cells <- as.data.frame(occupationalStatus)
  diagonal <- cells$origin == cells$destination
  model <- hopfit(Freq ~ origin + destination, cells[!diagonal, ], method = "exact",
                  structural_zeros = cells[diagonal, 1:2])
  reference <- poisson_fit(Freq ~ origin + destination, cells[!diagonal, ])
  expect_close(coef(model), coef(reference)[-1])
  expect_equal(df.residual(model), df.residual(reference))
  titanic <- hopfit(~ .^2, Titanic, method = "exact", structural_zeros = list(Class = "Crew", Age = "Child"))
  expect_identical(names(which(is.na(coef(titanic)))), "ClassCrew:AgeAdult")
})

test_that("formulas may have backquotes, calls and variables from outside the data", {
  data <- setNames(hair, c("hair: colour", "Eye", "Sex", "n of people"))
  formula <- `n of people` ~ `hair: colour` * Sex + Eye
  expect_close(coef(hopfit(formula, data)), coef(poisson_fit(formula, data))[-1])
  dark <- people$Hair == "Black"
  model <- hopfit(~ I(Eye == "Blue") * dark, people)
  counts <- table(people$Eye == "Blue", dark)
  expect_close(coef(model)[["I(Eye == \"Blue\")TRUE:darkTRUE"]], log(counts[1] * counts[4] / counts[2] / counts[3]))
  expect_close(predict(model, data.frame(Eye = "Blue", dark = TRUE), type = "response"), c("1" = counts[4]))
  expect_identical(coef(hopfit(Freq ~ . - Sex, hair)), coef(hopfit(Freq ~ Hair + Eye, hair)))
})

test_that("the column behind computed counts or weights is no variable", {
  expected <- deviance(poisson_fit(Freq ~ .))
  expect_close(deviance(hopfit(round(Freq) ~ ., hair)), expected)
  expect_close(deviance(hopfit(~ ., stats::setNames(hair, c("a", "b", "c", "k")), count = 1 * k)), expected)
  weighted <- cbind(people, w = rep(1:2, 296))
  expect_identical(coef(hopfit(~ ., weighted, weights = weighted$w)), coef(hopfit(~ ., weighted, weights = w)))
  expect_refused(hopfit(I(Freq + 1) ~ ., HairEyeColor), "change the table")
})

test_that("fitted counts are laid out as the table is", {
  table <- HairEyeColor[, , 1]
  model <- hopfit(~ Hair + Eye, table, baseline = list(Hair = "Blond"))
  expect_close(fitted(model), as.table(chisq.test(table)$expected))
  expect_close(fitted(model, t(table)), t(fitted(model)))
})

test_that("a subset that empties cells needs them declared", {
  moves <- as.data.frame(occupationalStatus)
  formula <- Freq ~ origin + destination
  expect_refused(hopfit(formula, moves, subset = origin != destination), "structural_zeros")
  model <- hopfit(formula, moves, subset = origin != destination, method = "exact",
                  structural_zeros = moves[moves$origin == moves$destination, 1:2])
  expect_close(deviance(model), deviance(poisson_fit(formula, moves[moves$origin != moves$destination, ])))
  expect_equal(nobs(hopfit(formula, moves, subset = origin != 1 & destination != 1)), sum(occupationalStatus[-1, -1]))
})

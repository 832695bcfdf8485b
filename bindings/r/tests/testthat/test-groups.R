test_that("two departments differ by glm's three-way term", {
  cells <- droplevels(subset(as.data.frame(UCBAdmissions), Dept %in% c("C", "D")))
  expected <- coef(summary(glm(Freq ~ Admit * Gender * Dept, poisson, cells)))[8L, ]
  for (formula in list(~ Admit * Gender, ~ .^2)) {
    found <- hopfit_groups(cells, "Dept", formula)
    expect_equal(unlist(found$differences[c("difference", "std_error", "p_value")]), expected[-3L],
                 tolerance = 0.01, ignore_attr = TRUE)
  }
  expect_output(print(found), "Groups: C, D")
  expect_lt(hopfit_groups(UCBAdmissions, "Dept")$overall_p_value, 0.05)
  expect_close(predict(found$pooled), predict(hopfit(~ Admit * Gender, cells)))
})

test_that("copies within clusters leave the errors as they were", {
  rows <- data.frame(a = rep(c(0, 0, 1, 1), c(40, 20, 10, 30)), b = rep(c(0, 1, 0, 1), c(40, 20, 10, 30)), id = 1:100)
  model <- hopfit(~ a * b, rbind(rows, rows), cluster = "id")
  expect_close(hopfit_table(model)$std_error[3L], sqrt(sum(1 / c(40, 20, 10, 30)) * 100 / 99))
  expect_refused(vcov(model), "independent rows")
})

test_that("with clusters, intervals and tests use t", {
  cells <- expand.grid(a = 0:1, b = 0:1, id = 1:6)
  cells$n <- 5 + (seq_len(24) * 7) %% 11 + 6 * (cells$a == cells$b)
  expect_warning(model <- hopfit(~ a * b, cells, count = "n", cluster = "id"), "few clusters")
  # The delta method: each cluster's influence on the log odds ratio.
  counts <- matrix(cells$n, 4L)
  estimate <- sum(c(1, -1, -1, 1) * log(rowSums(counts)))
  expected <- t.test(estimate + 6 * colSums(c(1, -1, -1, 1) * counts / rowSums(counts)), conf.level = 0.9)
  for (copy in list(model, unserialize(serialize(model, NULL)))) {
    expect_close(unname(confint(copy, 3L, level = 0.9)[1L, ]), c(expected$conf.int))
    expect_close(coef(summary(copy))[3L, "Pr(>|t|)"], expected$p.value)
  }
})

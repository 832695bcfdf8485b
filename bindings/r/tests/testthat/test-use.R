model <- hopfit(~ .^2, HairEyeColor)
joint <- prop.table(xtabs(fitted(poisson_fit(Freq ~ .^2)) ~ Hair + Eye + Sex, hair))

test_that("queries agree with the fitted table", {
  answer <- query(model, given = list(Eye = "Blue"), joint = c("Hair", "Sex"), most_probable = TRUE)
  conditional <- prop.table(joint[, "Blue", ])
  expect_close(answer$marginals$Hair, rowSums(conditional))
  expect_close(answer$joint$probability, as.vector(t(conditional)))
  expect_identical(answer$most_probable[c("Hair", "Sex")], c(Hair = "Blond", Sex = "Female"))
  expect_output(print(answer), "Exact probabilities given Eye = Blue")
  expect_refused(query(model, given = list(Eye = "Red")), "Red")
})

test_that("scores sum missing values out", {
  scores <- score(model, data.frame(Sex = "Male", Hair = c("Red", NA), Eye = "Green"))
  expect_close(scores$log_likelihood, log(c(joint["Red", "Green", "Male"], sum(joint[, "Green", "Male"]))))
  expect_close(score(model)$mean_log_likelihood, sum(HairEyeColor * log(joint)) / 592)
})

test_that("imputing and classifying take the most probable level", {
  data <- data.frame(id = 1:2, Hair = c("Blond", NA), Eye = factor(c(NA, "Brown")), Sex = "Female")
  filled <- impute(model, data)
  expect_identical(filled$Hair, c("Blond", "Brown"))
  expect_identical(filled$Eye, factor(c("Blue", "Brown"), c("Brown", "Blue")))
  best <- apply(joint, c(1, 3), which.max)[cbind(hair$Hair, hair$Sex)]
  expect_identical(as.integer(predict(model, hair, type = "class")$Eye), best)
  counted <- data.frame(Hair = "Red", Eye = NA, Sex = "Male", Freq = 5000)
  expect_message(drawn <- impute(model, counted, draw = TRUE, seed = 1), "split", class = "hopfit_note")
  expect_equal(sum(drawn$Freq), 5000)
  expect_gt(chisq.test(drawn$Freq, p = prop.table(joint["Red", drawn$Eye, "Male"]))$p.value, 1e-4)
})

test_that("simulate draws from the model, and follows R's seeds", {
  set.seed(5)
  state <- .Random.seed
  rows <- simulate(model, 20000, seed = 1)
  expect_identical(.Random.seed, state)
  expect_gt(chisq.test(as.vector(table(rows)), p = as.vector(joint))$p.value, 1e-4)
  set.seed(1)
  expect_equal(simulate(model, 20000), rows, ignore_attr = "seed")
  expect_false(identical(simulate(model, 50)$Hair, simulate(model, 50)$Hair))
  expect_true(all(simulate(model, 20, given = c(Sex = "Male"))$Sex == "Male"))
})

test_that("learning finds a chain, which can be drawn and refitted", {
  rows <- chain_rows(2000, 6)
  learned <- hopfit_learn(rows, lfdr = 0.01)
  weights <- as.matrix(learned)
  expect_identical(unname(weights > 0), abs(outer(1:6, 1:6, "-")) == 1)
  expect_close(weights["x1", "x2"], coef(learned)[["x11:x21"]] / 2)
  expect_close(hopfit_table(learned, "nodes")$strength, unname(rowSums(weights)))
  crew <- hopfit_learn(Titanic, structural_zeros = list(Class = "Crew", Age = "Child"))
  expect_true("aliased" %in% hopfit_table(crew, "parameters")$status)
  expect_length(coef(update(learned, ~ . + x1:x6)), 12)
  chosen <- as.matrix(hopfit_learn(rows, require = list(c("x1", "x6")), forbid = rbind(1:2)))
  expect_true(chosen["x1", "x6"] != 0 && chosen["x1", "x2"] == 0)
  expect_gt(nrow(hopfit_table(hopfit_learn(rows[1:1000, ], validation = rows[1001:2000, 6:1]), "validation")), 1)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(rownames(na.omit(plot(learned))), colnames(rows))
  expect_identical(plot(learned, groups = rep(c("x", "y"), 3)), plot(learned))
  expect_equal(unname(plot(learned, layout = cbind(1:6, 6:1))), cbind(1:6, 6:1))
  expect_refused(plot(learned, groups = c(absent = "x")), "none of the model's variables")
})

test_that("a plot dashes the edges that the bootstrap seldom selects", {
  set.seed(1)
  rows <- matrix(rbinom(300 * 12, 1, 0.5), 300, dimnames = list(NULL, letters[1:12]))
  for (column in 2:12) rows[, column] <- ifelse(runif(300) < 0.5 / sqrt(column), rows[, column - 1L], rows[, column])
  learned <- hopfit_learn(rows, lfdr = 0.5, bootstrap = 20)
  edges <- merge(hopfit_table(learned, "edges"), hopfit_table(learned, "bootstrap"), by = c("from", "to"))
  expect_setequal(edges$frequency < 0.5, c(FALSE, TRUE))
  path <- tempfile(fileext = ".pdf")
  grDevices::pdf(path, compress = FALSE)
  plot(learned)
  grDevices::dev.off()
  page <- grep(" 0 d$| m .* l +S$", readLines(path, warn = FALSE), value = TRUE, useBytes = TRUE)
  sets_dashes <- endsWith(page, "d")
  is_dashed <- (page[sets_dashes] != "[] 0 d")[cumsum(sets_dashes)][!sets_dashes]
  expect_identical(sort(is_dashed), sort(edges$frequency < 0.5))
})

test_that("summaries name what is wrong, in R's words", {
  expect_warning(titanic <- hopfit(~ .^2, Titanic), "boundary", class = "hopfit_warning")
  text <- capture.output(print(summary(titanic)))
  expect_match(text, "(boundary)", fixed = TRUE, all = FALSE)
  expect_false(any(grepl("--[a-z]|[.]csv|[.]json", text)))
  expect_output(print(model), "Deviance 6.76 on 9 df")
})

test_that("exports and reports are written", {
  expect_close(query(read_hopfit(export(model, tempfile(fileext = ".uai"))))$log_z, -log(joint[1]))
  page <- report(model, title = "Hair and eyes")
  expect_match(readLines(page), "<title>Hair and eyes", all = FALSE)
  expect_refused(report(model, page), "force = TRUE")
})

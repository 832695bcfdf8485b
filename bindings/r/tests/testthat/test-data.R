expected <- coef(poisson_fit(Freq ~ .^2))[-1]

test_that("rows, counts, tables and tibbles give one fit", {
  forms <- list(people, hair, HairEyeColor, xtabs(Freq ~ ., hair), ftable(HairEyeColor), unclass(HairEyeColor),
                as.list(people))
  for (data in forms) expect_close(coef(hopfit(~ .^2, data)), expected)
  expect_close(coef(hopfit(~ .^2, hair[1:3], count = hair$Freq)), expected)
  expect_close(coef(hopfit(~ .^2, transform(hair, n = Freq, Freq = NULL), count = n)), expected)
  weighted <- transform(hair, w = Freq / 7, Freq = NULL)
  expect_close(coef(hopfit(~ .^2, weighted, weights = "w", method = "exact")), expected)
  skip_if_not_installed("tibble")
  expect_close(coef(hopfit(~ .^2, tibble::as_tibble(people))), expected)
})

test_that("subset is glm's", {
  expect_close(coef(hopfit(Freq ~ .^2, hair, subset = Hair != "Black")),
               coef(poisson_fit(Freq ~ .^2, subset(hair, Hair != "Black")))[-1])
})

test_that("each type of column has its levels in order", {
  accented <- c("z", "\u00e9", iconv("\u00e9", "UTF-8", "latin1"), NA)
  data <- data.frame(flag = c(TRUE, FALSE, NA, TRUE), number = c(10, 2, 2.5, NaN), text = accented,
                     ranked = ordered(c("low", "high", "low", "high"), c("low", "high")),
                     day = as.Date("2020-01-02") - c(0, 1, 1, 0), odd = factor(c("NA", "?", "?", "NA"), c("NA", "?")))
  model <- hopfit(~ ., data[rep(1:4, 10), ])
  expect_identical(lapply(names(data), levels_of, model = model),
                   list(c("FALSE", "TRUE"), c("2", "2.5", "10"), c("z", "\u00e9"), c("low", "high"),
                        c("2020-01-01", "2020-01-02"), c("NA", "?")))
  expect_close(coef(model)[["text\u00e9"]], log(2))
})

test_that("labelled columns have their labels as levels, and their missing values", {
  skip_if_not_installed("haven")
  data <- data.frame(row = 1:60)
  data$spss <- haven::labelled_spss(rep(c(2, 1, 1, 9, -1, 3), 10), c(no = 2, yes = 1, refused = 9), na_values = 9,
                                    na_range = c(-5, -1))
  lost <- haven::tagged_na("a")
  data$stata <- haven::labelled(rep(c(0, 1, lost), 20), c(off = 0, on = 1, lost = lost))
  model <- hopfit(~ spss + stata, data)
  expect_close(coef(model), c(spssno = log(1 / 2), spss3 = log(1 / 2), stataon = 0))
  filled <- impute(model, data)
  expect_identical(attributes(filled$spss)[names(attributes(data$spss))], attributes(data$spss))
  expect_identical(as.vector(unclass(filled$spss))[1:6], c(2, 1, 1, 1, 1, 3))
})

test_that("columns that the model does not use may be anything", {
  data <- people
  data$notes <- as.list(seq_len(nrow(data)))
  expect_close(coef(hopfit(~ (Hair + Eye + Sex)^2, data)), expected)
  expect_close(coef(hopfit(~ .^2, data, drop = "notes")), expected)
  expect_refused(hopfit(~ .^2, data), "notes")
})

test_that("options reach the library", {
  data <- data.frame(a = rep(c("x, y", "z", "refused"), 20), b = rep(c(1, 2, -9, 2), 15))
  model <- hopfit(~ a + b, data, na = c("refused", -9), baseline = c(b = 2), levels = list(a = c("z", "x, y")))
  expect_close(coef(model), c("ax, y" = 0, b1 = log(1 / 2)))
  expect_equal(score(model, data)$incomplete_rows, 30)
})

test_that("a graph may come in any form", {
  rows <- chain_rows(5000, 4)
  chain <- unname(coef(hopfit(~ x1 + x2 + x3 + x4 + x1:x2 + x2:x3 + x3:x4, as.data.frame(rows))))
  adjacency <- abs(outer(1:4, 1:4, "-")) == 1
  named <- structure(adjacency * 0.3, dimnames = rep(list(colnames(rows)), 2))
  graphs <- list(adjacency, named[4:1, 4:1], cbind(1:3, 2:4), list(1:2, 2:3, 3:4),
                 data.frame(from = c("x1", "x2", "x3", "x1"), to = c("x2", "x3", "x4", "x4"), weight = c(1, 2, 3, 0)))
  for (graph in graphs) expect_identical(unname(coef(hopfit(rows, graph = graph))), chain)
  expect_identical(unname(coef(hopfit(rows, lattice = c(1, 4)))), chain)
  expect_length(coef(hopfit(rows, graph = matrix(1, 4, 4), order = "cliques")), 15)
  skip_if_not_installed("igraph")
  expect_identical(unname(coef(hopfit(rows, graph = igraph::make_ring(4, circular = FALSE)))), chain)
  expect_identical(unname(coef(hopfit(rows, graph = Matrix::Matrix(named, sparse = TRUE)))), chain)
})

test_that("bad input is refused in R's words", {
  expect_refused(hopfit(~ Hair * Eyes, hair), "Eyes")
  expect_refused(hopfit(Sex ~ Hair, hair), "Sex")
  expect_refused(hopfit(Sex ~ Hair, HairEyeColor), "Sex")
  expect_refused(hopfit(~ Hair / Eye, hair), "/")
  expect_refused(hopfit(data = hair), "formula")
  expect_refused(hopfit(~ ., hair, methd = "exact"), "methd")
  expect_refused(hopfit(~ ., hair, method = "best"), "method")
  expect_refused(hopfit(~ ., hair, ridge = -1), "ridge")
  expect_refused(hopfit(~ ., hair, ridge = 1:2), "one value")
  expect_refused(hopfit(~ ., hair, refine = "perhaps"), "`refine` is 'perhaps'")
  expect_refused(hopfit(~ ., hair, hops = 1, method = "exact"), "hops")
  expect_refused(hopfit(~ ., hair, threads = -1), "threads")
  expect_refused(hopfit(~ ., hair[0, ]), "")
  expect_refused(hopfit(~ ., HairEyeColor / 7), "weights")
  expect_refused(hopfit(~ ., hair, weights = 1:3), "3 values")
  expect_refused(hopfit(~ ., list(a = 1:4, b = 1:5)), "5 values")
  expect_refused(hopfit(~ a, list(a = structure(1:9, levels = "x", class = "factor"))), "a")
  expect_refused(hopfit(~ a, list(a = `Encoding<-`(c("\xe9", "b"), "bytes"))), "UTF-8")
  expect_refused(hopfit(~ a, list(a = 1i)), "complex")
  expect_refused(hopfit_learn(data.frame(a = sqrt(1:100), b = 1:2)), "a")
  expect_refused(hopfit(hair, graph = diag(7)), "7 vertices")
  expect_refused(predict(hopfit(~ ., hair), transform(hair, Hair = "Green")), "Green")
  expect_refused(coef(structure(list(handle = 1), class = "hopfit")), "not a model")
  expect_refused(read_hopfit(tempfile()), "")
})

test_that("`na` takes a labelled column's codes", {
  skip_if_not_installed("haven")
  data <- data.frame(a = haven::labelled(rep(c(1, 2, 9), 20), c(no = 1, yes = 2, unsure = 9)), b = rep(0:1, 30))
  expect_identical(levels_of(hopfit(~ a + b, data, na = 9), "a"), c("no", "yes"))
})

test_that("text that is a model's level stays that level", {
  data <- data.frame("region " = factor(rep(c("NA", "EU", "eu"), c(30, 20, 10))), b = rep(0:1, 30), check.names = FALSE)
  model <- hopfit(~ ., data)
  data[[1]] <- as.character(data[[1]])
  expect_close(score(model, data)$log_likelihood, log(rep(c(3, 2, 1) / 12, c(30, 20, 10))))
  expect_identical(impute(model, data)[[1]], data[[1]])
})

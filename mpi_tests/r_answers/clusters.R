# Writes clusters.json: a made-up survey, and its errors from the packages sandwich and survey.
# From this folder: Rscript clusters.R > clusters.json
set.seed(1)
rows <- 240
stratum <- sample(4, rows, TRUE)
psu <- sample(5, rows, TRUE)
unit <- 5 * (stratum - 1) + psu
lean <- function() rnorm(20)[unit]
a <- rbinom(rows, 2, plogis(lean()))
b <- rbinom(rows, 1, plogis(lean()))
y <- rbinom(rows, 1, plogis(lean() + a - 1 + b))
d <- data.frame(stratum, psu, unit, w = sample(9, rows, TRUE), y, a = factor(a), b)

strict <- glm.control(epsilon = 1e-13, maxit = 100)
by_design <- function(...) {
  fit <- survey::svyglm(y ~ a + b, survey::svydesign(..., data = d), family = quasibinomial, control = strict)
  unname(survey::SE(fit)[-1])
}
plain <- glm(y ~ a + b, binomial, d, control = strict)
cat(jsonlite::toJSON(list(
  columns = lapply(d[names(d) != "unit"], paste, collapse = ""),
  clusters = unname(sqrt(diag(sandwich::vcovCL(plain, cluster = unit, type = "HC0")))[-1]),
  design = by_design(ids = ~psu, strata = ~stratum, weights = ~w, nest = TRUE),
  strata = by_design(ids = ~1, strata = ~stratum, weights = ~w)
), digits = 10, auto_unbox = TRUE, pretty = TRUE), "\n", sep = "")

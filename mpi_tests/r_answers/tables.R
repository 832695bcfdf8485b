# Writes tables.json, the answers that the tests expect. From this folder: Rscript tables.R > tables.json
strict <- glm.control(epsilon = 1e-13, maxit = 100)
poisson_fit <- function(formula, cells) glm(formula, poisson, cells, control = strict)
answers <- list()

# A made-up 3 x 2 x 2 x 3 table, the last variable fastest.
cells <- expand.grid(d = factor(0:2), c = factor(0:1), b = factor(0:1), a = factor(0:2))
answers$counts <- cells$n <- c(21, 9, 14, 6, 11, 3, 8, 15, 12, 0, 19, 7, 13, 4, 22, 10, 5, 16,
                               2, 9, 17, 12, 8, 25, 7, 18, 3, 14, 20, 6, 11, 1, 9, 23, 13, 5)
small <- poisson_fit(n ~ a * b + c * d, cells)
large <- poisson_fit(n ~ a * b + b * c + c * d + a * d, cells)
test <- anova(small, large, test = "Chisq")
answers$anova <- unlist(test[2, c("Resid. Dev", "Resid. Df", "Deviance", "Df", "Pr(>Chi)")])
answers$aic_change <- AIC(large) - AIC(small)
answers$fitted <- fitted(large)
answers$pearson <- residuals(large, "pearson")
answers$adjusted <- rstandard(large, type = "pearson")
answers$odds_ratio <- exp(c(coef(large)["b1:c1"], confint.default(large)["b1:c1", ]))

# The c x a margin, with its residuals' covariance from the hat matrix.
weighted <- model.matrix(large) * fitted(large)
sums <- t(model.matrix(~ 0 + interaction(a, c), cells))
covariance <- sums %*% (diag(fitted(large)) - weighted %*% vcov(large) %*% t(weighted)) %*% t(sums)
answers$margin_adjusted <- sums %*% (cells$n - fitted(large)) / sqrt(diag(covariance))

# With a = 0, d = 0 impossible, and the single cell 1, 1, 1, 1. One a:d parameter is aliased.
possible <- subset(cells, !(a == 0 & d == 0) & !(a == 1 & b == 1 & c == 1 & d == 1))
design <- model.matrix(~ a * b + b * c + c * d + a * d, possible)
design <- design[, colnames(design) != "a2:d2"]
incomplete <- poisson_fit(n ~ 0 + design, possible)
answers$incomplete <- c(deviance(incomplete), df.residual(incomplete))
answers$incomplete_a1_d2 <- summary(incomplete)$coefficients["designa1:d2", 1:2]
answers$incomplete_adjusted <- rstandard(incomplete, type = "pearson")

# With no observation at a = 2, d = 2, the limit is the fit to the other cells.
kept <- cells$a != 2 | cells$d != 2
design <- model.matrix(large)[kept, names(coef(large)) != "a2:d2"]
limit <- poisson_fit(n ~ 0 + design, cells[kept, ])
answers$boundary_a2_b1 <- summary(limit)$coefficients["designa2:b1", 1:2]

# Rochdale's joint pseudo-likelihood as one logistic regression: main effects, then the model file's edges.
rochdale <- read.csv("../../configs/rochdale.csv", stringsAsFactors = TRUE)
edges <- read.csv("../../configs/rochdale-model.txt", header = FALSE)
x <- sapply(rochdale[1:8], function(column) as.integer(column != sort(levels(column), method = "radix")[1]))
rows_of <- function(v) {
  partners <- apply(edges, 1, function(edge) if (v %in% edge) x[, setdiff(edge, v)] else numeric(nrow(x)))
  cbind(outer(rep(1, nrow(x)), colnames(x) == v), partners)
}
stacked <- do.call(rbind, lapply(colnames(x), rows_of))
answers$joint_pseudo <- coef(glm(c(x) ~ 0 + stacked, binomial, weights = rep(rochdale$count, 8), control = strict))

lines <- sapply(answers, function(values) paste(sprintf("%.12g", values), collapse = ", "))
cat("{\n", paste(sprintf('  "%s": [%s]', names(answers), lines), collapse = ",\n"), "\n}\n", sep = "")

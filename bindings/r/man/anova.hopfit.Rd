\name{anova.hopfit}
\alias{anova.hopfit}
\alias{logLik.hopfit}
\alias{nobs.hopfit}
\alias{deviance.hopfit}
\alias{df.residual.hopfit}
\alias{extractAIC.hopfit}
\alias{drop1.hopfit}
\alias{add1.hopfit}
\alias{update.hopfit}
\alias{formula.hopfit}
\alias{terms.hopfit}
\title{Compare Models by Their Likelihood}
\description{
A fit of the full likelihood has methods for \code{logLik}, \code{AIC}, \code{BIC}, \code{deviance},
\code{df.residual}, \code{anova}, \code{drop1}, \code{add1} and \code{step}. Every model has \code{nobs},
\code{formula}, \code{terms} and \code{update}.
}
\usage{
\method{anova}{hopfit}(object, ..., test = "Chisq")
\method{logLik}{hopfit}(object, ...)
\method{drop1}{hopfit}(object, scope = stats::drop.scope(object), ...)
\method{add1}{hopfit}(object, scope, ...)
\method{update}{hopfit}(object, formula., ..., evaluate = TRUE)
}
\arguments{
\item{object}{a model.}
\item{...}{for \code{anova}, further models of the same observations and variables. Otherwise as for the default
  methods.}
\item{test}{\code{"Chisq"} or \code{"LRT"} for the likelihood ratio test, or \code{NULL} for none.}
\item{scope}{the terms to drop or add.}
\item{formula.}{changes to the formula, which may also be a learned model's or a graph's.}
\item{evaluate}{whether to fit the new call, or to return it.}
}
\details{
The deviance and its degrees of freedom are those of a Poisson \code{\link{glm}} on the whole table. Where empty
cells leave the likelihood without a maximum, the deviance is its limit, and the degrees of freedom leave out the
cells that are fitted zero.

The log-likelihood is that of the observations, so it differs from the Poisson one by a constant, and \code{nobs}
counts observations where \code{glm} counts cells. A model that was not fitted by the full likelihood gives
\code{NA} with a warning: use \code{method = "exact"}, or compare by \code{\link{score}}.

A model without one of the variables describes another table. So \code{anova} of one model starts from
independence, and \code{drop1}, \code{add1} and \code{step} leave the main effects as they are.
}
\value{As for a \code{glm}.}
\examples{
pairs <- hopfit(~ .^2, data = UCBAdmissions)
anova(update(pairs, ~ . - Admit:Gender), pairs)
drop1(pairs, test = "Chisq")
formula(step(pairs, trace = 0))
}

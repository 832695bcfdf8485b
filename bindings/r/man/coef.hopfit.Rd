\name{coef.hopfit}
\alias{coef.hopfit}
\alias{vcov.hopfit}
\alias{confint.hopfit}
\alias{summary.hopfit}
\alias{print.hopfit}
\alias{print.summary.hopfit}
\alias{as.data.frame.hopfit}
\alias{hopfit_table}
\title{A Model's Coefficients}
\description{
The coefficients have the names and order that a Poisson \code{\link{glm}} gives them under treatment contrasts,
for ordered factors too. There is no intercept.
}
\usage{
\method{coef}{hopfit}(object, ...)
\method{vcov}{hopfit}(object, ...)
\method{confint}{hopfit}(object, parm, level = 0.95, ...)
\method{summary}{hopfit}(object, ...)
\method{print}{summary.hopfit}(x, digits = max(3L, getOption("digits") - 3L),
      rows = 100, ...)
hopfit_table(model, name = "parameters")
}
\arguments{
\item{object, model}{a model.}
\item{parm}{the names or positions of some coefficients.}
\item{level}{the confidence level.}
\item{x}{a summary.}
\item{digits}{the number of significant digits.}
\item{rows}{the most coefficients to print.}
\item{name}{\code{"parameters"}, \code{"edges"}, \code{"nodes"}, \code{"variables"}, \code{"regions"}, or another table of a
  saved model. \code{"run"} gives the record of the fit, as JSON text.}
\item{...}{passed to \code{\link{printCoefmat}} by \code{print}, and otherwise unused.}
}
\details{
The intervals and tests are Wald's. With \code{cluster} or \code{strata} they use t, on the number of clusters less
that of strata.
\code{vcov} needs a maximum likelihood fit to complete rows without survey weights;
other fits have only standard errors.

The summary marks each coefficient whose status is not \code{ok}:
\describe{
\item{\code{boundary}}{the data do not determine it, as a rule because of an empty cell. Its estimate and error
  come from a weak prior.}
\item{\code{unchecked}}{whether they do was not decided, and the prior was used.}
\item{\code{aliased}}{structural zeros leave it nothing to describe. It is \code{NA}.}
\item{\code{too_large}}{it has no standard error.}
\item{\code{unconverged}}{do not use it.}
}
}
\value{
As for a \code{glm}. The summary is a list with the matrix of \code{coefficients}, their \code{status}, the fit's
\code{statistics}, and its \code{notes}. \code{hopfit_table} gives a data frame, and so does \code{as.data.frame}
for the parameters.
}
\examples{
m <- hopfit(~ Admit * Dept + Gender * Dept + Admit * Gender, UCBAdmissions)
exp(confint(m, "AdmitRejected:GenderFemale"))
hopfit_table(m, "edges")
}

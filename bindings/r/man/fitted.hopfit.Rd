\name{fitted.hopfit}
\alias{fitted.hopfit}
\alias{residuals.hopfit}
\alias{fitted_counts}
\title{Fitted Counts and Residuals}
\description{Compares the observed and fitted counts of the model's table, or of a margin.}
\usage{
\method{fitted}{hopfit}(object, data = NULL, margin = NULL, ...)
\method{residuals}{hopfit}(object,
          type = c("deviance", "pearson", "response", "adjusted"),
          data = NULL, margin = NULL, ...)
fitted_counts(model, data = NULL, margin = NULL, ...)
}
\arguments{
\item{object, model}{a model.}
\item{data}{by default, those that the model was fitted to.}
\item{margin}{some variables, as names or a formula. A table of over ten million cells needs one.}
\item{type}{an adjusted residual is the difference over its standard error, as \code{rstandard(type = "pearson")}
  gives for a \code{glm}.}
\item{...}{\link[=hopfit_options]{options}.}
}
\value{
\code{fitted} and \code{residuals} give a table if the data are one or there is a \code{margin}. Otherwise they
give the value of each row's cell, which is \code{NA} for a row with a missing value. \code{fitted_counts} gives a
data frame with a row for each cell.
}
\examples{
m <- hopfit(~ Hair + Eye, data = HairEyeColor)
round(residuals(m, "adjusted"), 1)
head(fitted_counts(m))
}

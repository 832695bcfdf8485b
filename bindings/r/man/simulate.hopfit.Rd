\name{simulate.hopfit}
\alias{simulate.hopfit}
\alias{impute}
\title{Draw Rows, or Fill In Missing Values}
\description{
\code{simulate} draws independent rows from a model. \code{impute} fills in the missing values of some data.
}
\usage{
\method{simulate}{hopfit}(object, nsim = 1, seed = NULL, given = NULL, ...)
impute(model, data = NULL, draw = FALSE, seed = NULL, ...)
}
\arguments{
\item{object, model}{a model.}
\item{nsim}{the number of rows.}
\item{seed}{as for \code{\link{simulate}}: by default the draws follow \code{\link{set.seed}}.}
\item{given}{a named list or vector of levels that every row has.}
\item{data}{by default, the columns that the model was fitted to.}
\item{draw}{whether to draw a row's missing values jointly, as for multiple imputation. Otherwise each takes its
  most probable level.}
\item{...}{\link[=hopfit_options]{options}, such as \code{sweeps}.}
}
\value{
\code{simulate} gives a data frame of factors, ordered where they were fitted so.
\code{impute} gives the data as a data frame, with the columns'
types kept where they can hold the new levels. Drawing may split a row with a count into several.
}
\examples{
m <- hopfit(~ .^2, data = HairEyeColor)
rows <- simulate(m, 5, seed = 1)
rows$Eye[2:3] <- NA
impute(m, rows)
}

\name{hopfit_groups}
\alias{hopfit_groups}
\alias{print.hopfit_groups}
\title{Compare a Network Between Groups}
\description{Tests whether the interactions differ between groups of rows, overall and one by one. The groups' sizes
and main effects may differ freely.}
\usage{
hopfit_groups(data, by, formula = NULL, ..., count = NULL, weights = NULL,
              subset = NULL, graph = NULL, lattice = NULL, periodic = FALSE,
              order = 2, resamples = 999)
}
\arguments{
\item{data, count, weights, subset}{as for \code{\link{hopfit}}.}
\item{by}{the name of the column of the groups.}
\item{formula, graph, lattice, periodic, order}{the terms, as for \code{\link{hopfit}}. With none, they are learned
  from all rows.}
\item{...}{\link[=hopfit_options]{options}, such as \code{cluster = "person"}.}
\item{resamples}{their number, for the overall and the adjusted p-values.}
}
\value{
A list of \code{overall_p_value}, \code{groups}, \code{pooled} (the model of all rows) and \code{differences}. That
has a row for each interaction, with its score \code{statistic}, \code{df}, \code{p_value} and
\code{adjusted_p_value}. Where \code{df} is 1, \code{difference} is the second group's estimate less the first's.
}
\examples{
hopfit_groups(HairEyeColor, by = "Sex", ~ Hair * Eye)
}
